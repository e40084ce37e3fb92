from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def after_upgrade(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    apps.get_model("ingest", "Import").objects.using(alias).update(holds_recorded=False)
    Job = apps.get_model("ingest", "Job")
    for person in apps.get_model("accounts", "Person").objects.using(alias).filter(being_deleted=False):
        Job.objects.using(alias).create(kind="upgrade", person_id=person.pk)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="import",
            name="holds_recorded",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="import",
            name="profile",
            field=models.JSONField(default=dict),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("recut", "Recalculate days"),
                    ("erase", "Delete a person"),
                    ("import", "Import"),
                    ("undo", "Undo an import"),
                    ("upgrade", "Update data after an upgrade"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="HeldRange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "table",
                    models.CharField(choices=[("sample", "Sample"), ("route", "Route")], max_length=10),
                ),
                ("first_id", models.BigIntegerField()),
                ("last_id", models.BigIntegerField()),
                (
                    "held_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
            ],
        ),
        migrations.RunPython(after_upgrade, migrations.RunPython.noop),
    ]
