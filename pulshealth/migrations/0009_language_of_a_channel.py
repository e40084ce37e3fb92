from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pulshealth", "0008_reminders"),
    ]

    operations = [
        migrations.AddField(
            model_name="channel",
            name="language",
            field=models.CharField(blank=True, db_default="", default="", max_length=15),
        ),
    ]
