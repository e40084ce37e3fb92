"""The tool for trends."""

from itertools import groupby, islice
from typing import Annotated, NamedTuple

from django_mcpz.server import ToolError
from msgspec import Meta

from accounts.models import Person
from ingest import catalog
from ingest.catalog import units
from ingest.instants import local_date, local_iso
from ingest.merge import rules
from productapi.access import Access
from productapi.mcp.answers import (
    DatedAnswer,
    Item,
    about,
    fitted,
    number,
    type_name,
    unit_name,
)
from productapi.mcp.calls import DatedCall, TypeName, person_for, types_for
from productapi.mcp.server import tool
from productapi.queries import buckets, rings, samples, types
from productapi.queries.buckets import MetricBucket
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.ranges import Days

# The name and unit of each ring, by its field. The Move ring counts minutes for those who chose that.
_RINGS = {
    "move_kcal": ("Move ring", "kcal"),
    "move_time_min": ("Move ring", "min"),
    "exercise_min": ("Exercise ring", "min"),
    "stand_hours": ("Stand ring", "hr"),
}
_BEHIND_RINGS = (catalog.ACTIVE_ENERGY, catalog.EXERCISE, f"{catalog.CATEGORY}AppleStandHour")
_TOTAL = "value is the total; min and max are the lowest and highest day. Today is unfinished."


class MetricsCall(DatedCall):
    types: Annotated[list[TypeName], Meta(min_length=1, max_length=10)]
    every: Annotated[buckets.Every, Meta(description="Weeks start on Monday. By hour, at most 31 days.")] = (
        "day"
    )


class Bucket(Item):
    start: str
    value: float | None
    min: float | None = None
    max: float | None = None
    days: Annotated[int | None, Meta(description="How many of its days have data.")] = None
    min_out_of_range: OutOfRange | None = None
    max_out_of_range: OutOfRange | None = None


class Metric(Item):
    name: str
    unit: str
    meaning: str
    buckets: list[Bucket]


class _Series(NamedTuple):
    """A Metric before it is scaled, rounded and cut to a page."""

    name: str
    unit: str
    meaning: str
    buckets: list[MetricBucket]
    factor: float = 1


class Metrics(DatedAnswer):
    metrics: list[Metric]


@tool
def get_metrics(access: Access, call: MetricsCall) -> Metrics:
    """Get totals or averages of up to ten types by hour, day, week, month or year. Use this for any trend or
    comparison. Overlapping devices are already counted once. Periods without data are left out. The type
    "Activity Rings" gives the Watch's Move, Exercise and Stand rings.
    """
    person = person_for(access, call)
    kinds = (*samples.KINDS, "activitySummary")
    wanted = list(dict.fromkeys(info for name in call.types for info in types_for(person, name, kinds)))
    days = call.days(person, buckets.MAX_HOURLY_DAYS if call.every == "hour" else None, 'every="day"')
    if call.every == "hour" and any(info.identifier in (catalog.SLEEP, catalog.RINGS) for info in wanted):
        raise ToolError('Sleep and rings have no hourly values. Use every="day".')
    series = [one for info in wanted for one in _series(person, info, days, call.every)]
    rows = (
        (n, _bucket(bucket, one.factor, person.zone, call.every))
        for n, one in enumerate(series)
        for bucket in one.buckets
    )
    shown, more = fitted(islice(rows, call.offset, None), call.offset, "choose a longer `every`")
    by_series = {n: [bucket for _, bucket in own] for n, own in groupby(shown, key=lambda row: row[0])}
    # On a partial page, a type without rows is left out, since its rows may be on another page.
    found = [
        Metric(one.name, one.unit, one.meaning, by_series.get(n, []))
        for n, one in enumerate(series)
        if n in by_series or not (more or call.offset)
    ]
    return Metrics(found, **about(person, days), more=more)


def _series(person: Person, info: types.TypeInfo, days: Days, every: buckets.Every) -> list[_Series]:
    if info.identifier == catalog.RINGS:
        return _ring_series(person, days, every)
    found = buckets.buckets(person, info, days.span(person.zone), every)
    meaning = _meaning(info)
    if not found and info.identifier in _BEHIND_RINGS:
        meaning = 'No values on these dates. Ask for the type "Activity Rings", which syncs separately.'
    # A type that this person has never sent has no rule yet, and the rule decides a category's unit.
    entry = catalog.entries().get(info.identifier)
    unit = unit_name(info.identifier, buckets.unit_of(info._replace(daily=entry.daily) if entry else info))
    factor = units.display_scale(info.identifier, info.unit).factor
    return [_Series(type_name(info.identifier), unit, meaning, found, factor)]


def _ring_series(person: Person, days: Days, every: buckets.Every) -> list[_Series]:
    ring_days, found = rings.ring_days(person, days), []
    for field, (name, unit) in _RINGS.items():
        rows = [(day.date, value) for day in ring_days if (value := getattr(day, field)) is not None]
        if field != "move_time_min" or any(day.move_mode == rings.MOVE_TIME for day in ring_days):
            totals = buckets.totals(rows, days, person.zone, every)
            found.append(_Series(name, unit_name(catalog.RINGS, unit), _TOTAL, totals))
    return found


def _bucket(bucket: MetricBucket, factor: float, zone: str, every: buckets.Every) -> Bucket:
    value, low, high = (number(figure, factor) for figure in (bucket.value, bucket.min, bucket.max))
    start = local_iso(bucket.start, zone) if every == "hour" else str(local_date(bucket.start * 1000, zone))
    marks = bucket.min_out_of_range or None, bucket.max_out_of_range or None
    spread = (None, None) if low == high == value and not any(marks) else (low, high)
    return Bucket(start, value, *spread, None if every in ("hour", "day") else bucket.days, *marks)


def _meaning(info: types.TypeInfo) -> str:
    if not info.daily:
        return "There are no daily values of this type. get_samples lists its samples, if it has any."
    if info.daily == "sleep":
        return "value is the mean time asleep a night; min and max are the shortest and longest night."
    if info.daily == "events":
        labels = catalog.labels(info.identifier)
        absent = "".join(
            f' "{labels[value]}" counts as 0.' for value in sorted(catalog.absent_values(info.identifier))
        )
        return (
            f"value counts logged entries, whatever their result.{absent} "
            "get_samples gives each one's result. min and max are the lowest and highest day."
        )
    if info.daily in rules.CUMULATIVE:
        return _TOTAL
    if info.daily == "moments":
        return "value is the mean over the time with readings; min and max are the lowest and highest one."
    return "value is the mean of the daily means; min and max are the lowest and highest single reading."
