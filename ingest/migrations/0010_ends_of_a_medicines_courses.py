from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0009_fingerprint_of_a_tombstone")]

    operations = [
        migrations.AddField("medicine", "course_ends", models.JSONField(blank=True, default=list)),
    ]
