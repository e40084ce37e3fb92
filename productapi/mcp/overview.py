"""Tools for finding one's way: who is there, what they have, and how they are."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from ingest.instants import datetime_ms, local_date, local_iso
from productapi import summary
from productapi.access import Access
from productapi.formats.markdown import summary_page
from productapi.mcp.answers import (
    DATA_NOTE,
    Answer,
    DatedAnswer,
    Item,
    Quoted,
    Time,
    about,
    fitted,
    quoted,
    type_name,
    unit_name,
)
from productapi.mcp.calls import Arguments, Call, PagedCall, people, person_for
from productapi.mcp.server import tool
from productapi.queries import buckets, samples, syncing, types
from productapi.queries.ranges import Days


class PersonItem(Item):
    name: Quoted
    id: str
    time_zone: str
    last_sync: Time | None


class People(Item):
    people: list[PersonItem]
    note: str


class TypeItem(Item):
    name: str
    first: date
    last: date
    unit: str | None = None


class Types(Answer):
    types: list[TypeItem]


class SummaryCall(Call):
    days: Annotated[Literal[7, 14, 30, 90], Meta(description="How many days, ending today.")] = 7


class SummaryAnswer(DatedAnswer):
    markdown: str


@tool
def list_people(access: Access, call: Arguments) -> People:
    """List the people whose data this token may read, and when each one's phone last synced."""
    found = []
    for person in people(access):
        synced = datetime_ms(syncing.last_phone_sync(person) or person.last_sync)
        last_sync = None if synced is None else local_iso(synced, person.zone)
        found.append(PersonItem(quoted(str(person)), str(person.uuid), person.zone, last_sync))
    return People(found, DATA_NOTE)


@tool
def list_types(access: Access, call: PagedCall) -> Types:
    """List the types of health data that a person has, with their units and their first and last dates."""
    person = person_for(access, call)
    listed = types.with_data(person)[call.page.slice]
    infos = {info.identifier: info for info in types.stored(person, [entry.identifier for entry in listed])}
    found = []
    for entry in listed:
        first, last = (local_date((edge or 0) * 1000, person.zone) for edge in (entry.earliest, entry.latest))
        has_unit = entry.kind in samples.KINDS
        unit = unit_name(entry.identifier, buckets.unit_of(infos[entry.identifier])) if has_unit else None
        found.append(TypeItem(type_name(entry.identifier), first, last, unit))
    shown, more = fitted(found, call.offset, "ask for a type by name")
    return Types(shown, **about(person), more=more)


@tool
def get_summary(access: Access, call: SummaryCall) -> SummaryAnswer:
    """Get a one-page overview of a person's last days: what needs attention, vitals, medication doses,
    activity, heart, sleep, workouts and weight. The best first call for "how is she doing?".
    """
    person = person_for(access, call)
    figures = summary.summary(person, call.days, access.sees_records)
    page = summary_page(figures, str(person), mark=quoted)
    return SummaryAnswer(page, **about(person, Days(figures.start_date, figures.end_date)))
