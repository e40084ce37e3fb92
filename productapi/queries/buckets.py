"""A type's values by hour, day, week, month or year."""

import math
from bisect import bisect_right
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, UnsetType

from accounts.models import Person
from database.bulk import Row, execute
from ingest.days.calculator import Calculator
from ingest.instants import HOUR, LAST_DAY, midnight
from ingest.merge import rules
from ingest.models import Job
from productapi.queries import monitor_limits, types
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.ranges import Days, Span
from productapi.queries.shapes import Ms, Shape
from productapi.queries.types import TypeInfo

Every = Literal["hour", "day", "week", "month", "year"]
MAX_HOURLY_DAYS = 31
# COALESCE hides the column's type from SQLite's driver, which would parse the date of every row in Python.
# So a date arrives as ISO text on SQLite, and as a date on PostgreSQL.
_DAILY = """SELECT COALESCE(date, NULL), {} FROM ingest_dailyvalue
    WHERE type_id = %s AND date BETWEEN %s AND %s ORDER BY date"""


class MetricBucket(Shape):
    start: Ms
    end: Ms
    value: Annotated[
        float, Meta(description="A cumulative type's total, or the mean of another's daily values.")
    ]
    min: Annotated[
        float | None, Meta(description="A cumulative type's lowest day, or another's lowest single reading.")
    ]
    max: float | None
    days: Annotated[int, Meta(description="How many of its days have data.")]
    min_out_of_range: OutOfRange | UnsetType = UNSET
    max_out_of_range: OutOfRange | UnsetType = UNSET


def unit_of(type_info: TypeInfo) -> str | None:
    return rules.CATEGORY.get(type_info.daily, type_info.unit)


def buckets(person: Person, type_info: TypeInfo, span: Span, every: Every) -> list[MetricBucket]:
    """Those that have data. The caller limits the span of hours, and asks for none of sleep."""
    return _with_limits(person, type_info, _buckets(person, type_info, span, every))


def _with_limits(person: Person, type_info: TypeInfo, found: list[MetricBucket]) -> list[MetricBucket]:
    """Marks each lowest and highest reading that is only a monitor's limit."""
    if not found:
        return found
    limits = monitor_limits.within(person, type_info, Span.from_ms(found[0].start, found[-1].end))
    if limits.marked:
        for bucket in found:
            span = Span.from_ms(bucket.start, bucket.end)
            bucket.min_out_of_range = limits.of_lowest(bucket.min, span) or UNSET
            bucket.max_out_of_range = limits.of_highest(bucket.max, span) or UNSET
    return found


def _buckets(person: Person, type_info: TypeInfo, span: Span, every: Every) -> list[MetricBucket]:
    if not type_info.daily:
        return []
    if every == "hour":
        return _hours(person, type_info, span)
    days = span.days(person.zone)
    if type_info.daily in rules.CUMULATIVE:
        return totals(execute(_DAILY.format("value"), [type_info.id, *days]), days, person.zone, every)
    rows = execute(_DAILY.format("value, low, high, covered_minutes"), [type_info.id, *days])
    values, lows, highs, minutes = (list(map(itemgetter(column), rows)) for column in (1, 2, 3, 4))
    # An upgrade fills in the days' lowest and highest readings. Until then, those of a bucket are unknown.
    unknown = None in lows and _is_upgrading(person)
    return [
        MetricBucket(
            start,
            end,
            _mean_of_days(values[inside], minutes[inside]),
            _extreme(min, lows[inside], unknown),
            _extreme(max, highs[inside], unknown),
            inside.stop - inside.start,
        )
        for start, end, inside in _periods(rows, days, person.zone, every)
    ]


def totals(rows: list[Row], days: Days, zone: str, every: Every) -> list[MetricBucket]:
    """Adds up rows of a date and a value, which are sorted and within `days`. Not by hour."""
    values, found = list(map(itemgetter(1), rows)), []
    for start, end, inside in _periods(rows, days, zone, every):
        own = values[inside]
        found.append(MetricBucket(start, end, rules.total(own), min(own), max(own), len(own)))
    return found


