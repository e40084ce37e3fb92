"""The sections of the summary that someone looking after a person wants: vitals, events and doses."""

from collections import Counter
from typing import Annotated

from django.db.models import Count, Max, Min
from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import astuple

from accounts.models import Person
from ingest import catalog
from productapi.queries import medicines, pressure, samples, types
from productapi.queries.pressure import BloodPressure
from productapi.queries.ranges import Span
from productapi.queries.shapes import Ms, Shape, Unit

VITALS = (catalog.GLUCOSE, catalog.OXYGEN, catalog.TEMPERATURE)


class Vital(Shape):
    """Of the single readings in the range."""

    unit: Unit
    readings: int
    latest: float
    timestamp: Annotated[int, Meta(description="Of the latest, in epoch milliseconds.")]
    lowest: float
    highest: float


class DatedVital(Vital):
    """Of the single readings in the range. If several are the lowest or highest, the time is the newest's."""

    lowest_timestamp: Ms
    highest_timestamp: Ms


class PressureSummary(Shape):
    unit: Unit
    readings: int
    latest: BloodPressure
    lowest: Annotated[BloodPressure, Meta(description="The reading with the lowest systolic pressure.")]
    highest: Annotated[BloodPressure, Meta(description="The reading with the highest systolic pressure.")]
    lowest_diastolic: float | None
    highest_diastolic: float | None


class SummaryVitals(Shape):
    blood_pressure: PressureSummary | UnsetType = UNSET
    glucose: DatedVital | UnsetType = UNSET
    oxygen: DatedVital | UnsetType = UNSET
    temperature: DatedVital | UnsetType = UNSET


class DoseCount(Shape):
    medication: str | None
    taken: int
    skipped: int
    not_logged: int
    as_needed: Annotated[int, Meta(description="How many of those taken had no schedule.")]


class SummaryDoses(Shape):
    taken: int
    skipped: int
    not_logged: int
    as_needed: Annotated[int, Meta(description="How many of those taken had no schedule.")]
    by_medication: Annotated[list[DoseCount], Meta(description="The most often skipped first.")]


def vitals(person: Person, span: Span) -> SummaryVitals | UnsetType:
    found = {info.identifier: dated_vital(info, span) for info in types.stored(person, VITALS)}
    parts = blood_pressure(person, span), *(found.get(identifier, UNSET) for identifier in VITALS)
    return SummaryVitals(*parts) if any(parts) else UNSET  # type: ignore[arg-type]


def vital(type_info: types.TypeInfo, span: Span) -> Vital | UnsetType:
    rows = samples.readings(type_info.id, span)
    for value, start in rows.order_by("-start_us", "-uuid").values_list("value", "start_us")[:1]:
        figures = rows.aggregate(readings=Count("*"), lowest=Min("value"), highest=Max("value"))
        for _, extreme, _ in samples.bucket_extremes(type_info, span):
            figures["lowest"] = min(figures["lowest"], extreme)
            figures["highest"] = max(figures["highest"], extreme)
        return Vital(type_info.unit, latest=value, timestamp=start // 1000, **figures)  # type: ignore[arg-type]
    return UNSET


def dated_vital(type_info: types.TypeInfo, span: Span) -> DatedVital | UnsetType:
    rows = samples.readings(type_info.id, span).order_by("-start_us").values_list("start_us", flat=True)
    if found := vital(type_info, span):
        of_buckets = {extreme: [start] for start, extreme, _ in samples.bucket_extremes(type_info, span)}
        times = [
            start // 1000
            for value in (found.lowest, found.highest)
            for start in rows.filter(value=value)[:1] or of_buckets.get(value, [])
        ]
        # A sync may have deleted the readings since they were counted.
        if len(times) == 2:
            return DatedVital(*astuple(found), *times)
    return UNSET


def blood_pressure(person: Person, span: Span) -> PressureSummary | UnsetType:
    readings = pressure.readings(person, span)
    if not readings:
        return UNSET
    ranked = [reading for reading in readings if reading.systolic is not None] or list(readings)
    ranked.sort(key=lambda reading: (reading.systolic or 0, reading.diastolic or 0))
    diastolic = [reading.diastolic for reading in readings if reading.diastolic is not None]
    extremes = min(diastolic, default=None), max(diastolic, default=None)
    return PressureSummary("mmHg", len(readings), readings[-1], ranked[0], ranked[-1], *extremes)


def doses(person: Person, span: Span) -> SummaryDoses | UnsetType:
    """Counts the doses in the span, in all and for each medicine."""
    rows = []
    total: Counter[str] = Counter()
    for course in medicines.courses(person, span):
        counts = medicines.counted(course.doses)
        rows.append(DoseCount(course.name, *_dose_figures(counts)))
        total += counts
    if not rows:
        return UNSET
    rows.sort(key=lambda row: (-row.skipped, -row.not_logged, row.medication or ""))
    return SummaryDoses(*_dose_figures(total), rows)


def _dose_figures(counts: Counter[str]) -> tuple[int, int, int, int]:
    """Returns how many were taken, skipped and not logged, and how many of those taken were as needed."""
    as_needed = counts[medicines.AS_NEEDED]
    return (
        counts[medicines.TAKEN] + as_needed,
        counts[medicines.SKIPPED],
        counts[medicines.NOT_LOGGED],
        as_needed,
    )
