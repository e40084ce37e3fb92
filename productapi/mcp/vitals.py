"""Tools for vitals, events and glucose."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, UnsetType
from msgspec.structs import astuple

from accounts.models import Person
from ingest import catalog
from ingest.catalog import units
from ingest.instants import local_iso
from productapi.access import Access
from productapi.mcp.answers import (
    DatedAnswer,
    Item,
    Time,
    about,
    fitted,
    number,
)
from productapi.mcp.calls import DatedCall, person_for
from productapi.mcp.server import tool
from productapi.queries import care, events, glucose, pressure, types
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.ranges import Span
from productapi.text import events as event_words
from productapi.text.reader import metric_english

Until = Annotated[
    str | None, Meta(description="Only from a bucket: it happened between the matching time and this.")
]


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
    latest_until: Until = None
    lowest_until: Until = None
    highest_until: Until = None
    latest_out_of_range: OutOfRange | None = None
    lowest_out_of_range: OutOfRange | None = None
    highest_out_of_range: OutOfRange | None = None


class Entry(Item):
    time: Time
    what: str
    until: Until = None


class VitalsAndEvents(DatedAnswer):
    vitals: list[VitalItem]
    timeline: Annotated[list[Entry], Meta(description="Events and blood pressure readings, newest first.")]


class LowItem(Item):
    start: Time
    minutes: float | None
    lowest: float | None
    level: Annotated[int, Meta(description="2 with 15 minutes in a row under 54.")]
    extended: Annotated[bool, Meta(description="Over 120 minutes in a row under 70.")]
    lowest_out_of_range: OutOfRange | None = None


class GlucoseAnswer(DatedAnswer):
    """Glucose is in mg/dL, and everything else out of 100."""

    monitor_readings: int
    finger_sticks: Annotated[int, Meta(description="Left out of the figures. get_samples lists them.")]
    enough_data: Annotated[bool, Meta(description="Whether the monitor covers 70% of at least 14 days.")]
    mean: float | None
    gmi: Annotated[float | None, Meta(description="It comes from the mean, and is no HbA1c.")]
    percent: dict[str, float | None]
    profile: Annotated[
        list[list[float | None]], Meta(description="The hour, and percentiles 5, 25, 50, 75, 95.")
    ]
    low_episodes: Annotated[list[LowItem], Meta(description="15 minutes or more under 70, the lowest first.")]


@tool
def get_glucose(access: Access, call: DatedCall) -> GlucoseAnswer:
    """Get a glucose monitor's figures, weighted by time: the five ranges (under 54, 54-69, 70-180, 181-250,
    over 250), mean, GMI, variation, coverage, the daily profile and low episodes. At most 366 days.
    The consensus goals for most adults with diabetes: over 70% in range, under 4% below 70, under 1% below
    54, under 25% above 180, under 5% above 250.
    """
    person = person_for(access, call)
    days = call.days(person, glucose.MAX_DAYS)
    found = glucose.figures(person, days.span(person.zone))
    lows = sorted(found.episodes, key=lambda one: one.lowest)[call.offset :]
    shown, more = fitted((_low_item(low, person.zone) for low in lows), call.offset)
    shares = ("very_low", "low", "in_range", "high", "very_high", "cv", "coverage")
    return GlucoseAnswer(
        found.readings,
        found.finger_sticks,
        found.enough_data,
        number(found.mean),
        found.gmi,
        {name: number(getattr(found, name), 100) for name in shares},
        [[one.minute // 60, *map(number, astuple(one)[1:])] for one in found.profile if not one.minute % 60],
        shown,
        **about(person, days),
        more=more,
    )


@tool
def get_vitals_and_events(access: Access, call: DatedCall) -> VitalsAndEvents:
    """Get the latest, lowest and highest blood pressure, glucose, oxygen and temperature, and a timeline of
    falls, heart notices, ECG results and blood pressure readings. get_findings says which matter.
    """
    person = person_for(access, call)
    days = call.days(person)
    span = days.span(person.zone)
    happened = []
    with metric_english():
        for event in events.between(person, span):
            happened.append((event.start_us // 1000, _event(event, person.zone), event.until_us // 1000))
    buckets = care.PressureBuckets(person, span)
    for reading in pressure.readings(person, span):
        what = f"Blood pressure {_pair(reading)} mmHg"
        if reading.bucket:
            what += " (a mean)"
        happened.append((reading.time, what, buckets.until(reading)))

    entries = (
        Entry(local_iso(time, person.zone), what, _until(until, person.zone))
        for time, what, until in sorted(happened, reverse=True)[call.offset :]
    )
    shown, more = fitted(entries, call.offset)
    return VitalsAndEvents(list(_vitals(person, span)), shown, **about(person, days), more=more)


def _low_item(low: glucose.LowEpisode, zone: str) -> LowItem:
    return LowItem(
        local_iso(low.start, zone),
        number(low.minutes),
        number(low.lowest),
        low.level,
        low.extended,
        low.lowest_out_of_range or None,
    )


def _event(event: events.Event, zone: str) -> str:
    text = event_words.of(event) + (f" ({event.times} times)" if event.times > 1 else "")
    return f"{text} (some time before {local_iso(event.until_us // 1000, zone)})" if event.until_us else text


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
            latest_until=_until(both.latest_until, person.zone),
            lowest_until=_until(both.lowest_until, person.zone),
            highest_until=_until(both.highest_until, person.zone),
            meaning="lowest and highest are the readings with the lowest and highest systolic pressure.",
        )
    for info in types.stored(person, care.VITALS):
        if vital := care.dated_vital(person, info, span):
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
                latest_until=_until(vital.latest_until, person.zone),
                lowest_until=_until(vital.lowest_until, person.zone),
                highest_until=_until(vital.highest_until, person.zone),
                latest_out_of_range=vital.latest_out_of_range or None,
                lowest_out_of_range=vital.lowest_out_of_range or None,
                highest_out_of_range=vital.highest_out_of_range or None,
            )


def _until(milliseconds: int | UnsetType, zone: str) -> str | None:
    if not milliseconds:
        return None
    return local_iso(milliseconds, zone)


def _pair(reading: pressure.BloodPressure) -> str:
    return units.pair(reading.systolic, reading.diastolic)
