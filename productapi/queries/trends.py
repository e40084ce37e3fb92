"""Lasting changes against a person's own past."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from itertools import pairwise
from statistics import fmean, median
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from accounts.models import Person
from database.bulk import execute
from ingest import catalog, sources
from ingest.instants import utc_day, utc_midnight
from productapi.analysis import trends as analysis
from productapi.analysis.series import Series
from productapi.analysis.trends.frequency import change_of_frequency
from productapi.analysis.trends.locating import Change
from productapi.analysis.trends.ranks import LOOK_BACK
from productapi.queries import buckets, history, profiles, samples, types
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Span, today
from productapi.queries.shapes import Shape, Unit

_ADULT_AGE = 18
# Without a date of birth, someone who weighs less is taken for a child.
_ADULT_KG = 30
_WEIGHT, _HEIGHT, _STEPS = (catalog.QUANTITY + name for name in ("BodyMass", "Height", "StepCount"))
# A day without the phone is known by its steps, and lowers these too.
_COUNTED_WITH_STEPS = {
    catalog.QUANTITY + name
    for name in ("StepCount", "DistanceWalkingRunning", "FlightsClimbed", "ActiveEnergyBurned")
}
_LEAST_GAP_DAYS = 7
# A new source or a gap within this many days of a change is remarked on.
NEAR_DAYS = 10
_SOURCE_DAYS = """SELECT s.name, c.start_us FROM ingest_daycount c JOIN ingest_source s ON s.id = c.source_id
    WHERE c.type_id = %s AND c.start_us BETWEEN %s AND %s AND c.samples > c.hidden"""


class Trend(Shape):
    identifier: str
    unit: Unit
    direction: Literal["up", "down"]
    since: Annotated[date, Meta(description="About when it began.")]
    before: Annotated[float, Meta(description="The mean daily value from `beforeStart` until it began.")]
    after: Annotated[float, Meta(description="The mean daily value from `afterStart` to `afterEnd`.")]
    gradual: bool
    frequency: Annotated[
        bool, Meta(description="It happens more or less often. Days without it count as 0 in the means.")
    ]
    new_source: Annotated[str | None, Meta(description="A device or app that began with the change.")]
    same_last_year: Annotated[bool, Meta(description="Whether it changed like this a year before.")]
    before_start: date
    after_start: Annotated[date, Meta(description="Equal to `since`, unless the change is gradual.")]
    after_end: date
    days_left_out: Annotated[
        int, Meta(description="Days without the phone or the usual watch, which neither mean includes.")
    ]
    very_low_days: Annotated[
        int, Meta(description="Days in the means with so few steps that nothing may have been carried.")
    ]
    gap_days: Annotated[int, Meta(description="The length of an unusual gap beside the change, or 0.")]


class DetailedTrend(NamedTuple):
    """A trend, and what it takes to draw it."""

    trend: Trend
    type_info: types.TypeInfo
    change: Change
    # The year's values without the days that were left out.
    counted: Series


class Year(NamedTuple):
    # By identifier.
    series: dict[str, Series]
    # The most notable first.
    trends: list[DetailedTrend]
    is_child: bool


def of(person: Person, last: date | None = None) -> list[Trend]:
    return [detailed.trend for detailed in year(person, last).trends]


def year(person: Person, last: date | None = None) -> Year:
    last = min(last or date.max, today(person))
    return _year(person, last.toordinal(), today(person).toordinal(), profiles.birth_date(person))


def criteria(identifier: str) -> analysis.Criteria:
    entry = catalog.entry_of(identifier)
    return analysis.Criteria(entry.notable, entry.carried_from, entry.quick_rule)


@until_changed
def _year(person: Person, last: int, unfinished: int, born: date | None) -> Year:
    with_days = filter(history.has_series, map(types.info, types.types_of(person)))
    ends = {info: min(last, unfinished - history.is_total(info)) for info in with_days}
    series = {
        info.identifier: history.series(person, info, history.to_days(end - LOOK_BACK + 1, end))
        for info, end in ends.items()
    }
    watched, is_child = _watched_days(series.values()), _is_child(born, last, series)
    not_carried = analysis.days_not_carried(series.get(_STEPS, Series([], [])), criteria(_STEPS).carried_from)
    found = []
    for info, end in ends.items():
        values = series[info.identifier]
        if not values.days:
            continue
        if end == unfinished and values.days[-1] < end:
            # Today's reading may be yet to come.
            end -= 1
        detailed = _find(person, info, values, watched, not_carried, end)
        if detailed and not _is_expected(detailed.trend, is_child):
            found.append(detailed)
    found.sort(key=lambda detailed: (-_weight(detailed), detailed.trend.identifier))
    return Year(series, found, is_child)


def _is_child(born: date | None, last: int, series: dict[str, Series]) -> bool:
    """By the date of birth. Without one, by a low weight or by a height that keeps rising."""
    if born:
        return last - born.toordinal() < _ADULT_AGE * 365.25
    weights, heights = (series.get(identifier, Series([], [])).values for identifier in (_WEIGHT, _HEIGHT))
    if weights and median(weights) < _ADULT_KG:
        return True
    return len(heights) >= 3 and heights == sorted(heights) and heights[-1] - heights[0] >= 0.03


def _is_expected(trend: Trend, is_child: bool) -> bool:
    entry = catalog.entry_of(trend.identifier)
    return trend.direction == entry.no_trend or (is_child and entry.grows and trend.direction == "up")


def _watched_days(series: Collection[Series]) -> Collection[int]:
    """The days on which a symptom would have been logged: those with any data, if that is most of them."""
    days = set().union(*(one.days for one in series))
    calendar = range(min(days), max(days) + 1) if days else ()
    return days if len(days) > len(calendar) / 2 else calendar


def _find(
    person: Person,
    info: types.TypeInfo,
    series: Series,
    watched: Collection[int],
    not_carried: set[int],
    last: int,
) -> DetailedTrend | None:
    own_criteria = criteria(info.identifier)
    often = None
    if history.is_occasional(info):
        entry = catalog.entry_of(info.identifier)
        # Rides may only have begun to be recorded. A first symptom or fall is news.
        if entry.group != "symptoms" and not entry.vital:
            watched = [day for day in watched if day >= series.days[0]]
        often = change_of_frequency(series, watched, last)
    counted = series
    if not_carried and info.identifier in _COUNTED_WITH_STEPS:
        counted = series.only(lambda day, _: day not in not_carried)
    change = often or analysis.change_of_level(counted, last, own_criteria)
    if not change:
        return None
    by_source = _days_by_source(info, last)
    if not often and catalog.is_movement(info.identifier):
        worn = _with_the_usual_device(info, counted, by_source, change)
        if worn != counted:
            change = analysis.change_of_level(worn, last, own_criteria)
            left_at_home = analysis.days_not_carried(worn, own_criteria.carried_from)
            counted = worn.only(lambda day, _: day not in left_at_home)
        if not change:
            return None
    in_the_means = _in_the_means(counted, change)
    trend = Trend(
        identifier=info.identifier,
        unit=buckets.unit_of(info),
        direction="up" if change.size > 0 else "down",
        since=date.fromordinal(change.since),
        before=change.before.value,
        after=change.after.value,
        gradual=change.is_gradual,
        frequency=bool(often),
        new_source=_new_source(by_source, change),
        same_last_year=_happened_a_year_before(person, info, change, bool(often)),
        before_start=date.fromordinal(change.before.first),
        after_start=date.fromordinal(change.after.first),
        after_end=date.fromordinal(change.after.last),
        days_left_out=len(_in_the_means(series, change)) - len(in_the_means),
        very_low_days=sum(0 < value < own_criteria.carried_from for value in in_the_means),
        gap_days=0 if history.is_occasional(info) else _gap_beside(series, change),
    )
    return DetailedTrend(trend, info, change, counted)


def _in_the_means(series: Series, change: Change) -> list[float]:
    before = series.between(change.before.first, change.since - 1)
    return before.values + series.between(change.after.first, change.after.last).values


def _gap_beside(series: Series, change: Change) -> int:
    """The most days in a row without a value near the change. 0 unless that is unusual for the series."""
    gaps, near = [], [0]
    for earlier, later in pairwise(series.days):
        gaps.append(later - earlier - 1)
        if earlier <= change.since + NEAR_DAYS and later >= change.since - NEAR_DAYS:
            near.append(gaps[-1])
    return max(near) if max(near) >= max(_LEAST_GAP_DAYS, 3 * median(gaps)) else 0


def _weight(detailed: DetailedTrend) -> float:
    """In changes worth a mention, with those of vitals and symptoms counting more."""
    trend, entry = detailed.trend, catalog.entry_of(detailed.trend.identifier)
    larger = max(abs(trend.before), abs(trend.after))
    unit = larger / 3 if trend.frequency else criteria(trend.identifier).smallest(larger)
    return abs(detailed.change.size) / unit * (3 if entry.vital or entry.group == "symptoms" else 1)


def _days_by_source(info: types.TypeInfo, last: int) -> dict[str, set[int]]:
    found = defaultdict(set)
    for label, start in execute(_SOURCE_DAYS, [info.id, utc_midnight(last - LOOK_BACK), utc_midnight(last)]):
        for name in sources.names_in(label):
            found[name].add(utc_day(start))
    return found


def _with_the_usual_device(
    info: types.TypeInfo, series: Series, by_source: dict[str, set[int]], change: Change
) -> Series:
    """A phone alone counts fewer steps than the watch that was left off. A new source may stand in for it."""
    before = series.between(0, change.before.last).days
    usual = [name for name, days in by_source.items() if len(days.intersection(before)) >= 0.7 * len(before)]
    if not usual:
        return series
    week = Span(utc_midnight(change.before.last - 7), utc_midnight(change.before.last))
    devices = samples.newest_first(info.id, week).order_by().values_list("source__name", "device__name")
    tiers = {
        sources.plain_name(name): sources.tier(device, name or "") for name, device in devices.distinct()
    }
    best = min(usual, key=lambda name: (tiers.get(name, sources.OTHER), -len(by_source[name])))
    later = (days for days in by_source.values() if min(days) >= change.since - NEAR_DAYS)
    worn = by_source[best].union(*later)
    # A day that has only the phone's total says nothing of its sources.
    known = set().union(*by_source.values())
    return series.only(lambda day, _: day in worn or day not in known)


def _new_source(by_source: dict[str, set[int]], change: Change) -> str | None:
    firsts = sorted((min(days), name) for name, days in by_source.items())
    for first, name in firsts:
        if abs(first - change.since) <= NEAR_DAYS and first > firsts[0][0] + NEAR_DAYS:
            return name[:100] or "Unnamed source"
    return None


def _happened_a_year_before(person: Person, info: types.TypeInfo, change: Change, is_frequency: bool) -> bool:
    """By at least half as much, between the same days."""
    earlier = history.series(
        person, info, history.to_days(change.before.first - 365, change.after.last - 365)
    )
    means = []
    for level in (change.before, change.after):
        values = earlier.between(level.first - 365, level.last - 365).values
        if len(values) < (1 if is_frequency else 3):
            return False
        means.append(sum(values) / (level.last - level.first + 1) if is_frequency else fmean(values))
    return (means[1] - means[0]) / change.size >= 0.5
