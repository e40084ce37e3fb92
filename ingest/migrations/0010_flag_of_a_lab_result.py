from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0009_fingerprint_of_a_tombstone"),
    ]

    operations = [
        migrations.AddField(
            model_name="clinicalentry",
            name="flag",
            field=models.TextField(blank=True, db_default=""),
        ),
    ]
