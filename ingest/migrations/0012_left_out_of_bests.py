from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import ingest.models.fields


def forget_figures(apps: Any, schema_editor: Any) -> None:
    """Have bests and zones calculated again, now that a workout may use another recording's route."""
    apps.get_model("ingest", "WorkoutFigures").objects.using(schema_editor.connection.alias).all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0006_intimate_data"),
        ("ingest", "0011_ends_of_a_medicines_courses"),
    ]

    operations = [
        migrations.AlterField(
            model_name="takeouthold",
            name="table",
            field=models.CharField(
                choices=[
                    ("sample", "Sample"),
                    ("route", "Route"),
                    ("series", "Series"),
                    ("aggregate", "Aggregate"),
                    ("ring day", "Ring Day"),
                    ("note", "Note"),
                    ("medicine", "Medicine"),
                    ("record", "Record"),
                    ("left out", "Left Out"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="LeftOutOfBests",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("end_us", ingest.models.fields.InstantField(verbose_name="end")),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
            ],
            options={
                "verbose_name": "workout left out of bests",
                "verbose_name_plural": "workouts left out of bests",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("person", "start_us", "end_us"), name="leftoutofbests_identity"
                    )
                ],
            },
        ),
        migrations.RunPython(forget_figures, migrations.RunPython.noop),
    ]
