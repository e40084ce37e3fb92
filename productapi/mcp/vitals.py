"""The tool for vitals and events."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from accounts.models import Person
from ingest import catalog, units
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
from productapi.queries import care, events, pressure, types
from productapi.queries.ranges import Span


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
    happened += [
        (one.time, f"Blood pressure {_pair(one)} mmHg" + (" (a mean)" if one.bucket else ""))
        for one in pressure.readings(person, span)
    ]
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
