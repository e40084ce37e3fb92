from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import ingest.models.fields
from database.constraints import UniqueOnPostgres
from ingest.migrations import _sample_keys_of_1_2 as sample_keys


def after_upgrade(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    apps.get_model("ingest", "Import").objects.using(alias).update(holds_recorded=False)
    Job = apps.get_model("ingest", "Job")
    for person in apps.get_model("accounts", "Person").objects.using(alias).filter(being_deleted=False):
        Job.objects.using(alias).create(kind="upgrade", person_id=person.pk)


def use_sample_keys(apps: Any, editor: Any) -> None:
    """On SQLite, copy the sample table without its unique index. See `ingest.store.identity`."""
    if editor.connection.vendor != "sqlite":
        return
    database, sequence = editor.connection.connection, "sqlite_sequence WHERE name = 'ingest_sample'"
    last_id = database.execute(f"SELECT name, seq FROM {sequence}").fetchall()
    index = models.UniqueConstraint(fields=["uuid", "person"], name="sample_identity")
    editor.remove_constraint(apps.get_model("ingest", "Sample"), index)
    # The copy would give the ids of the last deleted samples again.
    database.execute(f"DELETE FROM {sequence}")
    database.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_id)
    database.execute(
        "CREATE TABLE ingest_samplekey (key INTEGER, sample_id INTEGER, PRIMARY KEY (key, sample_id)) WITHOUT ROWID"
    )
    database.execute("CREATE TABLE ingest_samplekeystate (generation INTEGER NOT NULL, merged TEXT NOT NULL)")
    sample_keys.rebuild(database)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_sharing_and_preferences"),
        ("ingest", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="replaced",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="batch",
            name="sender",
            field=models.SmallIntegerField(
                choices=[
                    (1, "Health Auto Export"),
                    (2, "Health Connect"),
                    (3, "Shortcut or script"),
                    (4, "Added by hand"),
                ],
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="skipped",
            field=ingest.models.fields.JSONTextField(null=True),
        ),
        migrations.AddField(
            model_name="dailyvalue",
            name="high",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="dailyvalue",
            name="low",
            field=models.FloatField(null=True),
        ),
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
        migrations.AddField(
            model_name="import",
            name="sender",
            field=models.SmallIntegerField(
                choices=[
                    (1, "Health Auto Export"),
                    (2, "Health Connect"),
                    (3, "Shortcut or script"),
                    (4, "Added by hand"),
                ],
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="restored",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="sampletype",
            name="has_buckets",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="sampletype",
            name="restored_rows",
            field=models.BigIntegerField(db_default=0, default=0),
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
                    ("undelete", "Restore deleted samples"),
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
        migrations.CreateModel(
            name="ChangedDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_us", ingest.models.fields.InstantField(verbose_name="UTC day")),
                ("version", models.BigIntegerField()),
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
                (
                    "type",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.sampletype",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["person", "version"], name="changedday_by_version")],
                "constraints": [
                    models.UniqueConstraint(fields=("type", "start_us"), name="changedday_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Deletion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("deleted_us", ingest.models.fields.InstantField(verbose_name="deleted")),
                ("first_us", ingest.models.fields.InstantField(verbose_name="from")),
                ("last_us", ingest.models.fields.InstantField(verbose_name="to")),
                ("after_id", models.BigIntegerField()),
                ("samples", models.IntegerField()),
                ("missing", models.IntegerField()),
                ("unexplained", models.IntegerField()),
                ("recount", models.BooleanField(default=False)),
                ("restoring", models.BooleanField(default=False)),
                ("replaced", models.JSONField(default=list)),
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
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.token",
                    ),
                ),
                (
                    "type",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.sampletype",
                    ),
                ),
                ("contents", ingest.models.fields.BytesField()),
            ],
            options={
                "verbose_name_plural": "recent deletions",
                "indexes": [
                    models.Index(fields=["deleted_us"], name="deletion_by_time"),
                    models.Index(fields=["person", "deleted_us"], name="deletion_by_person"),
                    models.Index(fields=["type", "last_us"], name="deletion_by_type"),
                ],
            },
        ),
        migrations.RunPython(after_upgrade),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint(model_name="sample", name="sample_identity"),
                migrations.AddConstraint(
                    model_name="sample",
                    constraint=UniqueOnPostgres(fields=("uuid", "person"), name="sample_identity"),
                ),
            ]
        ),
        migrations.RunPython(use_sample_keys),
    ]
