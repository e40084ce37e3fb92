"""Adding samples and removing them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import IntegrityError

from database.bulk import Row, delete_in, select_in, upsert
from database.bulk import execute as select
from ingest import models, sent
from ingest.batch import NewSample, Traits
from ingest.days.rules import Interval, merged
from ingest.instants import HOUR, SECOND
from ingest.models import Kind, Sample, SampleType, Tombstone
from ingest.store import identity, streams
from ingest.store.conversion import convert_samples
from ingest.store.lookups import context_ids
from ingest.store.traits import SharedColumns, shared_columns
from ingest.store.writing import Write

DETAILS: dict[int, Any] = {
    Kind.WORKOUT: models.Workout,
    Kind.HEARTBEAT_SERIES: models.HeartbeatSeries,
    Kind.ECG: models.Ecg,
    Kind.STATE_OF_MIND: models.StateOfMind,
    Kind.MEDICATION_DOSE: models.MedicationDose,
}


class StoredSample(NamedTuple):
    id: int
    uuid: bytes
    type_id: int
    start_us: int
    end_us: int
    value: float | None
    source_id: int
    kind: int
    imported_by_id: int | None
    restored: bool | None = None

    @property
    def is_deleted(self) -> bool:
        """Whether it was read from a tombstone."""
        return self.id < 0

    @property
    def is_bucket(self) -> bool:
        return self.imported_by_id is not None and sent.is_bucket(self.uuid)


_COLUMNS = ("uuid", "start_us", "end_us", "value", "metadata_values", *SharedColumns._fields)
STORED = f"SELECT {', '.join(StoredSample._fields)} FROM ingest_sample"


def add(write: Write, samples: Sequence[NewSample], import_id: int | None = None) -> Sequence[NewSample]:
    """Store the first copy of each UUID that is not stored yet, and return those."""
    convert_samples(write, samples)
    groups = _by_traits(samples)
    shared = shared_columns(write, list(groups), import_id)
    if not _insert(write, groups, shared):
        samples = not_stored(write, samples)
        groups = _by_traits(samples)
        if groups and not _insert(write, groups, shared):
            raise IntegrityError("a sample that is not stored was refused")
    for traits, group in groups.items():
        sample_type = write.types[traits.type]
        origin = "imported" if traits.imported else "synced"
        if traits.imported and not sample_type.has_buckets:
            sample_type.has_buckets = any(sent.is_bucket(sample.uuid) for sample in group)
        sample_type.restored_rows += len(group) if shared[traits].restored else 0
        starts, ends = [s.start for s in group], [s.end for s in group]
        write.note_samples(sample_type, shared[traits].source_id, origin, starts, ends, +1)
    _add_details(write, [s for traits, group in groups.items() if traits.kind in DETAILS for s in group])
    return samples


def _by_traits(samples: Sequence[NewSample]) -> dict[Traits, list[NewSample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.traits].append(sample)
    return groups


def _insert(write: Write, groups: dict[Traits, list[NewSample]], shared: dict[Traits, SharedColumns]) -> bool:
    rows: dict[SharedColumns, list[Row]] = defaultdict(list)
    for traits, group in groups.items():
        rows[shared[traits]] += [(s.uuid, s.start, s.end, s.value, s.metadata_values) for s in group]
    return identity.try_append(write.person.pk, _COLUMNS, rows)


def not_stored(write: Write, samples: Sequence[NewSample]) -> list[NewSample]:
    seen = set(identity.ids_of(write.person.pk, [sample.uuid for sample in samples]))
    fresh = []
    for sample in samples:
        if sample.uuid not in seen:
            seen.add(sample.uuid)
            fresh.append(sample)
    return fresh


def delete(write: Write, uuids: Sequence[bytes], before: Callable[[list[StoredSample]], object] = len) -> int:
    """Apply the phone's deletions. `before` is given the samples while they are still stored."""
    distinct = list(set(uuids))
    found = find(write, distinct)
    before(found)
    remove(write, found)
    streams.remove(write, distinct)
    upsert(
        Tombstone,
        ["person_id", "uuid"],
        ["type_id", "start_us", "end_us", "value", "source_id"],
        [(write.person.pk, s.uuid, s.type_id, s.start_us, s.end_us, s.value, s.source_id) for s in found],
    )
    return len(found)


def find(write: Write, uuids: Sequence[bytes]) -> list[StoredSample]:
    rows = select_in(f"{STORED} WHERE id", [], list(identity.ids_of(write.person.pk, uuids).values()))
    return list(map(StoredSample._make, rows))


def overlapping(
    sample_type: SampleType, intervals: Iterable[Interval], condition: str, *params: Any
) -> list[StoredSample]:
    """By start, at least those rows that meet the SQL condition and touch one of the intervals."""
    sql = f"{STORED} WHERE type_id = %s AND start_us BETWEEN %s AND %s AND end_us >= %s AND {condition}"
    found = set()
    for first, last in merged((start - SECOND, max(start, end) + HOUR) for start, end in intervals):
        found.update(select(sql, [sample_type.pk, first - sample_type.longest_us, last, first, *params]))
    return sorted(map(StoredSample._make, found), key=attrgetter("start_us"))


def last_id() -> int:
    """Of anyone's samples. Later samples get higher ids."""
    return select("SELECT COALESCE(MAX(id), 0) FROM ingest_sample")[0][0]


def remove(write: Write, samples: Sequence[StoredSample]) -> None:
    delete_in(Sample, "id", [sample.id for sample in samples])
    for kind in DETAILS.keys() & {sample.kind for sample in samples}:
        ids = [sample.id for sample in samples if sample.kind == kind]
        delete_in(DETAILS[kind], "sample_id", ids)
    groups: dict[tuple[int, int, str], list[StoredSample]] = defaultdict(list)
    for sample in samples:
        groups[sample.type_id, sample.source_id, "imported" if sample.imported_by_id else "synced"].append(
            sample
        )
    write.types.load_ids(type_id for type_id, _, _ in groups)
    for (type_id, source_id, origin), group in groups.items():
        starts, ends = [s.start_us for s in group], [s.end_us for s in group]
        write.types.by_id[type_id].restored_rows -= sum(1 for sample in group if sample.restored)
        write.note_samples(write.types.by_id[type_id], source_id, origin, starts, ends, -1)


def _add_details(write: Write, samples: list[NewSample]) -> None:
    person = write.person.pk
    ids = identity.ids_of(person, [sample.uuid for sample in samples])
    contexts = context_ids(person, (s.detail.get("scheduled_context") for s in samples if s.detail))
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
