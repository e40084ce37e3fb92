"""Lasting changes against a person's own past."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date
from functools import partial
from statistics import fmean
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from accounts.models import Person
from database.bulk import execute
from ingest import catalog, sources
from ingest.instants import utc_day, utc_midnight
from productapi.analysis import trends as analysis
from productapi.analysis.trends import LOOK_BACK, Change, Series
from productapi.queries import buckets, history, samples, types
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Span, today
from productapi.queries.shapes import Shape, Unit

NOTABLE_SHARE = 0.15
# A source that began within this many days of a change is named.
NEAR_DAYS = 10
_SOURCE_DAYS = """SELECT s.name, c.start_us FROM ingest_daycount c JOIN ingest_source s ON s.id = c.source_id
    WHERE c.type_id = %s AND c.start_us BETWEEN %s AND %s AND c.samples > c.hidden"""


class Trend(Shape):
    identifier: str
    unit: Unit
    direction: Literal["up", "down"]
    since: Annotated[date, Meta(description="About when it began.")]
    before: Annotated[float, Meta(description="The mean daily value before that.")]
    after: Annotated[float, Meta(description="The mean since, or of a gradual change's last days.")]
    gradual: bool
    frequency: Annotated[
        bool, Meta(description="It happens more or less often. Days without it count as 0 in the means.")
    ]
    new_source: Annotated[str | None, Meta(description="A device or app that began with the change.")]
    same_last_year: Annotated[bool, Meta(description="Whether it changed like this a year before.")]


class Finding(NamedTuple):
    """A trend, and what it takes to draw it."""

    trend: Trend
    type_info: types.TypeInfo
    change: Change


class Year(NamedTuple):
    # By identifier.
    series: dict[str, Series]
    # The most notable first.
    findings: list[Finding]


def of(person: Person, last: date | None = None) -> list[Trend]:
    return [finding.trend for finding in year(person, last).findings]


def year(person: Person, last: date | None = None) -> Year:
    return _year(person, min(last or date.max, today(person)).toordinal(), today(person).toordinal())


@until_changed
def _year(person: Person, last: int, unfinished: int) -> Year:
    with_days = [types.info(sample_type) for sample_type in types.types_of(person) if sample_type.daily]
    ends = {info: min(last, unfinished - history.is_total(info)) for info in with_days}
    series = {
        info.identifier: history.series(info, history.to_days(end - LOOK_BACK + 1, end))
        for info, end in ends.items()
    }
    watched, found = _watched_days(series.values()), []
    for info, end in ends.items():
        if finding := _find(info, series[info.identifier], watched, end):
            found.append(finding)
    return Year(series, sorted(found, key=lambda one: (-_weight(one), one.trend.identifier)))


def _watched_days(series: Collection[Series]) -> Collection[int]:
    """The days on which a symptom would have been logged: those with any data, if that is most of them."""
    days = set().union(*(one.days for one in series))
    calendar = range(min(days), max(days) + 1) if days else ()
    return days if len(days) > len(calendar) / 2 else calendar


def _find(info: types.TypeInfo, series: Series, watched: Collection[int], last: int) -> Finding | None:
    smallest = partial(_smallest, info.identifier)
    often = None
    if series.days and history.is_occasional(info):
        entry = catalog.entry_of(info.identifier)
        # Rides may only have begun to be recorded. A first symptom or fall is news.
        if entry.group != "symptoms" and not entry.vital:
            watched = [day for day in watched if day >= series.days[0]]
        often = analysis.change_of_frequency(series, watched, last)
    change = often or analysis.change_of_level(series, last, smallest)
    if not change:
        return None
    by_source = _days_by_source(info, last)
    if not often and catalog.is_movement(info.identifier):
        worn = _with_the_usual_device(info, series, by_source, change)
        change = change if worn == series else analysis.change_of_level(worn, last, smallest)
        if not change:
            return None
    trend = Trend(
        info.identifier,
        buckets.unit_of(info),
        "up" if change.size > 0 else "down",
        date.fromordinal(change.since),
        change.before.value,
        change.after.value,
        change.is_gradual,
        bool(often),
        _new_source(by_source, change),
        _happened_a_year_before(info, change, bool(often)),
    )
    return Finding(trend, info, change)


def _smallest(identifier: str, level: float) -> float:
    return catalog.entry_of(identifier).notable or NOTABLE_SHARE * abs(level)


def _weight(finding: Finding) -> float:
    """In changes worth a mention, with those of vitals and symptoms counting more."""
    trend, entry = finding.trend, catalog.entry_of(finding.trend.identifier)
    larger = max(abs(trend.before), abs(trend.after))
    unit = larger / 3 if trend.frequency else _smallest(trend.identifier, larger)
    return abs(finding.change.size) / unit * (3 if entry.vital or entry.group == "symptoms" else 1)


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


def _happened_a_year_before(info: types.TypeInfo, change: Change, is_frequency: bool) -> bool:
    """By at least half as much, between the same days."""
    earlier = history.series(info, history.to_days(change.before.first - 365, change.after.last - 365))
    means = []
    for level in (change.before, change.after):
        values = earlier.between(level.first - 365, level.last - 365).values
        if len(values) < (1 if is_frequency else 3):
            return False
        means.append(sum(values) / (level.last - level.first + 1) if is_frequency else fmean(values))
    return (means[1] - means[0]) / change.size >= 0.5
