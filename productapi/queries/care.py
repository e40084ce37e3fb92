"""The sections of the summary that someone looking after a person wants: vitals, events and doses."""

from collections import Counter
from typing import Annotated

from django.db.models import Count, Max, Min
from msgspec import UNSET, Meta, UnsetType

from accounts.models import Person
from ingest import catalog
from ingest.care.entries import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN
from ingest.days import stored
from ingest.models.samples import is_bucket
from productapi.queries import medicines, monitor_limits, pressure, samples, types
from productapi.queries.course import counted
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.pressure import BloodPressure
from productapi.queries.ranges import Span
from productapi.queries.shapes import Ms, Shape, Unit

VITALS = (catalog.GLUCOSE, catalog.OXYGEN, catalog.TEMPERATURE)
Until = Annotated[
    int,
    Meta(description="Only from a bucket: it happened between the matching time and this, in epoch ms."),
]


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
    latest_until: Until | UnsetType = UNSET
    lowest_until: Until | UnsetType = UNSET
    highest_until: Until | UnsetType = UNSET
    latest_out_of_range: OutOfRange | UnsetType = UNSET
    lowest_out_of_range: OutOfRange | UnsetType = UNSET
    highest_out_of_range: OutOfRange | UnsetType = UNSET


class PressureSummary(Shape):
    unit: Unit
    readings: int
    latest: BloodPressure
    lowest: Annotated[BloodPressure, Meta(description="The reading with the lowest systolic pressure.")]
    highest: Annotated[BloodPressure, Meta(description="The reading with the highest systolic pressure.")]
    lowest_diastolic: float | None
    highest_diastolic: float | None
    latest_until: Until | UnsetType = UNSET
    lowest_until: Until | UnsetType = UNSET
    highest_until: Until | UnsetType = UNSET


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
    found = {info.identifier: dated_vital(person, info, span) for info in types.stored(person, VITALS)}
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


def dated_vital(person: Person, type_info: types.TypeInfo, span: Span) -> DatedVital | UnsetType:
    """Returns a type's latest, lowest and highest reading, each with its time or its bucket's interval."""
    figures = vital(type_info, span)
    if not figures:
        return UNSET
    wanted = (figures.latest, figures.lowest, figures.highest)
    # The start and id of each value's newest reading, or else of its newest bucket.
    newest: dict[float | None, tuple[int, int]] = {}
    for extreme in samples.bucket_extremes(type_info, span):
        newest[extreme.value] = (extreme.start, extreme.sample_id)
    # No index has the values, so one pass over the span looks for all three.
    rows = samples.readings(type_info.id, span).filter(value__in=wanted).order_by("start_us", "uuid")
    for value, start_us, sample_id in rows.values_list("value", "start_us", "pk"):
        newest[value] = (start_us, sample_id)

    bucket_ends = samples.bucket_ends(type_info, span)
    limits = monitor_limits.within(person, type_info, span)
    at_limits = (None, limits.lowest(figures.lowest), limits.highest(figures.highest))
    times, marks = [], []
    for value, at_limit in zip(wanted, at_limits, strict=True):
        if value not in newest:
            # A sync has deleted the reading since it was counted.
            return UNSET
        start_us, sample_id = newest[value]
        if at_limit and (at_limit.out_of_range or at_limit.value == value):
            # A Low is lower than a later reading of the same value.
            start_us, sample_id = at_limit.start_us, at_limit.sample_id
        marks.append(limits.of_sample(sample_id))
        times.append((start_us // 1000, bucket_ends.get(sample_id, 0) // 1000 or UNSET))
    (latest, latest_until), (lowest, lowest_until), (highest, highest_until) = times
    return DatedVital(
        unit=figures.unit,
        readings=figures.readings,
        latest=figures.latest,
        timestamp=latest,
        lowest=figures.lowest,
        highest=figures.highest,
        lowest_timestamp=lowest,
        highest_timestamp=highest,
        latest_until=latest_until,
        lowest_until=lowest_until,
        highest_until=highest_until,
        latest_out_of_range=marks[0] or UNSET,
        lowest_out_of_range=marks[1] or UNSET,
        highest_out_of_range=marks[2] or UNSET,
    )


class PressureBuckets:
    """The intervals that other apps' means of blood pressure stand for."""

    def __init__(self, person: Person, span: Span) -> None:
        self._ends: dict[int, int] = {}
        for info in types.stored(person, pressure.HALVES):
            for row in stored.marked(info, *span):
                if row.is_shown and is_bucket(row.form, row.verdict):
                    self._ends[row.start // 1000] = row.end // 1000

    def until(self, reading: BloodPressure) -> int:
        """Returns the end of the reading's bucket in epoch milliseconds, or 0 for a single reading."""
        if not reading.bucket:
            return 0
        return self._ends.get(reading.time, 0)


def blood_pressure(person: Person, span: Span) -> PressureSummary | UnsetType:
    return pressure_summary(person, span, pressure.readings(person, span))


def pressure_summary(
    person: Person, span: Span, readings: list[BloodPressure]
) -> PressureSummary | UnsetType:
    """Of the span's readings, which are oldest first."""
    if not readings:
        return UNSET
    ranked = [reading for reading in readings if reading.systolic is not None] or list(readings)
    ranked.sort(key=lambda reading: (reading.systolic or 0, reading.diastolic or 0))
    diastolic = [reading.diastolic for reading in readings if reading.diastolic is not None]
    buckets = PressureBuckets(person, span)
    return PressureSummary(
        unit="mmHg",
        readings=len(readings),
        latest=readings[-1],
        lowest=ranked[0],
        highest=ranked[-1],
        lowest_diastolic=min(diastolic, default=None),
        highest_diastolic=max(diastolic, default=None),
        latest_until=buckets.until(readings[-1]) or UNSET,
        lowest_until=buckets.until(ranked[0]) or UNSET,
        highest_until=buckets.until(ranked[-1]) or UNSET,
    )


def doses(person: Person, span: Span) -> SummaryDoses | UnsetType:
    """Counts the doses in the span, in all and for each medicine."""
    rows = []
    total: Counter[str] = Counter()
    for course in medicines.courses(person, span):
        counts = counted(course.doses)
        rows.append(DoseCount(course.name, *_dose_figures(counts)))
        total += counts
    if not rows:
        return UNSET
    rows.sort(key=lambda row: (-row.skipped, -row.not_logged, row.medication or ""))
    return SummaryDoses(*_dose_figures(total), rows)


def _dose_figures(counts: Counter[str]) -> tuple[int, int, int, int]:
    """Returns how many were taken, skipped and not logged, and how many of those taken were as needed."""
    as_needed = counts[AS_NEEDED]
    return (
        counts[TAKEN] + as_needed,
        counts[SKIPPED],
        counts[NOT_LOGGED],
        as_needed,
    )
