"""From stored samples back to sample lines."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from django.db.models import Q
from msgspec.json import decode

from ingest import models
from ingest.batch import NewSample, Traits, import_prefix
from ingest.metadata import join_metadata
from ingest.models import Kind, Sample, SampleType
from ingest.models.fields import unpack, uuid_text
from ingest.store import twins
from ingest.store.samples import DETAILS, StoredSample
from ingest.takeout.lookups import Lookups, milliseconds, present
from ingest.wire import lines
from ingest.wire.writer import Line

SLICE = 1_000
# An ECG is some thousand times the size of a quantity.
DETAILED_SLICE = 20


def sample_lines(sample_type: SampleType, imported: bool, lookups: Lookups) -> Iterator[Line]:
    size = SLICE if sample_type.kind in ("quantity", "category") else DETAILED_SLICE
    columns = [field.attname for field in Sample._meta.concrete_fields]
    rows: Any = (
        Sample.objects.filter(type=sample_type).order_by("start_us", "id").values_list(*columns, named=True)
    )
    found = list(rows[:size])
    while found:
        own = [row for row in found if bool(row.imported_by_id) == imported]
        alike = _lookalikes(sample_type, own) if imported else {}
        for row in own:
            if line := _line(sample_type, row, lookups):
                yield line | present(
                    {"imported": imported or None, "distinctFrom": alike.get(row.uuid) or None}
                )
        last = found[-1]
        found = list(
            rows.filter(Q(start_us__gt=last.start_us) | Q(id__gt=last.id), start_us__gte=last.start_us)[:size]
        )


def _lookalikes(sample_type: SampleType, rows: list[Any]) -> dict[bytes, list[str]]:
    """For each imported row, the UUIDs of stored samples that look like its twins.

    Both exist in this store, so the receiving server must not merge them.
    """
    traits = {kind: Traits(sample_type.identifier, kind) for kind in Kind}
    by_run = defaultdict(list)
    for row in rows:
        sample = NewSample(row.uuid, row.start_us, row.end_us, row.value, traits[row.kind])
        by_run[import_prefix(row.uuid)].append(sample)
    found = {}
    for run, samples in by_run.items():
        candidates = twins.Candidates(sample_type, samples, [twins.LIVE], partial(_is_outside, run))
        for sample in samples if candidates else ():
            found[sample.uuid] = [uuid_text(row.uuid) for _, row in candidates.twins(sample)]
    return found


def _is_outside(run: bytes, row: StoredSample) -> bool:
    return import_prefix(row.uuid) != run


def _line(sample_type: SampleType, row: Any, lookups: Lookups) -> Line | None:
    """The sample's line, or None if the phone has deleted it meanwhile."""
    source, device = lookups.row(models.Source, row.source_id), lookups.row(models.Device, row.device_id)
    keys = lookups.row(models.MetadataKeys, row.metadata_keys_id)
    line = {
        "uuid": uuid_text(row.uuid),
        "type": sample_type.identifier,
        "kind": _KINDS[row.kind],
        "start": milliseconds(row.start_us),
        "end": milliseconds(row.end_us),
        "startContext": lookups.context(row.start_context_id),
        "endContext": lookups.context(row.end_context_id),
        "sourceName": source.name,
        "sourceBundleID": source.bundle_id,
        "sourceVersion": device and device.source_version,
        "device": device and device.name,
        "metadata": keys and join_metadata(keys.keys, row.metadata_values),
        "restored": row.restored,
    }
    if row.kind == Kind.QUANTITY:
        return present(line | {"value": row.value, "unit": sample_type.unit})
    if row.kind == Kind.CATEGORY:
        return present(line | {"category": int(row.value)})
    detail = DETAILS[row.kind].objects.filter(pk=row.id).first()
    return present(line | _detail(detail, lookups)) if detail else None


def _detail(d: models.Detail, lookups: Lookups) -> Line:
    if isinstance(d, models.Workout):
        totals = {"totalEnergyKcal": d.energy_kcal, "totalDistanceMeters": d.distance_m}
        return {
            "workout": {
                "activityType": d.activity_type,
                "duration": d.duration_s,
                **present(totals),
                **unpack(d.extras),
            }
        }
    if isinstance(d, models.HeartbeatSeries):
        return {"heartbeats": unpack(d.beats)}
    if isinstance(d, models.Ecg):
        return {
            "ecg": lines.Ecg(
                d.classification,
                d.average_heart_rate,
                d.sampling_hz,
                d.symptoms_status,
                unpack(d.voltages_uv),
            )
        }
    if isinstance(d, models.StateOfMind):
        return {
            "stateOfMind": lines.StateOfMind(
                d.kind, d.valence, d.valence_classification, decode(d.labels), decode(d.associations)
            )
        }
    assert isinstance(d, models.MedicationDose)
    identity = str(d.medication_uuid) if d.medication_uuid else None
    scheduled = (
        None if d.scheduled_us is None else d.scheduled_us / 1000,
        lookups.context(d.scheduled_context_id),
    )
    return {
        "medicationDose": lines.MedicationDose(
            d.medication, identity, d.status, *scheduled, d.dose_quantity, d.dose_unit
        )
    }


_KINDS = dict(Kind.choices)
