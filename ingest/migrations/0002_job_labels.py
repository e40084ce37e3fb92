from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("recut", "Recalculate days"),
                    ("erase", "Delete a person"),
                    ("import", "Import"),
                    ("undo", "Undo an import"),
                ],
                max_length=10,
            ),
        ),
    ]
