"""A glucose monitor's figures, and finger sticks by time of day."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import replace

from accounts.models import Person
from ingest import catalog
from ingest.instants import DAY, MINUTE, minutes_of_day
from ingest.merge import moments, rules
from ingest.merge.rows import grouped
from ingest.merge.rules import Reading
from productapi.analysis import glucose as analysis
from productapi.queries import monitor_limits, samples, types
from productapi.queries.memory import until_changed
from productapi.queries.monitor_limits import Limits, OutOfRange
from productapi.queries.ranges import Span, now
from productapi.queries.shapes import Ms, Shape

MAX_DAYS = 366
ENOUGH_DAYS, ENOUGH_COVERAGE = 14, 0.7
# Each part of the day, and the hour at which it ends.
PARTS_OF_THE_DAY = {"Night": 5, "Morning": 10, "Midday": 15, "Afternoon": 19, "Evening": 24}
Share = Annotated[float | None, Meta(description="A fraction of the time that has readings.")]


class ProfilePoint(Shape):
    """Percentiles of the time within half an hour of this time of day."""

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
    level: Annotated[
        int, Meta(description="2 if it has 15 minutes in a row under 54 mg/dL, and otherwise 1.")
    ]
    extended: Annotated[bool, Meta(description="Whether it has over 120 minutes in a row under 70 mg/dL.")]
    lowest_out_of_range: OutOfRange | UnsetType = UNSET


class Glucose(Shape):
    """Of a monitor's readings, in mg/dL and weighted by time. Without any, the figures are null."""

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
    lowest_out_of_range: OutOfRange | None
    highest_out_of_range: OutOfRange | None


class _Measured(NamedTuple):
    """All that does not depend on the clock."""

    figures: Glucose
    parts: list[PartOfDay]
    # The monitors' last moment, which may not be over yet, and the time that has readings before it.
    last: moments.Moment | None = None
    covered_before: int = 0


def figures(person: Person, span: Span) -> Glucose:
    return with_finger_sticks(person, span)[0]


def with_finger_sticks(person: Person, span: Span) -> tuple[Glucose, list[PartOfDay]]:
    """The monitors' figures, and the other readings by the part of the day."""
    monitor_figures, parts, last, covered_before = _measure(person, span)
    if not last:
        return monitor_figures, parts
    end = max(min(span.end, now()), last.start + 1)
    coverage = (covered_before + min(last.end, end) - last.start) / (end - span.start)
    # The last day may be today, or have lost an hour to the clocks.
    is_enough = end - span.start > (ENOUGH_DAYS - 1) * DAY and coverage >= ENOUGH_COVERAGE
    return replace(monitor_figures, enough_data=is_enough, coverage=coverage), parts


@until_changed
def _measure(person: Person, span: Span) -> _Measured:
    stored = types.stored(person, [catalog.GLUCOSE])
    if not stored:
        return _Measured(Glucose(0, 0, False, 0, [], []), [])
    limits = monitor_limits.within(person, stored[0], span)
    monitors: list[list[moments.Moment]] = []
    monitored: list[Reading] = []
    sticks: list[Reading] = []
    for readings, is_typed in _by_source(stored[0], span):
        timeline = moments.of(readings)
        if not is_typed and analysis.is_monitor(timeline):
            monitors.append(timeline)
            monitored += readings
        else:
            sticks += readings
    parts = _by_part(sticks, limits, person.zone)
    if not monitors:
        return _Measured(Glucose(0, len(sticks), False, 0, [], []), parts)

    timeline = monitors[0] if len(monitors) == 1 else moments.of(monitored)
    weighted = moments.weighted(timeline)
    mean = rules.weighted_average(weighted)
    minutes = minutes_of_day([moment.start for moment in timeline], person.zone)
    monitor_figures = Glucose(
        len(monitored),
        len(sticks),
        False,
        0,
        [ProfilePoint(minute, *levels) for minute, levels in analysis.profile(timeline, minutes)],
        [_low_episode(episode, limits) for episode in analysis.low_episodes(monitors)],
        mean,
        round(analysis.gmi(mean), 1),
        analysis.variation(weighted, mean),
        *analysis.shares(weighted),
    )
    covered_before = sum(moment.end - moment.start for moment in timeline[:-1])
    return _Measured(monitor_figures, parts, timeline[-1], covered_before)


def _low_episode(episode: analysis.Episode, limits: Limits) -> LowEpisode:
    low = episode.low
    return LowEpisode(
        low.start // 1000,
        low.end // 1000,
        low.length / MINUTE,
        low.lowest,
        episode.level,
        episode.is_extended,
        limits.of_lowest(low.lowest, Span(low.start, low.end)) or UNSET,
    )


def _by_source(info: types.TypeInfo, span: Span) -> Iterator[tuple[list[Reading], bool]]:
    """Each source's readings, and whether they were typed.

    Their ends are dropped, so that an app's hourly means do not pass for a monitor's readings.
    """
    rows = samples.readings(info.id, span).filter(value__gt=0, value__lt=1e6).order_by("start_us")
    columns = rows.values_list("source", "user_entered", "start_us", "value")
    for (_, is_typed), of_source in grouped(columns, lambda row: (row[0], bool(row[1]))).items():
        yield [(start, start, value or 0) for _, _, start, value in of_source], is_typed


def _by_part(sticks: list[Reading], limits: Limits, zone: str) -> list[PartOfDay]:
    """The figures of each part of the day that has readings. One that was written twice counts once."""
    timeline = moments.of(sticks)
    hours = [minute // 60 for minute in minutes_of_day([moment.start for moment in timeline], zone)]
    parts, first = [], 0
    for name, end in PARTS_OF_THE_DAY.items():
        inside = [moment for moment, hour in zip(timeline, hours, strict=True) if first <= hour < end]
        if weighted := moments.weighted(inside):
            values = [value for value, _ in weighted]
            mean = rules.weighted_average(weighted)
            lowest, highest = min(values), max(values)
            # A monitor's Low says nothing of a meter's 40.
            of_part = limits.among({moment.start for moment in inside})
            marks = of_part.of_lowest(lowest), of_part.of_highest(highest)
            parts.append(PartOfDay(name, (first, end), len(values), mean, lowest, highest, *marks))
        first = end
    return parts
