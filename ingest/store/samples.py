"""Adding samples and removing them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from accounts.db.bulk import append, select_among, upsert
from ingest import models
from ingest.batch import NewSample, Traits
from ingest.models import Device, Kind, MetadataKeys, Sample, Source, Tombstone
from ingest.store import streams
from ingest.store.lookups import context_ids, ids_for
from ingest.store.types import learn_from_line
from ingest.store.writing import Write

DETAILS: dict[int, Any] = {
    Kind.WORKOUT: models.Workout,
    Kind.HEARTBEAT_SERIES: models.HeartbeatSeries,
    Kind.ECG: models.Ecg,
    Kind.STATE_OF_MIND: models.StateOfMind,
    Kind.MEDICATION_DOSE: models.MedicationDose,
}
_OWN = ("uuid", "start_us", "end_us", "value", "metadata_values")


class Shared(NamedTuple):
    """The columns that follow from a sample's traits."""

    person_id: int
    type_id: int
    kind: int
    source_id: Any
    device_id: int | None
    start_context_id: int | None
    end_context_id: int | None
    metadata_keys_id: int | None
    user_entered: int
    imported_by_id: int | None


class Stored(NamedTuple):
    id: int
    uuid: bytes
    type_id: int
    start_us: int
    end_us: int
    value: float | None
    source_id: int
    kind: int
    imported_by_id: int | None


STORED = f"SELECT {', '.join(Stored._fields)} FROM ingest_sample"


def unknown(write: Write, samples: Sequence[NewSample]) -> list[NewSample]:
    """The first copy of each UUID that is not stored yet. The person's lock keeps that true."""
    sql = "SELECT uuid FROM ingest_sample WHERE person_id = %s AND uuid"
    seen = {uuid for (uuid,) in select_among(sql, [write.person.pk], [sample.uuid for sample in samples])}
    fresh = []
    for sample in samples:
        if sample.uuid not in seen:
            seen.add(sample.uuid)
            fresh.append(sample)
    return fresh


def add(write: Write, samples: Sequence[NewSample], import_id: int | None = None) -> None:
    groups: dict[Traits, list[NewSample]] = defaultdict(list)
    for sample in samples:
        groups[sample.traits].append(sample)
    shared = _shared_columns(write, list(groups), import_id)
    rows = [(s.uuid, s.start, s.end, s.value, s.metadata_values, *shared[s.traits]) for s in samples]
    append(Sample, [*_OWN, *Shared._fields], rows)
    for traits, group in groups.items():
        kept = write.types[traits.type]
        learn_from_line(kept, str(traits.kind.label), traits.unit)
        origin = "imported" if traits.imported else "synced"
        starts, ends = [s.start for s in group], [s.end for s in group]
        write.note_samples(kept, shared[traits].source_id, origin, starts, ends, +1)
    _add_details(write, [s for traits, group in groups.items() if traits.kind in DETAILS for s in group])


def delete(write: Write, uuids: Sequence[bytes]) -> int:
    """Apply the phone's deletions."""
    distinct = list(set(uuids))
    found = find(write, distinct)
    remove(write, found)
    streams.remove(write, distinct)
    upsert(
        Tombstone,
        ["person_id", "uuid"],
        ["type_id", "start_us", "end_us", "value", "source_id"],
        [(write.person.pk, s.uuid, s.type_id, s.start_us, s.end_us, s.value, s.source_id) for s in found],
    )
    return len(found)


def find(write: Write, uuids: Sequence[bytes]) -> list[Stored]:
    rows = select_among(f"{STORED} WHERE person_id = %s AND uuid", [write.person.pk], uuids)
    return list(map(Stored._make, rows))


def remove(write: Write, samples: Sequence[Stored]) -> None:
    select_among("DELETE FROM ingest_sample WHERE id", [], [sample.id for sample in samples])
    for kind in DETAILS.keys() & {sample.kind for sample in samples}:
        ids = [sample.id for sample in samples if sample.kind == kind]
        select_among(f"DELETE FROM {DETAILS[kind]._meta.db_table} WHERE sample_id", [], ids)
    groups: dict[tuple[int, int, str], list[Stored]] = defaultdict(list)
    for sample in samples:
        groups[sample.type_id, sample.source_id, "imported" if sample.imported_by_id else "synced"].append(
            sample
        )
    write.types.load_ids(type_id for type_id, _, _ in groups)
    for (type_id, source_id, origin), group in groups.items():
        starts, ends = [s.start_us for s in group], [s.end_us for s in group]
        write.note_samples(write.types.by_id[type_id], source_id, origin, starts, ends, -1)


def _shared_columns(write: Write, distinct: list[Traits], import_id: int | None) -> dict[Traits, Shared]:
    person = write.person.pk

    def column(model: Any, names: list[str], keys: Iterable[tuple[Any, ...] | None]) -> list[int | None]:
        listed = list(keys)
        return list(map(ids_for(model, names, person, listed).__getitem__, listed))

    write.types.load(t.type for t in distinct)
    contexts = context_ids(person, (c for t in distinct for c in (t.start_context, t.end_context)))
    sources = column(
        Source,
        ["name", "bundle_id", "imported"],
        ((t.source_name, t.bundle_id, t.imported) for t in distinct),
    )
    devices = column(
        Device, ["name", "source_version"], (_or_none(t.device, t.source_version) for t in distinct)
    )
    keys = column(MetadataKeys, ["keys"], (_or_none(t.metadata_keys) for t in distinct))
    return {
        t: Shared(
            person,
            write.types[t.type].pk,
            int(t.kind),
            source,
            device,
            contexts[t.start_context],
            contexts[t.end_context],
            key,
            t.user_entered,
            import_id if t.imported else None,
        )
        for t, source, device, key in zip(distinct, sources, devices, keys, strict=True)
    }


def _or_none(*parts: str | None) -> tuple[str | None, ...] | None:
    return parts if any(part is not None for part in parts) else None


def _add_details(write: Write, samples: list[NewSample]) -> None:
    person = write.person.pk
    ids = {stored.uuid: stored.id for stored in find(write, [sample.uuid for sample in samples])}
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
