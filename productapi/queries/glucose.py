"""A glucose monitor's figures, and finger sticks by time of day."""

from statistics import fmean
from typing import Annotated, NamedTuple

from msgspec import Meta

from accounts.models import Person
from ingest import catalog
from ingest.instants import SECOND, minutes_of_day
from ingest.merge.rows import grouped
from productapi.analysis import glucose as analysis
from productapi.analysis.glucose import Reading
from productapi.queries import samples, types
from productapi.queries.ranges import Span, now
from productapi.queries.shapes import Ms, Shape

MAX_DAYS = 366
ENOUGH_DAYS, ENOUGH_COVERAGE = 14, 0.7
# Each part of the day, and the hour at which it ends.
PARTS_OF_THE_DAY = {"Night": 5, "Morning": 10, "Midday": 15, "Afternoon": 19, "Evening": 24}
Share = Annotated[float | None, Meta(description="A fraction of the readings.")]


class ProfilePoint(Shape):
    """Percentiles of the readings within half an hour of this time of day."""

    minute: Annotated[int, Meta(description="Since midnight, in the person's zone.")]
    p5: float
    p25: float
    p50: float
    p75: float
    p95: float


class LowEpisode(Shape):
    """At least 15 minutes under 70 mg/dL."""

    start: Ms
    end: Ms
    minutes: float
    lowest: float


class Glucose(Shape):
    """Of a monitor's readings, in mg/dL. Without any, the figures are null."""

    readings: int
    finger_sticks: Annotated[int, Meta(description="Other readings, which are left out of the figures.")]
    enough_data: Annotated[bool, Meta(description="Whether the monitor covers 70% of at least 14 days.")]
    coverage: Annotated[float, Meta(description="The fraction of the range, up to now, that has readings.")]
    profile: list[ProfilePoint]
    episodes: list[LowEpisode]
    mean: float | None = None
    gmi: Annotated[float | None, Meta(description="In percent. It comes from the mean, and is no HbA1c.")] = (
        None
    )
    cv: Annotated[float | None, Meta(description="The standard deviation as a fraction of the mean.")] = None
    very_low: Share = None
    low: Share = None
    in_range: Share = None
    high: Share = None
    very_high: Share = None


class PartOfDay(NamedTuple):
    name: str
    hours: tuple[int, int]
    readings: int
    mean: float
    lowest: float
    highest: float


def figures(person: Person, span: Span) -> Glucose:
    return with_finger_sticks(person, span)[0]


def with_finger_sticks(person: Person, span: Span) -> tuple[Glucose, list[PartOfDay]]:
    monitor, sticks = _readings(person, span)
    if not monitor:
        return Glucose(0, len(sticks), False, 0, [], []), _by_part(sticks)
    start, end = span.start / SECOND, max(min(span.end, now()) / SECOND, monitor[-1].time + 1)
    values, coverage = [one.value for one in monitor], analysis.covered_seconds(monitor, end) / (end - start)
    found = Glucose(
        len(values),
        len(sticks),
        # The last day may be today, or have lost an hour to the clocks.
        end - start > (ENOUGH_DAYS - 1) * 86_400 and coverage >= ENOUGH_COVERAGE,
        coverage,
        [ProfilePoint(minute, *levels) for minute, levels in analysis.profile(monitor)],
        [
            LowEpisode(round(1000 * first), round(1000 * last), (last - first) / 60, lowest)
            for first, last, lowest in analysis.low_episodes(monitor)
        ],
        fmean(values),
        round(analysis.gmi(fmean(values)), 1),
        analysis.variation(values),
        *analysis.shares(values),
    )
    return found, _by_part(sticks)


def _readings(person: Person, span: Span) -> tuple[list[Reading], list[Reading]]:
    """Those of monitors, oldest first, and the others. A monitor reports every few minutes."""
    monitor: list[Reading] = []
    sticks: list[Reading] = []
    for info in types.stored(person, [catalog.GLUCOSE]):
        rows = samples.readings(info.id, span).filter(value__gt=0, value__lt=1e6).order_by("start_us")
        by_source = grouped(
            rows.values_list("source", "user_entered", "start_us", "value"), lambda row: row[:2]
        )
        for (_, is_typed), own in by_source.items():
            times = [row[2] / SECOND for row in own]
            interval = None if is_typed else analysis.interval_of(times)
            minutes = minutes_of_day([row[2] for row in own], person.zone)
            found = (
                Reading(t, m, row[3] or 0, interval or 0)
                for row, t, m in zip(own, times, minutes, strict=True)
            )
            (monitor if interval else sticks).extend(found)
    return sorted(monitor), sticks


def _by_part(sticks: list[Reading]) -> list[PartOfDay]:
    found, first = [], 0
    for name, end in PARTS_OF_THE_DAY.items():
        if values := [one.value for one in sticks if first <= one.minute // 60 < end]:
            found.append(PartOfDay(name, (first, end), len(values), fmean(values), min(values), max(values)))
        first = end
    return found
