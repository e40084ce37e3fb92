from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0010_flag_of_a_lab_result")]

    operations = [
        migrations.AddField("medicine", "course_ends", models.JSONField(blank=True, default=list)),
    ]
