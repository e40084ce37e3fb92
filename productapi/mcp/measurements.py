"""Tools for numbers: trends, single samples, sleep and vitals."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby, islice
from typing import Annotated, NamedTuple

from django_mcpz.server import ToolError
from msgspec import Meta

from accounts.models import Person
from ingest import catalog, units
from ingest.days import rules
from ingest.instants import local_date, local_iso
from productapi.access import Access
from productapi.datasets import YEAR_DAYS
from productapi.mcp.answers import (
    DatedAnswer,
    Item,
    Quoted,
    Time,
    about,
    fitted,
    number,
    quoted,
    type_name,
    unit_name,
)
from productapi.mcp.calls import DatedCall, person_for, types_for
from productapi.mcp.server import tool
from productapi.queries import buckets, care, events, pressure, rings, samples, sleep, types
from productapi.queries.ranges import Days, Span

TypeName = Annotated[str, Meta(description='A plain name such as "steps", "resting heart rate" or "weight".')]
# The name and unit of each ring, by its field. The Move ring counts minutes for those who chose that.
_RINGS = {
    "move_kcal": ("Move ring", "kcal"),
    "move_time_min": ("Move ring", "min"),
    "exercise_min": ("Exercise ring", "min"),
    "stand_hours": ("Stand ring", "hr"),
}
_BEHIND_RINGS = (catalog.ACTIVE_ENERGY, catalog.EXERCISE, f"{catalog.CATEGORY}AppleStandHour")
_TOTAL = "value is the total; min and max are the lowest and highest day. Today is unfinished."
# HealthKit's value for a sample that only marks a time, such as a mindful session.
_NO_VALUE = "Not Applicable"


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
    buckets: list[buckets.MetricBucket]
    factor: float = 1


class Metrics(DatedAnswer):
    metrics: list[Metric]


class SamplesCall(DatedCall):
    type: TypeName


class SampleItem(Item):
    start: Time
    value: float | str | None = None
    end: Time | None = None
    source: Quoted | None = None


class Samples(DatedAnswer):
    name: str
    unit: str | None
    samples: list[SampleItem]


class NightItem(Item):
    woke_on: date
    start: Time
    end: Time
    asleep_min: int
    in_bed_min: int = 0
    deep_min: int = 0
    core_min: int = 0
    rem_min: int = 0
    awake_min: int = 0


class Nights(DatedAnswer):
    nights: list[NightItem]


class VitalItem(Item):
    name: str
    unit: str
    readings: int
    latest: float | str | None
    latest_time: Time
    lowest: float | str | None
    lowest_time: Time
    highest: float | str | None
    highest_time: Time
    lowest_diastolic: float | None = None
    highest_diastolic: float | None = None
    meaning: str = ""


class Entry(Item):
    time: Time
    what: str


class VitalsAndEvents(DatedAnswer):
    vitals: list[VitalItem]
    timeline: Annotated[list[Entry], Meta(description="Events and blood pressure readings, newest first.")]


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


def _bucket(bucket: buckets.MetricBucket, factor: float, zone: str, every: buckets.Every) -> Bucket:
    value, low, high = (number(figure, factor) for figure in (bucket.value, bucket.min, bucket.max))
    start = local_iso(bucket.start, zone) if every == "hour" else str(local_date(bucket.start * 1000, zone))
    spread = (None, None) if low == high == value else (low, high)
    return Bucket(start, value, *spread, None if every in ("hour", "day") else bucket.days)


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
    return "value is the mean of the daily means; min and max are the lowest and highest single reading."


@tool
def get_samples(access: Access, call: SamplesCall) -> Samples:
    """List the single readings of one type, oldest first, from every device. Do not add them up, since
    devices overlap: get_metrics gives totals.
    """
    person = person_for(access, call)
    info, *other_half = types_for(person, call.type)
    if other_half:
        raise ToolError("get_vitals_and_events lists blood pressure readings as pairs. Use that instead.")
    days = call.days(person)
    rows, _ = samples.page_of(person, info, days.span(person.zone), call.page)
    factor = units.display_scale(info.identifier, info.unit).factor
    found = (
        SampleItem(
            local_iso(row.start, person.zone),
            None if row.label == _NO_VALUE else row.label or number(row.value, factor),
            None if row.end == row.start else local_iso(row.end, person.zone),
            quoted(row.source),
        )
        for row in rows
    )
    shown, more = fitted(found, call.offset, "use get_metrics")
    unit = unit_name(info.identifier, info.unit) if info.kind == "quantity" else None
    return Samples(type_name(info.identifier), unit, shown, **about(person, days), more=more)


@tool
def get_sleep(access: Access, call: DatedCall) -> Nights:
    """List nights of sleep with their stages, in minutes, by the date of waking. A nap is a row of its own.
    At most 366 days. For averages, use get_metrics with the type "sleep".
    """
    person = person_for(access, call)
    days = call.days(person, YEAR_DAYS, 'get_metrics with the type "sleep"')
    found = (
        NightItem(
            night.date,
            local_iso(night.start, person.zone),
            local_iso(night.end, person.zone),
            *map(round, (night.asleep_minutes, night.in_bed_minutes)),
            *map(round, (night.stages.deep, night.stages.core, night.stages.rem, night.stages.awake)),
        )
        for night in sleep.nights(person, days)[call.offset :]
    )
    shown, more = fitted(found, call.offset)
    return Nights(shown, **about(person, days), more=more)


@tool
def get_vitals_and_events(access: Access, call: DatedCall) -> VitalsAndEvents:
    """Get the latest, lowest and highest blood pressure, glucose, oxygen and temperature, and a timeline of
    falls, heart notices, ECG results and blood pressure readings.
    """
    person = person_for(access, call)
    days = call.days(person)
    span = days.span(person.zone)
    happened = [
        (event.start_us // 1000, event.name + (f" ({event.times} times)" if event.times > 1 else ""))
        for event in events.between(person, span)
    ]
    happened += [(one.time, f"Blood pressure {_pair(one)} mmHg") for one in pressure.readings(person, span)]
    newest_first = sorted(happened, reverse=True)[call.offset :]
    shown, more = fitted(
        (Entry(local_iso(time, person.zone), what) for time, what in newest_first), call.offset
    )
    return VitalsAndEvents(list(_vitals(person, span)), shown, **about(person, days), more=more)


def _vitals(person: Person, span: Span) -> Iterator[VitalItem]:
    if both := care.blood_pressure(person, span):
        yield VitalItem(
            "Blood Pressure",
            "mmHg",
            both.readings,
            latest=_pair(both.latest),
            latest_time=local_iso(both.latest.time, person.zone),
            lowest=_pair(both.lowest),
            lowest_time=local_iso(both.lowest.time, person.zone),
            highest=_pair(both.highest),
            highest_time=local_iso(both.highest.time, person.zone),
            lowest_diastolic=number(both.lowest_diastolic),
            highest_diastolic=number(both.highest_diastolic),
            meaning="lowest and highest are the readings with the lowest and highest systolic pressure.",
        )
    for info in types.stored(person, care.VITALS):
        if vital := care.dated_vital(info, span):
            scale = units.display_scale(info.identifier, info.unit)
            yield VitalItem(
                catalog.display_name(info.identifier),
                scale.unit,
                vital.readings,
                latest=number(vital.latest, scale.factor),
                latest_time=local_iso(vital.timestamp, person.zone),
                lowest=number(vital.lowest, scale.factor),
                lowest_time=local_iso(vital.lowest_timestamp, person.zone),
                highest=number(vital.highest, scale.factor),
                highest_time=local_iso(vital.highest_timestamp, person.zone),
            )


def _pair(reading: pressure.BloodPressure) -> str:
    return units.pair(reading.systolic, reading.diastolic)
