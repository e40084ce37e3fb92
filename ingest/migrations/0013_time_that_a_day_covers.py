from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0012_left_out_of_bests")]

    operations = [
        migrations.AddField(
            model_name="dailyvalue",
            name="covered_minutes",
            field=models.FloatField(null=True),
        ),
    ]
