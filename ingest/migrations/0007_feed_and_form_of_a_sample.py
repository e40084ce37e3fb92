from typing import Any

from django.db import migrations, models

import ingest.feeds

# Until now, a sender's UUID began with one of these marks, its feed's number and its form.
SAMPLE_MARK, BUCKET_MARK = bytes.fromhex("5e27da7a"), bytes.fromhex("5e27b0c5")
SENDERS, FORMS, FIRST_BUCKET_FORM = (1, 2, 3, 4), range(6), 2


def fill_senders(apps: Any, schema_editor: Any) -> None:
    """Not left to a job, since until it ended a bucket would count as a sample."""
    columns = {}
    for feed in SENDERS:
        for form in FORMS:
            mark = BUCKET_MARK if form >= FIRST_BUCKET_FORM else SAMPLE_MARK
            columns[mark + bytes([feed, form])] = feed, form or "NULL"
    feeds = " ".join(f"WHEN %s THEN {feed}" for feed, _ in columns.values())
    forms = " ".join(f"WHEN %s THEN {form}" for _, form in columns.values())
    schema_editor.execute(
        f"""UPDATE ingest_sample
        SET feed = CASE substr(uuid, 1, 6) {feeds} END, form = CASE substr(uuid, 1, 6) {forms} END
        WHERE imported_by_id IS NOT NULL AND substr(uuid, 1, 6) IN ({", ".join(["%s"] * len(columns))})""",
        list(columns) * 3,
    )


def fill_files_of_takeouts(apps: Any, schema_editor: Any) -> None:
    """Only its UUID said which export a takeout's row first came in. That began with the time of its import."""
    database = schema_editor.connection.alias
    held_range = apps.get_model("ingest", "HeldRange")
    samples = apps.get_model("ingest", "Sample").objects.using(database).filter(feed=None).order_by("pk")
    for run in apps.get_model("ingest", "Import").objects.using(database).filter(from_takeout=True):
        ranges: list[Any] = []
        for pk, uuid in samples.filter(imported_by=run.pk).values_list("pk", "uuid").iterator():
            seconds = min(int.from_bytes(uuid[:6]) // 1000, 2**33 - 1)
            key = seconds << 30 | int.from_bytes(uuid[6:11]) % 2**30
            if ranges and (ranges[-1].file_key, ranges[-1].last_id) == (key, pk - 1):
                ranges[-1].last_id = pk
            else:
                ids = {"first_id": pk, "last_id": pk, "person_id": run.person_id, "held_by_id": run.pk}
                ranges.append(held_range(table="sample", file_key=key, **ids))
        held_range.objects.using(database).bulk_create(ranges, batch_size=1000)


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0006_intimate_data"),
        ("ingest", "0006_takeouts_as_files"),
    ]

    operations = [
        migrations.AddField(
            model_name="heldrange",
            name="file_key",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="sample",
            name="feed",
            field=models.SmallIntegerField(choices=ingest.feeds.choices, null=True),
        ),
        migrations.AddField(
            model_name="sample",
            name="form",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="batch",
            name="sender",
            field=models.SmallIntegerField(choices=ingest.feeds.choices, null=True),
        ),
        migrations.AlterField(
            model_name="daycount",
            name="feed",
            field=models.SmallIntegerField(choices=ingest.feeds.choices, default=0),
        ),
        migrations.AlterField(
            model_name="import",
            name="sender",
            field=models.SmallIntegerField(choices=ingest.feeds.choices, null=True),
        ),
        migrations.AlterField(
            model_name="refusedbatch",
            name="sender",
            field=models.SmallIntegerField(choices=ingest.feeds.choices, null=True),
        ),
        migrations.AddIndex(
            model_name="heldrange",
            index=models.Index(fields=["person", "last_id", "first_id"], name="heldrange_by_ids"),
        ),
        migrations.RunPython(fill_senders, migrations.RunPython.noop),
        migrations.RunPython(fill_files_of_takeouts, migrations.RunPython.noop),
    ]
