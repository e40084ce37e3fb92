"""From stored samples back to sample lines."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Q
from msgspec.json import decode

from ingest import feeds, models
from ingest.feeds import Feed
from ingest.merge.rows import grouped
from ingest.metadata import join_metadata
from ingest.models import Kind, Sample, SampleType
from ingest.models.fields import unpack, uuid_text
from ingest.store.samples import DETAILS
from ingest.takeout.lookups import Lookups, milliseconds, present
from ingest.verdicts import Verdict
from ingest.wire import lines
from ingest.wire.writer import Line

SLICE = 1_000
# An ECG is some thousand times the size of a quantity.
DETAILED_SLICE = 20
_SUCCEEDED = Q(restored=True, imported_by=None, verdict__in=(Verdict.PART, Verdict.COPY))
# The receiver tells by their order whether a restored sample came before the one that stands for it.
_IN_TURN = (_SUCCEEDED, Q(restored=None), Q(restored=True) & ~_SUCCEEDED)


def sample_lines(sample_type: SampleType, lookups: Lookups) -> Iterator[Line]:
    """Hidden samples too, since they may count one day. Not those that are deleted, or repeat one that is."""
    kept = Sample.objects.filter(type=sample_type, verdict__lt=Verdict.DELETED_COPY)
    size = SLICE if sample_type.kind in ("quantity", "category") else DETAILED_SLICE
    for turn in _IN_TURN if sample_type.is_mixed else [Q()]:
        for rows in _slices(kept.filter(turn), size):
            alike = _equal_export_rows(kept, rows)
            for row in rows:
                if line := _line(sample_type, row, lookups):
                    marks = {"imported": bool(row.imported_by_id), "distinctFrom": alike.get(row.uuid)}
                    yield line | {name: mark for name, mark in marks.items() if mark}


def _slices(samples: Any, size: int) -> Iterator[list[Any]]:
    columns = [field.attname for field in Sample._meta.concrete_fields]
    rows = left = samples.order_by("start_us", "id").values_list(*columns, named=True)
    while found := list(left[:size]):
        yield found
        last = found[-1]
        left = rows.filter(Q(start_us__gt=last.start_us) | Q(id__gt=last.id), start_us__gte=last.start_us)


def _equal_export_rows(samples: Any, rows: list[Any]) -> dict[bytes, list[str]]:
    """By UUID, the equal rows from other exports. Both exist here, so the receiver must store both."""
    own = [row for row in rows if row.imported_by_id and feeds.feed_of(row.uuid) == Feed.EXPORT]
    if not own:
        return {}
    near = samples.filter(start_us__range=(own[0].start_us, own[-1].start_us))
    columns = ("start_us", "end_us", "value", "source_id")
    equal = grouped(near.values_list(*columns, "uuid"), lambda row: row[:-1])
    return {
        row.uuid: [
            uuid_text(other[-1])
            for other in equal.get(tuple(getattr(row, name) for name in columns), ())
            if feeds.lane_of(other[-1]) != feeds.lane_of(row.uuid)
        ]
        for row in own
    }


def _line(sample_type: SampleType, row: Any, lookups: Lookups) -> Line | None:
    """The sample's line, or None if it has been removed meanwhile."""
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
        "delivery": row.delivery,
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
