"""From a sample line to a sample of the typed batch."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.utils import timezone
from msgspec.json import Decoder
from msgspec.structs import replace

from ingest.batch import NewSample, Traits
from ingest.instants import from_datetime, from_ms
from ingest.metadata import entered_by_hand
from ingest.models import Kind
from ingest.models.fields import json_text, pack
from ingest.wire import lines, origins, workouts
from ingest.wire.errors import BadField
from ingest.wire.values import check_depth, context, optional_time, required_time, storable, uuid_bytes

KINDS = {kind.label: kind for kind in Kind}
# Older builds of the app send an object's description in place of a medicine's name.
NO_NAME = "<HKHealthConceptIdentifier"
_decode = Decoder(lines.Sample).decode


class SampleReader:
    """Reads the samples of one batch. This is the hot loop of a backfill."""

    def __init__(self) -> None:
        self.traits: dict[tuple[Any, ...], Traits] = {}

    def __call__(self, text: bytes) -> NewSample:
        line = _decode(text)
        keys, values, by_hand = None, None, False
        if metadata := line.metadata:
            keys, values, by_hand = (
                tuple(metadata),
                json_text([*metadata.values()]),
                entered_by_hand(metadata),
            )
            if "{" in values or "[" in values[1:]:
                check_depth(metadata, "metadata")
        uuid = uuid_bytes(line.uuid, "uuid")
        origin = origins.of_imported(line, uuid) if line.imported is True else None
        shared = (
            line.type,
            line.kind,
            line.unit,
            line.source_name,
            line.source_bundle_id,
            line.source_version,
            line.device,
            line.start_context,
            line.end_context,
            keys,
            by_hand,
            origin,
            line.restored is True,
            _delivery(line) if line.imported else None,
        )
        traits = self.traits.get(shared) or self.traits.setdefault(
            shared, _traits(line, by_hand, origin or origins.SYNCED)
        )
        start = required_time(line.start, "start")
        end = from_ms(line.end) if line.end and line.end != line.start else start
        sample = NewSample(uuid, start, end, line.value, traits, values)
        if line.kind != "quantity":
            _add_detail(sample, line)
        if origin and type(line.distinct_from) is list:
            sample.distinct_from = frozenset(
                uuid_bytes(str(text), "distinctFrom") for text in line.distinct_from
            )
        return sample


def _traits(line: lines.Sample, by_hand: bool, origin: origins.Origin) -> Traits:
    return Traits(
        type=storable(line.type),
        kind=KINDS[line.kind],
        unit=storable(line.unit),
        source_name=storable(line.source_name),
        bundle_id=storable(line.source_bundle_id),
        source_version=storable(line.source_version),
        device=storable(line.device),
        start_context=context(line.start_context),
        end_context=context(line.end_context),
        metadata_keys=json_text(list(line.metadata)) if line.metadata else None,
        user_entered=by_hand,
        feed=origin.feed,
        form=origin.form,
        files=origin.files,
        restored=line.restored is True,
        delivery=_delivery(line),
    )


def _delivery(line: lines.Sample) -> int | None:
    """A time in the future would outrank every later version."""
    is_usable = line.imported is True and type(line.delivery) is int and line.delivery > 0
    return min(line.delivery, from_datetime(timezone.now())) if is_usable else None


def _add_detail(sample: NewSample, line: lines.Sample) -> None:
    field, attribute, convert = _DETAILS[line.kind]
    payload = getattr(line, attribute)
    if payload is None:
        raise BadField(field, f"missing, and kind {line.kind} needs it")
    if sample.traits.imported and line.kind == "workout":
        # From a takeout, which may be older than these names.
        payload = workouts.with_app_names(payload)
    if convert:
        sample.value, sample.detail = None, convert(payload)
    else:
        sample.value = float(payload)


def workout_detail(workout: lines.Workout) -> dict[str, Any]:
    for index, event in enumerate(workout.events or ()):
        required_time(event.start, f"workout.events[{index}].start")
        check_depth(event.metadata, f"workout.events[{index}].metadata")
    for index, activity in enumerate(workout.activities or ()):
        required_time(activity.start, f"workout.activities[{index}].start")
    extras = {
        "statistics": workout.statistics,
        "statisticsDetail": workout.statistics_detail,
        "events": workout.events,
        "activities": [
            replace(one, activity_type=workouts.named(one.activity_type)) for one in workout.activities or ()
        ],
    }
    return {
        "activity_type": storable(workouts.named(workout.activity_type)),
        "duration_s": workout.duration,
        "distance_m": workouts.distance(workout),
        "energy_kcal": workout.total_energy_kcal,
        "extras": pack({name: value for name, value in extras.items() if value}),
    }


def ecg_detail(ecg: lines.Ecg) -> dict[str, Any]:
    return {
        "classification": storable(ecg.classification),
        "average_heart_rate": ecg.average_heart_rate_bpm,
        "sampling_hz": ecg.sampling_frequency_hz,
        "symptoms_status": storable(ecg.symptoms_status),
        "points": len(ecg.voltages_uv or ()),
        "voltages_uv": pack(ecg.voltages_uv or []),
    }


def _state_of_mind(state: lines.StateOfMind) -> dict[str, Any]:
    return {
        "kind": storable(state.kind),
        "valence": state.valence,
        "valence_classification": storable(state.valence_classification),
        "labels": json_text([storable(label) for label in state.labels or ()]),
        "associations": json_text([storable(name) for name in state.associations or ()]),
    }


def _dose(dose: lines.MedicationDose) -> dict[str, Any]:
    identity = dose.medication_id and uuid_bytes(dose.medication_id, "medicationDose.medicationID")
    return {
        "medication": None if (dose.medication or "").startswith(NO_NAME) else storable(dose.medication),
        "medication_uuid": UUID(bytes=identity) if identity else None,
        "status": storable(dose.status),
        "scheduled_us": optional_time(dose.scheduled_at),
        "scheduled_context": context(dose.scheduled_at_context),
        "dose_quantity": dose.dose_quantity,
        "dose_unit": storable(dose.dose_unit),
    }


_DETAILS: dict[str, tuple[str, str, Callable[[Any], dict[str, Any]] | None]] = {
    "category": ("category", "category", None),
    "workout": ("workout", "workout", workout_detail),
    "heartbeatSeries": ("heartbeats", "heartbeats", lambda beats: {"beats": pack(beats)}),
    "ecg": ("ecg", "ecg", ecg_detail),
    "stateOfMind": ("stateOfMind", "state_of_mind", _state_of_mind),
    "medicationDose": ("medicationDose", "medication_dose", _dose),
}
