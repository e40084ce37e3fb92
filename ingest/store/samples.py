"""Adds samples, changes their marks, and removes them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import IntegrityError

from database import bulk
from ingest import models
from ingest.batch import NewSample, Traits
from ingest.days import refresh, stored
from ingest.feeds import forms
from ingest.merge.rows import Row, grouped
from ingest.models import Kind, Sample
from ingest.store import identity, streams
from ingest.store.conversion import convert_samples
from ingest.store.lookups import context_ids
from ingest.store.traits import SharedColumns, shared_columns
from ingest.store.write import Standing, Write

DETAILS: dict[int, Any] = {
    Kind.WORKOUT: models.Workout,
    Kind.HEARTBEAT_SERIES: models.HeartbeatSeries,
    Kind.ECG: models.Ecg,
    Kind.STATE_OF_MIND: models.StateOfMind,
    Kind.MEDICATION_DOSE: models.MedicationDose,
}
_COLUMNS = ("uuid", "start_us", "end_us", "value", "metadata_values", *SharedColumns._fields)


def add(write: Write, samples: Sequence[NewSample], import_id: int | None = None) -> Sequence[NewSample]:
    """Store the samples whose UUIDs are new or belong to deleted rows, and return those.

    Of several with one UUID, the first is stored.
    """
    convert_samples(write, samples)
    groups = _by_traits(samples)
    shared = shared_columns(write, list(groups), import_id)
    # Nearly every batch is all new, so try that first.
    if not _insert(write, groups, shared):
        samples = _make_room(write, samples)
        groups = _by_traits(samples)
        if groups and not _insert(write, groups, shared):
            raise IntegrityError("a sample that is not stored was refused")
    detailed = []
    for traits, group in groups.items():
        if traits.kind in DETAILS:
            detailed += group
        sample_type = write.types[traits.type]
        if traits.form not in forms.WITH_TRUE_TIMES:
            sample_type.has_buckets = True
        is_on_the_phone = not (traits.imported or traits.restored)
        standing = Standing(
            sample_type.pk, shared[traits].source_id, traits.feed, is_on_the_phone, is_shown=True
        )
        write.count(standing, [sample.start for sample in group], [sample.end for sample in group], +1)
    _add_details(write, detailed)
    return samples


def find(write: Write, uuids: Sequence[bytes]) -> list[Row]:
    """The stored samples with these UUIDs, hidden ones included."""
    ids = list(identity.ids_of(write.person.pk, uuids).values())
    return stored.as_rows(bulk.select_in(f"{stored.SELECT} WHERE id", [], ids))


def last_id() -> int:
    """The highest sample id in the database. Later samples get higher ones."""
    return bulk.execute("SELECT COALESCE(MAX(id), 0) FROM ingest_sample")[0][0]


def restate(write: Write, rows: Sequence[Row], **marks: Any) -> None:
    """Change the `verdict`, `deletion_id`, `restored` or `type_id` of stored samples."""
    bulk.update_in(Sample, [row.id for row in rows], **marks)
    _count(write, rows, -1)
    _count(write, [row._replace(**marks) for row in rows], +1)


def remove(write: Write, rows: Sequence[Row]) -> None:
    """Remove samples for good, with their details, routes and series."""
    remove_for_replacing(write, rows)
    streams.remove(write, [row.uuid for row in rows if row.kind == Kind.WORKOUT])


def remove_by_id(write: Write, ids: Sequence[int]) -> None:
    """Remove samples for good, but not their routes and series."""
    remove_for_replacing(write, stored.as_rows(bulk.select_in(f"{stored.SELECT} WHERE id", [], ids)))


def remove_for_replacing(write: Write, rows: Sequence[Row]) -> None:
    """Remove samples, but leave their routes and series for the new samples that have these UUIDs."""
    bulk.delete_in(Sample, "id", [row.id for row in rows])
    for kind in DETAILS.keys() & {row.kind for row in rows}:
        bulk.delete_in(DETAILS[kind], "sample_id", [row.id for row in rows if row.kind == kind])
    _count(write, rows, -1)


def reconsider(write: Write, rows: Sequence[Row]) -> None:
    """Judge these rows and calculate their days again, since the files that they belong to have changed."""
    write.types.load_ids(row.type_id for row in rows)
    for type_id, of_type in grouped(rows, lambda row: row.type_id).items():
        starts, ends = [row.start for row in of_type], [row.end for row in of_type]
        write.judge_again(type_id, starts)
        write.days[type_id] |= refresh.days_affected(
            write.types.by_id[type_id], starts, ends, write.person.zone
        )


def _count(write: Write, rows: Sequence[Row], sign: int) -> None:
    write.types.load_ids(row.type_id for row in rows)
    write.deletions.update(row.deletion_id for row in rows if row.deletion_id)
    by_standing = grouped(
        rows, lambda row: (row.type_id, row.source_id, row.feed, row.is_on_the_phone, row.is_shown)
    )
    for standing, alike in by_standing.items():
        write.count(Standing(*standing), [row.start for row in alike], [row.end for row in alike], sign)


def _by_traits(samples: Sequence[NewSample]) -> dict[Traits, list[NewSample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.traits].append(sample)
    return groups


def _insert(write: Write, groups: dict[Traits, list[NewSample]], shared: dict[Traits, SharedColumns]) -> bool:
    """Insert all the samples, or none if a UUID is taken. Returns whether they were inserted."""
    rows: dict[SharedColumns, list[bulk.Row]] = defaultdict(list)
    for traits, group in groups.items():
        rows[shared[traits]] += [
            (sample.uuid, sample.start, sample.end, sample.value, sample.metadata_values) for sample in group
        ]
    return identity.try_append(write.person.pk, _COLUMNS, rows)


def _make_room(write: Write, samples: Sequence[NewSample]) -> list[NewSample]:
    """The samples to insert. A deleted one gives way, and a restored one becomes the phone's again."""
    new: dict[bytes, NewSample] = {}
    for sample in samples:
        new.setdefault(sample.uuid, sample)
    existing = find(write, list(new))
    remove_for_replacing(write, [row for row in existing if row.is_deleted])
    back = [row for row in existing if row.restored and not new[row.uuid].traits.restored]
    restate(write, back, restored=None, deletion_id=None)
    present = {row.uuid for row in existing if not row.is_deleted}
    return [sample for uuid, sample in new.items() if uuid not in present]


def _add_details(write: Write, samples: list[NewSample]) -> None:
    person = write.person.pk
    ids = identity.ids_of(person, [sample.uuid for sample in samples])
    contexts = context_ids(
        person, (sample.detail.get("scheduled_context") for sample in samples if sample.detail)
    )
    rows = defaultdict(list)
    for sample in samples:
        fields = dict(sample.detail or {})
        if "scheduled_context" in fields:
            fields["scheduled_context_id"] = contexts[fields.pop("scheduled_context")]
        model = DETAILS[sample.traits.kind]
        rows[model].append(
            model(sample_id=ids[sample.uuid], person_id=person, start_us=sample.start, **fields)
        )
    for model, details in rows.items():
        model.objects.bulk_create(details, batch_size=50)
