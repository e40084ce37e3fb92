import time
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import ingest.models.fields

# The repairs that version 1.2 ran in each upgrade job.
STEPS = range(1, 8)


def queue_upgrades(apps: Any, schema_editor: Any) -> None:
    """Have everyone's days recalculated, and repair the rows of those whose upgrade job never ended.

    Coming from 1.0 or 1.1, that is everyone, since 0003 has just queued the job.
    """
    database = schema_editor.connection.alias
    repairs = apps.get_model("ingest", "Repair").objects.using(database)
    jobs = apps.get_model("ingest", "Job").objects.using(database)
    for step in STEPS:
        repairs.create(step=step, done_us=time.time_ns() // 1000)
    for person in apps.get_model("accounts", "Person").objects.using(database).filter(being_deleted=False):
        if jobs.filter(kind="upgrade", person=person.pk).exclude(state="done").exists():
            for step in STEPS:
                repairs.create(person_id=person.pk, step=step)
        else:
            jobs.create(kind="upgrade", person_id=person.pk)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0006_intimate_data"),
        ("ingest", "0007_feed_and_form_of_a_sample"),
    ]

    operations = [
        migrations.CreateModel(
            name="Repair",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.SmallIntegerField()),
                ("done_us", ingest.models.fields.InstantField(null=True, verbose_name="done")),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("person", "step"), name="repair_identity")],
            },
        ),
        migrations.RunPython(queue_upgrades, migrations.RunPython.noop),
    ]
