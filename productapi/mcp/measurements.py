"""Tools for numbers: trends, single samples, sleep and vitals."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby, islice
from typing import Annotated

from django_mcpz.server import ToolError
from msgspec import Meta

from accounts.models import Person
from ingest import catalog, units
from ingest.days import rules
from ingest.instants import local_date, local_iso
from productapi.access import Access
from productapi.datasets import YEAR_DAYS
from productapi.mcp.answers import (
    Answer,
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
from productapi.queries import buckets, care, events, pressure, samples, sleep, types
from productapi.queries.ranges import Span

TypeName = Annotated[str, Meta(description='A plain name such as "steps", "resting heart rate" or "weight".')]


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


class Metrics(Answer):
    metrics: list[Metric]


class SamplesCall(DatedCall):
    type: TypeName


class SampleItem(Item):
    start: Time
    value: float | str | None
    end: Time | None = None
    source: Quoted | None = None


class Samples(Answer):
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


class Nights(Answer):
    nights: list[NightItem]


class VitalItem(Item):
    name: str
    unit: str
    readings: int
    latest: float | str | None
    latest_time: Time
    lowest: float | str | None
    highest: float | str | None


class Entry(Item):
    time: Time
    what: str


class VitalsAndEvents(Answer):
    vitals: list[VitalItem]
    timeline: Annotated[list[Entry], Meta(description="Events and blood pressure readings, newest first.")]


@tool
def get_metrics(access: Access, call: MetricsCall) -> Metrics:
    """Get totals or averages of up to ten types by hour, day, week, month or year. Use this for any trend or
    comparison. Overlapping devices are already counted once. Periods without data are left out.
    """
    person = person_for(access, call)
    wanted = list(dict.fromkeys(info for name in call.types for info in types_for(person, name)))
    span = call.days(person, buckets.MAX_HOURLY_DAYS if call.every == "hour" else None).span(person.zone)
    if call.every == "hour" and any(info.identifier == catalog.SLEEP for info in wanted):
        raise ToolError('Sleep is counted by the night. Use every="day", or get_sleep.')
    rows = (
        (n, bucket) for n, info in enumerate(wanted) for bucket in _buckets(person, info, span, call.every)
    )
    shown, more = fitted(islice(rows, call.offset, None), call.offset, "choose a longer `every`")
    by_type = {n: [bucket for _, bucket in own] for n, own in groupby(shown, key=lambda row: row[0])}
    # On a partial page, a type without rows is left out, since its rows may be on another page.
    listed = [
        (info, by_type.get(n, []))
        for n, info in enumerate(wanted)
        if n in by_type or not (more or call.offset)
    ]
    found = [
        Metric(
            type_name(info.identifier), unit_name(info.identifier, buckets.unit_of(info)), _meaning(info), own
        )
        for info, own in listed
    ]
    return Metrics(found, **about(person), more=more)


def _buckets(person: Person, info: types.TypeInfo, span: Span, every: buckets.Every) -> Iterator[Bucket]:
    factor = units.display_scale(info.identifier, info.unit).factor
    for bucket in buckets.buckets(person, info, span, every):
        value, low, high = (number(figure, factor) for figure in (bucket.value, bucket.min, bucket.max))
        day = str(local_date(bucket.start * 1000, person.zone))
        start = local_iso(bucket.start, person.zone) if every == "hour" else day
        spread = (None, None) if low == high == value else (low, high)
        yield Bucket(start, value, *spread, None if every in ("hour", "day") else bucket.days)


def _meaning(info: types.TypeInfo) -> str:
    if not info.daily:
        return "There are no daily values of this type. get_samples lists its samples, if it has any."
    if info.daily == "sleep":
        return "value is the mean time asleep a night; min and max are the shortest and longest night."
    if info.daily in rules.CUMULATIVE:
        return "value is the total; min and max are the lowest and highest day. Today is unfinished."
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
    rows, _ = samples.page_of(person, info, call.days(person).span(person.zone), call.page)
    factor = units.display_scale(info.identifier, info.unit).factor
    found = (
        SampleItem(
            local_iso(row.start, person.zone),
            row.label or number(row.value, factor),
            None if row.end == row.start else local_iso(row.end, person.zone),
            quoted(row.source),
        )
        for row in rows
    )
    shown, more = fitted(found, call.offset, "use get_metrics")
    unit = unit_name(info.identifier, info.unit) if info.kind == "quantity" else None
    return Samples(type_name(info.identifier), unit, shown, **about(person), more=more)


@tool
def get_sleep(access: Access, call: DatedCall) -> Nights:
    """List nights of sleep with their stages, in minutes, by the date of waking. A nap is a row of its own.
    At most 366 days. For averages, use get_metrics with the type "sleep".
    """
    person = person_for(access, call)
    found = (
        NightItem(
            night.date,
            local_iso(night.start, person.zone),
            local_iso(night.end, person.zone),
            *map(round, (night.asleep_minutes, night.in_bed_minutes)),
            *map(round, (night.stages.deep, night.stages.core, night.stages.rem, night.stages.awake)),
        )
        for night in sleep.nights(person, call.days(person, YEAR_DAYS))[call.offset :]
    )
    shown, more = fitted(found, call.offset)
    return Nights(shown, **about(person), more=more)


@tool
def get_vitals_and_events(access: Access, call: DatedCall) -> VitalsAndEvents:
    """Get the latest, lowest and highest blood pressure, glucose, oxygen and temperature, and a timeline of
    falls, heart notices, ECG results and blood pressure readings.
    """
    person = person_for(access, call)
    span = call.days(person).span(person.zone)
    happened = [
        (event.start_us // 1000, event.name + (f" ({event.times} times)" if event.times > 1 else ""))
        for event in events.between(person, span)
    ]
    happened += [(one.time, f"Blood pressure {_pair(one)} mmHg") for one in pressure.readings(person, span)]
    newest_first = sorted(happened, reverse=True)[call.offset :]
    shown, more = fitted(
        (Entry(local_iso(time, person.zone), what) for time, what in newest_first), call.offset
    )
    return VitalsAndEvents(list(_vitals(person, span)), shown, **about(person), more=more)


def _vitals(person: Person, span: Span) -> Iterator[VitalItem]:
    if both := care.blood_pressure(person, span):
        time = local_iso(both.latest.time, person.zone)
        yield VitalItem(
            "Blood Pressure",
            "mmHg",
            both.readings,
            _pair(both.latest),
            time,
            _pair(both.lowest),
            _pair(both.highest),
        )
    for info in types.stored(person, care.VITALS):
        if vital := care.vital(info, span):
            scale, time = (
                units.display_scale(info.identifier, info.unit),
                local_iso(vital.timestamp, person.zone),
            )
            latest, low, high = (
                number(one, scale.factor) for one in (vital.latest, vital.lowest, vital.highest)
            )
            yield VitalItem(
                catalog.display_name(info.identifier), scale.unit, vital.readings, latest, time, low, high
            )


def _pair(reading: pressure.BloodPressure) -> str:
    return units.pair(reading.systolic, reading.diastolic)
