from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pulshealth", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="backupevent",
            name="host",
            field=models.CharField(blank=True, db_default="", max_length=16),
        ),
    ]
