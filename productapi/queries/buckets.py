"""A type's values by hour, day, week, month or year."""

import math
from bisect import bisect_right
from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import date
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta

from accounts.models import Person
from database.bulk import Row, select
from ingest.days import rules
from ingest.days.calculator import Calculator
from ingest.instants import HOUR, LAST_DAY, midnight
from ingest.models import Job, SampleType
from productapi.queries.ranges import Days, Span
from productapi.queries.shapes import Ms, Shape
from productapi.queries.types import TypeInfo

Every = Literal["hour", "day", "week", "month", "year"]
MAX_HOURLY_DAYS = 31
_DAILY = """SELECT date, value, low, high FROM ingest_dailyvalue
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


def unit_of(type_info: TypeInfo) -> str | None:
    return rules.CATEGORY.get(type_info.daily, type_info.unit)


def buckets(person: Person, type_info: TypeInfo, span: Span, every: Every) -> list[MetricBucket]:
    """Those that have data. The caller limits the span of hours, and asks for none of sleep."""
    if not type_info.daily:
        return []
    if every == "hour":
        return _hours(person, type_info, span)
    days = span.days(person.zone)
    rows = select(_DAILY, [type_info.id, *days])
    cumulative = type_info.daily in rules.CUMULATIVE
    # An upgrade fills in the days' lowest and highest readings. Until then, those of a bucket are unknown.
    unknown = not cumulative and any(low is None for _, _, low, _ in rows) and _is_upgrading(person)
    found = []
    for period, inside in _grouped(rows, every):
        _, values, lows, highs = zip(*inside, strict=True)
        if cumulative:
            value, low, high = rules.total(values), min(values), max(values)
        else:
            value, low, high = (
                rules.average(values),
                _extreme(min, lows, unknown),
                _extreme(max, highs, unknown),
            )
        start, end = Days(max(period.first, days.first), min(period.last, days.last)).span(person.zone)
        found.append(MetricBucket(start // 1000, end // 1000, value, low, high, len(values)))
    return found


def overall(person: Person, type_info: TypeInfo, days: Days) -> MetricBucket | None:
    """One bucket for all the days."""
    years = buckets(person, type_info, days.span(person.zone), "year") if days.first <= days.last else []
    if not years:
        return None
    count = sum(year.days for year in years)
    if type_info.daily in rules.CUMULATIVE:
        value = rules.total(year.value for year in years)
    else:
        value = rules.total(year.value * (year.days / count) for year in years)
    low = _extreme(min, tuple(year.min for year in years), unknown=False)
    high = _extreme(max, tuple(year.max for year in years), unknown=False)
    return MetricBucket(years[0].start, years[-1].end, value, low, high, count)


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


def _grouped(rows: list[Row], every: Every) -> Iterator[tuple[Days, list[Row]]]:
    dates, first = [day for day, *_ in rows], 0
    while first < len(rows):
        period = period_of(dates[first], every)
        following = bisect_right(dates, period.last, first)
        yield period, rows[first:following]
        first = following


def _extreme(choose: Callable[..., Any], readings: tuple[float | None, ...], unknown: bool) -> float | None:
    """A day for which the phone sent only its average has no readings."""
    if unknown and None in readings:
        return None
    return choose((reading for reading in readings if reading is not None), default=None)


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
    sample_type = SampleType.objects.get(person=person, pk=type_info.id)
    return [
        MetricBucket(
            edges[index] // 1000,
            edges[index + 1] // 1000,
            value,
            value if low is None else low,
            value if high is None else high,
            days=1,
        )
        for index, (value, low, high) in sorted(Calculator(person).between(sample_type, edges).items())
        if edges[index] < span.end and edges[index + 1] > span.start and math.isfinite(value)
    ]
