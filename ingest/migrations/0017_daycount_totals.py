from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0009_language"),
        ("ingest", "0016_table_choices"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="daycount",
            name="daycount_by_source",
        ),
        migrations.AddIndex(
            model_name="daycount",
            index=models.Index(
                fields=["source", "type", "feed", "start_us", "samples", "hidden"], name="daycount_totals"
            ),
        ),
    ]
