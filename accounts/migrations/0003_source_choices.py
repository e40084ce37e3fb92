from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_sharing_and_preferences"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="source_order",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="person",
            name="sources_left_out",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="person",
            name="sources_removed",
            field=models.IntegerField(default=0),
        ),
    ]