def overall(person: Person, type_info: TypeInfo, days: Days) -> MetricBucket | None:
    """One bucket for all the days."""
    years = _buckets(person, type_info, days.span(person.zone), "year") if days.first <= days.last else []
    if not years:
        return None
    count = sum(year.days for year in years)
    if type_info.daily in rules.CUMULATIVE:
        value = rules.total(year.value for year in years)
    elif type_info.daily == "moments":
        rows = execute(_DAILY.format("value, covered_minutes"), [type_info.id, *days])
        # A sync may have deleted the days since they were read.
        if not rows:
            return None
        value = _mean_of_days([row[1] for row in rows], [row[2] for row in rows])
    else:
        value = rules.total(year.value * (year.days / count) for year in years)
    low = _extreme(min, tuple(year.min for year in years), unknown=False)
    high = _extreme(max, tuple(year.max for year in years), unknown=False)
    whole = MetricBucket(years[0].start, years[-1].end, value, low, high, count)
    return _with_limits(person, type_info, [whole])[0]


def period_of(day: date, every: Every) -> Days:
    """The day, week from Monday, month or year that the day is in."""
    if every == "year":
        return Days(date(day.year, 1, 1), date(day.year, 12, 31))
    if every == "month":
        return Days(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))
    if every == "week":
        monday = day.toordinal() - day.weekday()
        return Days(date.fromordinal(monday), date.fromordinal(min(monday + 6, LAST_DAY)))
    return Days(day, day)


def _mean_of_days(values: list[float], covered_minutes: list[float | None]) -> float:
    """The mean of daily values. Where the time that they cover is known, they are weighted by it.

    A day with only the phone's mean weighs as much as the others do on average.
    """
    if not any(covered_minutes):
        return rules.average(values)
    usual = rules.average([minutes for minutes in covered_minutes if minutes])
    weights = [minutes or usual for minutes in covered_minutes]
    return rules.weighted_average(list(zip(values, weights, strict=True)))


def _periods(rows: list[Row], days: Days, zone: str, every: Every) -> Iterator[tuple[int, int, slice]]:
    """The start and end in milliseconds of each period that has rows, and which rows those are."""
    dates, first = list(map(itemgetter(0), rows)), 0
    while first < len(rows):
        start, end, last_date = _edges(str(dates[first]), days, zone, every)
        following = bisect_right(dates, last_date, first, key=str)
        yield start, end, slice(first, following)
        first = following


# The types of one request mostly have the same periods.
@lru_cache(maxsize=1024)
def _edges(iso_date: str, days: Days, zone: str, every: Every) -> tuple[int, int, str]:
    """The start and end of the date's period, cut to `days`, and the period's last date in ISO form."""
    period = period_of(date.fromisoformat(iso_date), every)
    start, end = Days(max(period.first, days.first), min(period.last, days.last)).span(zone)
    return start // 1000, end // 1000, str(period.last)


def _extreme(choose: Callable[..., Any], readings: Sequence[float | None], unknown: bool) -> float | None:
    """A day for which the phone sent only its average has no readings."""
    known = [reading for reading in readings if reading is not None]
    return None if unknown and len(known) < len(readings) else choose(known, default=None)


def _is_upgrading(person: Person) -> bool:
    return Job.objects.filter(Job.PENDING, kind=Job.Kind.UPGRADE, person=person.pk).exists()


def _hours(person: Person, type_info: TypeInfo, span: Span) -> list[MetricBucket]:
    """The hours that the span touches, counted from each local midnight."""
    days = span.days(person.zone)
    midnights = [
        midnight(day, person.zone) for day in range(days.first.toordinal(), days.last.toordinal() + 2)
    ]
    starts = [start for first, following in pairwise(midnights) for start in range(first, following, HOUR)]
    edges = [*starts, midnights[-1]]
    sample_type = types.by_id(person, type_info.id)
    if sample_type is None:
        return []
    return [
        MetricBucket(
            edges[index] // 1000,
            edges[index + 1] // 1000,
            value,
            value if low is None else low,
            value if high is None else high,
            days=1,
        )
        for index, (value, low, high, *_) in sorted(Calculator(person).between(sample_type, edges).items())
        if edges[index] < span.end and edges[index + 1] > span.start and math.isfinite(value)
    ]
