"""Deleted samples return to their table with a mark, and tombstones lose their value and source.

The `upgrade` job then decides what counts.
"""

import json
import time
import zlib
from collections import Counter
from contextlib import suppress
from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import Exists, F, Max, Min, OuterRef, Q
from msgspec import msgpack

import ingest.models.fields
from ingest.migrations import _units_of_1_2 as units

DAY = 86_400_000_000
DELETED, REPLACED, PHONE, EXPORT = 8, 9, 0, 5
DETAILS = {2: "Workout", 3: "HeartbeatSeries", 4: "Ecg", 5: "StateOfMind", 6: "MedicationDose"}
# The order of a packed sample's values.
COLUMNS = (
    "id",
    "uuid",
    "start_us",
    "end_us",
    "value",
    "metadata_values",
    "source_id",
    "kind",
    "device_id",
    "start_context_id",
    "end_context_id",
    "metadata_keys_id",
    "user_entered",
    "imported_by_id",
)


def upgrade_rows(apps: Any, editor: Any) -> None:
    def table(name: str) -> Any:
        return apps.get_model("ingest", name).objects.using(editor.connection.alias)

    count_shown_rows(table)
    table("DayCount").filter(source__imported=True).update(feed=EXPORT)
    # So that a body from before the upgrade, if it is sent again, outranks nothing.
    for owner in list(table("Import").exclude(sender=None).values_list("pk", flat=True)):
        table("Sample").filter(imported_by=owner).update(delivery=time.time_ns() // 1000)
    for person in (
        apps.get_model("accounts", "Person")
        .objects.using(editor.connection.alias)
        .filter(being_deleted=False)
    ):
        unpack_deletions(table, person.pk, editor.connection)
        if not table("Job").filter(kind="upgrade", person=person.pk, state="waiting").exists():
            table("Job").create(kind="upgrade", person_id=person.pk)
    drop_needless_tombstones(table)


def count_shown_rows(table: Any) -> None:
    """The columns that are now called "shown" have counted the imported rows."""
    for row in list(table("SampleType")):
        row.is_mixed = bool(row.shown_rows or row.restored_rows)
        edges = [
            edge
            for edge in (row.shown_first, row.shown_last, row.synced_first, row.synced_last)
            if edge is not None
        ]
        row.shown_rows += row.synced_rows
        row.shown_first, row.shown_last = min(edges, default=None), max(edges, default=None)
        if row.restored_rows:
            own = table("Sample").filter(type=row.pk, imported_by=None, restored=None)
            row.synced_rows -= row.restored_rows
            row.synced_first, row.synced_last = own.aggregate(Min("start_us"), Max("start_us")).values()
        row.save()


def unpack_deletions(table: Any, person_id: int, connection: Any) -> None:
    deletions = table("Deletion").filter(person=person_id)
    if (first_id := deletions.aggregate(first=Min("after_id"))["first"]) is None:
        return
    # A UUID that was sent again has a higher id than any from before its deletion.
    later = table("Sample").filter(person=person_id, pk__gt=first_id).values_list("uuid", flat=True)
    stored = set(map(bytes, later.iterator()))
    owners = {
        None,
        *table("Import")
        .filter(person=person_id, state__in=("unfinished", "finished"))
        .values_list("pk", flat=True),
    }
    # Newest first: of a UUID that was deleted twice, the later version is kept.
    for pk in list(deletions.order_by("-id").values_list("pk", flat=True)):
        deletion = deletions.get(pk=pk)
        kept = msgpack.decode(zlib.decompress(deletion.contents))
        rows = [dict(zip(COLUMNS, values, strict=True)) for values in kept["samples"]]
        rows = [row for row in rows if row["uuid"] not in stored and row["imported_by_id"] in owners]
        stored.update(row["uuid"] for row in rows)
        add_samples(table, deletion, rows, kept)
        add_streams(table, deletion, kept, owners)
        if connection.vendor == "sqlite":
            add_keys(connection.connection, rows)
        deletion.missing = len({row["id"] for row in rows} - set(deletion.replaced))
        deletion.unexplained = min(deletion.unexplained, deletion.missing)
        deletion.save(update_fields=["missing", "unexplained"])


def add_samples(table: Any, deletion: Any, rows: list[dict[str, Any]], kept: dict[str, Any]) -> None:
    shared = {"person_id": deletion.person_id, "type_id": deletion.type_id}
    convert, replaced = converter(deletion.type, kept["unit"]), set(deletion.replaced)
    table("Sample").bulk_create(
        table("Sample").model(
            **row | {"value": convert(row["value"]), "user_entered": bool(row["user_entered"])},
            **shared,
            deletion_id=deletion.pk,
            verdict=REPLACED if row["id"] in replaced else DELETED,
        )
        for row in rows
    )
    for row in rows:
        if detail := kept["details"].get(row["id"]):
            table(DETAILS[row["kind"]]).create(
                sample_id=row["id"], person_id=deletion.person_id, start_us=row["start_us"], **detail
            )
    days = Counter(
        (row["start_us"] // DAY * DAY, row["source_id"], EXPORT if row["imported_by_id"] else PHONE)
        for row in rows
    )
    for (start, source_id, feed), count in days.items():
        key = {**shared, "start_us": start, "source_id": source_id, "feed": feed}
        if (
            not table("DayCount")
            .filter(**key)
            .update(samples=F("samples") + count, hidden=F("hidden") + count)
        ):
            table("DayCount").create(**key, samples=count, hidden=count)
    table("SampleType").filter(pk=deletion.type_id).update(is_mixed=True)


def add_streams(table: Any, deletion: Any, kept: dict[str, Any], owners: set[int | None]) -> None:
    for name, streams in (("Route", kept["routes"]), ("Series", kept["series"])):
        points = table(f"{name}Point")
        columns = [field.attname for field in points.model._meta.concrete_fields[2:]]
        for stream in (one for one in streams if one["points"] and one["imported_by_id"] in owners):
            own: dict[str, Any] = {"imported_by_id": stream["imported_by_id"]}
            if name == "Series":
                own = {"type": table("SampleType").get(person=deletion.person_id, identifier=stream["type"])}
                convert = converter(own["type"], stream["unit"])
                stream["points"] = [
                    (when, convert(value), context) for when, value, context in stream["points"]
                ]
            times = [point[0] for point in stream["points"]]
            saved = table(name).create(
                person_id=deletion.person_id,
                workout_uuid=stream["workout"] + deletion.pk.to_bytes(8),
                deletion_id=deletion.pk,
                first_us=min(times),
                last_us=max(times),
                **own,
            )
            points.bulk_create(
                points.model(**{f"{name.lower()}_id": saved.pk}, **dict(zip(columns, point, strict=True)))
                for point in stream["points"]
            )


def converter(sample_type: Any, unit: str | None) -> Any:
    """The unit of a type outside the catalog may have changed since the deletion."""
    convert = None
    with suppress(units.UnitError):
        convert = units.conversion_for(sample_type.identifier, unit, sample_type.unit)
    return lambda value: convert(value) if convert and value is not None else value


def add_keys(database: Any, rows: list[dict[str, Any]]) -> None:
    """See `ingest.store.identity`. A key that its shard has not reached yet is read from the sample."""
    merged = json.loads(database.execute("SELECT merged FROM ingest_samplekeystate").fetchone()[0])
    keys = [(int.from_bytes(row["uuid"]) % 2_147_483_629, row["id"]) for row in rows]
    database.executemany(
        "INSERT OR IGNORE INTO ingest_samplekey VALUES (?, ?)",
        [(key, pk) for key, pk in keys if pk <= merged[key >> 25]],
    )


def drop_needless_tombstones(table: Any) -> None:
    """Those of samples that are stored, of doses, and of what looks like a wiped phone."""
    same = table("Sample").filter(type=OuterRef("type"), start_us=OuterRef("start_us"), uuid=OuterRef("uuid"))
    table("Tombstone").filter(Exists(same) | Q(type__kind="medicationDose")).delete()
    for sample_type in list(table("SampleType")):
        own = table("Tombstone").filter(type=sample_type.pk)
        if own.count() >= max(20, sample_type.synced_rows):
            own.delete()
        elif own.exists():
            table("SampleType").filter(pk=sample_type.pk).update(is_mixed=True)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_source_choices"),
        ("ingest", "0002_changes_senders_deletions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Overwritten",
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
                    "overwritten_us",
                    ingest.models.fields.InstantField(db_index=True, verbose_name="overwritten"),
                ),
                ("row_id", models.BigIntegerField()),
                ("values", models.JSONField()),
            ],
            options={
                "verbose_name": "overwritten total",
            },
        ),
        migrations.AlterModelOptions(
            name="tombstone",
            options={"verbose_name": "expired deletion"},
        ),
        migrations.RemoveConstraint(
            model_name="daycount",
            name="daycount_identity",
        ),
        migrations.RemoveConstraint(
            model_name="tombstone",
            name="tombstone_identity",
        ),
        migrations.RemoveField(model_name="deletion", name="recount"),
        migrations.AddField(model_name="deletion", name="large", field=models.BooleanField(default=False)),
        migrations.RenameField(
            model_name="sampletype",
            old_name="imported_first",
            new_name="shown_first",
        ),
        migrations.RenameField(
            model_name="sampletype",
            old_name="imported_last",
            new_name="shown_last",
        ),
        migrations.RenameField(
            model_name="sampletype",
            old_name="imported_rows",
            new_name="shown_rows",
        ),
        migrations.AddField(
            model_name="aggregate",
            name="partial",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="daycount",
            name="feed",
            field=models.SmallIntegerField(
                choices=[
                    (0, "PulsHealth app"),
                    (5, "Apple Health export"),
                    (1, "Health Auto Export"),
                    (2, "Health Connect"),
                    (3, "Shortcut or script"),
                    (4, "Added by hand"),
                ],
                default=0,
            ),
        ),
        migrations.AddField(
            model_name="daycount",
            name="hidden",
            field=models.IntegerField(default=0, verbose_name="not shown"),
        ),
        migrations.AddField(
            model_name="deletion",
            name="after_aggregate",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="deletion",
            name="restored",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="import",
            name="removed",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="stayed",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="route",
            name="deletion",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ingest.deletion",
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="deletion",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ingest.deletion",
            ),
        ),
        migrations.AddField(
            model_name="sample",
            name="delivery",
            field=ingest.models.fields.InstantField(null=True, verbose_name="delivered"),
        ),
        # For a column that is not null, Django would copy the whole table on SQLite.
        migrations.RunSQL(
            "ALTER TABLE ingest_sample ADD COLUMN verdict smallint DEFAULT 0 NOT NULL",
            state_operations=[
                migrations.AddField(
                    model_name="sample",
                    name="verdict",
                    field=models.SmallIntegerField(
                        choices=[
                            (0, "shown"),
                            (1, "shown as a single reading, though it came like a bucket"),
                            (2, "shown; a longer sample that the phone sent later covers it"),
                            (3, "a bucket that counts, but is not listed beside the finer rows inside it"),
                            (4, "hidden: a copy of a row that is shown"),
                            (5, "hidden: its app has sent a later version"),
                            (6, "hidden: its source is left out"),
                            (7, "hidden: a copy of a deleted sample"),
                            (8, "deleted"),
                            (9, "deleted, and replaced by the phone"),
                        ],
                        db_default=0,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sampletype",
            name="ignores_totals",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="sampletype",
            name="is_mixed",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="series",
            name="deletion",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ingest.deletion",
            ),
        ),
        migrations.AlterField(
            model_name="batch",
            name="sender",
            field=models.SmallIntegerField(
                choices=[
                    (0, "PulsHealth app"),
                    (5, "Apple Health export"),
                    (1, "Health Auto Export"),
                    (2, "Health Connect"),
                    (3, "Shortcut or script"),
                    (4, "Added by hand"),
                ],
                null=True,
            ),
        ),
        migrations.AlterField(
            model_name="import",
            name="sender",
            field=models.SmallIntegerField(
                choices=[
                    (0, "PulsHealth app"),
                    (5, "Apple Health export"),
                    (1, "Health Auto Export"),
                    (2, "Health Connect"),
                    (3, "Shortcut or script"),
                    (4, "Added by hand"),
                ],
                null=True,
            ),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(
                condition=models.Q(("deletion__isnull", False)),
                fields=["deletion"],
                name="sample_by_deletion",
            ),
        ),
        migrations.AddConstraint(
            model_name="daycount",
            constraint=models.UniqueConstraint(
                fields=("type", "start_us", "source", "feed"), name="daycount_identity"
            ),
        ),
        migrations.AddField(
            model_name="overwritten",
            name="person",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="accounts.person",
            ),
        ),
        migrations.AddField(
            model_name="overwritten",
            name="type",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ingest.sampletype",
            ),
        ),
        migrations.AddIndex(
            model_name="overwritten",
            index=models.Index(fields=["type", "start_us"], name="overwritten_by_type"),
        ),
        migrations.RunPython(upgrade_rows),
        migrations.RemoveField(
            model_name="deletion",
            name="contents",
        ),
        migrations.RemoveField(
            model_name="deletion",
            name="replaced",
        ),
        migrations.RemoveField(
            model_name="sampletype",
            name="restored_rows",
        ),
        migrations.RemoveField(
            model_name="tombstone",
            name="source",
        ),
        migrations.RemoveField(
            model_name="tombstone",
            name="uuid",
        ),
        migrations.RemoveField(
            model_name="tombstone",
            name="value",
        ),
    ]
