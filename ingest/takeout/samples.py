"""From stored samples back to sample lines."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from operator import attrgetter
from typing import Any

from django.db.models import Q
from msgspec.json import decode

from ingest import feeds, models
from ingest.days.files import Files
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
    files = Files(sample_type.person_id)
    turns = _IN_TURN if sample_type.is_mixed else (Q(),)
    for turn in turns:
        for rows in _slices(kept.filter(turn), size):
            from_files = [row for row in rows if _feed(row).comes_in_files]
            keys = files.of({row.id: row.imported_by_id for row in from_files})
            alike = _equal_rows(kept, from_files)
            for row in rows:
                if line := _line(sample_type, row, lookups):
                    yield line | _origin(row, keys.get(row.id), alike.get(row.id))


def _feed(row: Any) -> Feed:
    return feeds.of_sample(row.feed, row.imported_by_id)


def _origin(row: Any, file_keys: Collection[int] | None, equal_uuids: list[str] | None) -> Line:
    """The fields that say how a sample came, unless the phone sent it. `wire.origins` reads them."""
    if not row.imported_by_id:
        return {}
    return present(
        {
            "imported": True,
            "feed": _feed(row).number,
            "form": row.form,
            "files": sorted(file_keys) if file_keys else None,
            "distinctFrom": equal_uuids,
        }
    )


def _slices(samples: Any, size: int) -> Iterator[list[Any]]:
    columns = [field.attname for field in Sample._meta.concrete_fields]
    rows = left = samples.order_by("start_us", "id").values_list(*columns, named=True)
    while part := list(left[:size]):
        yield part
        last = part[-1]
        left = rows.filter(Q(start_us__gt=last.start_us) | Q(id__gt=last.id), start_us__gte=last.start_us)


def _equal_rows(samples: Any, rows: list[Any]) -> dict[int, list[str]]:
    """By id, the UUIDs of the equal rows that other imports added. The receiver must store them all."""
    if not rows:
        return {}
    near = samples.filter(start_us__range=(rows[0].start_us, rows[-1].start_us), imported_by__isnull=False)
    columns = ("start_us", "end_us", "value", "source_id", "feed")
    record = attrgetter(*columns)
    equal = grouped(near.values_list(*columns, "uuid", "imported_by_id", named=True), record)
    uuids = defaultdict(list)
    for row in rows:
        for other in equal.get(record(row), ()):
            if other.imported_by_id != row.imported_by_id:
                uuids[row.id].append(uuid_text(other.uuid))
    return uuids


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


def _detail(detail: models.Detail, lookups: Lookups) -> Line:
    if isinstance(detail, models.Workout):
        totals = {"totalEnergyKcal": detail.energy_kcal, "totalDistanceMeters": detail.distance_m}
        return {
            "workout": {
                "activityType": detail.activity_type,
                "duration": detail.duration_s,
                **present(totals),
                **unpack(detail.extras),
            }
        }
    if isinstance(detail, models.HeartbeatSeries):
        return {"heartbeats": unpack(detail.beats)}
    if isinstance(detail, models.Ecg):
        return {
            "ecg": lines.Ecg(
                detail.classification,
                detail.average_heart_rate,
                detail.sampling_hz,
                detail.symptoms_status,
                unpack(detail.voltages_uv),
            )
        }
    if isinstance(detail, models.StateOfMind):
        return {
            "stateOfMind": lines.StateOfMind(
                detail.kind,
                detail.valence,
                detail.valence_classification,
                decode(detail.labels),
                decode(detail.associations),
            )
        }
    assert isinstance(detail, models.MedicationDose)
    identity = str(detail.medication_uuid) if detail.medication_uuid else None
    scheduled = (
        None if detail.scheduled_us is None else detail.scheduled_us / 1000,
        lookups.context(detail.scheduled_context_id),
    )
    return {
        "medicationDose": lines.MedicationDose(
            detail.medication, identity, detail.status, *scheduled, detail.dose_quantity, detail.dose_unit
        )
    }


_KINDS = dict(Kind.choices)
