"""Tools for lab results, the clinical record's lists, and notes."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from ingest import fhir
from productapi.access import Access
from productapi.mcp.answers import Answer, Item, Quoted, about, fitted, quoted
from productapi.mcp.calls import OpenEndedCall, has_words, person_for
from productapi.mcp.server import tool
from productapi.queries import records

LONG_TEXT_BYTES = 8_000


class LabsCall(OpenEndedCall):
    test: Annotated[str | None, Meta(description="Words of a test's name, or its LOINC code.")] = None


class LabItem(Item):
    name: Quoted
    date: str | None
    result: Annotated[str, Meta(description='As the lab gave it, with its unit. ">60" is not 60.')]
    range: Quoted | None = None
    source: Quoted | None = None
    flag: Annotated[records.Flag | None, Meta(description=records.FLAG_MEANS)] = None
    in_range: Annotated[bool | None, Meta(description=records.IN_RANGE_MEANS)] = None
    note: str | None = None


class Labs(Answer):
    results: list[LabItem]


class EntryItem(Item):
    kind: str
    name: Quoted
    date: str | None = None
    status: Quoted | None = None
    details: Quoted | None = None


class Entries(Answer):
    entries: list[EntryItem]


class NoteItem(Item):
    first_day: date
    last_day: date
    text: Quoted
    author: Quoted


class Notes(Answer):
    notes: list[NoteItem]


@tool
def get_labs(access: Access, call: LabsCall) -> Labs:
    """List lab results, newest first, with each lab's own range and a flag. A result is normal only if
    `inRange` is true. The token must be allowed records.
    """
    access.require_records()
    person = person_for(access, call)
    found = records.listed(person, fhir.LAB, call.days)
    if wanted := (call.test or "").strip("«» "):
        found = [
            one
            for one in found
            if has_words(f"{one.entry.name} {one.entry.loinc} {records.test_of(one.entry)}", wanted)
        ]
    items = (
        LabItem(
            quoted(one.entry.name),
            one.date or None,
            quoted(one.result, LONG_TEXT_BYTES),
            quoted(one.entry.range or None),
            quoted(one.source or None),
            one.flag,
            one.in_range,
            one.range_note or None,
        )
        for one in found[call.offset :]
    )
    shown, more = fitted(items, call.offset, "name a test")
    return Labs(shown, **about(person), more=more)


@tool
def get_clinical_records(access: Access, call: OpenEndedCall) -> Entries:
    """List conditions, allergies, prescriptions and immunizations from imported hospital records. An empty
    list does not mean that there are none. The token must be allowed records.
    """
    access.require_records()
    person = person_for(access, call)
    items = [
        EntryItem(
            kind,
            quoted(one.entry.name),
            one.date or None,
            quoted(one.entry.status or None),
            quoted(one.entry.text or None, LONG_TEXT_BYTES),
        )
        for kind in (fhir.ALLERGY, fhir.CONDITION, fhir.PRESCRIPTION, fhir.IMMUNIZATION)
        for one in records.listed(person, kind, call.days)
    ]
    shown, more = fitted(items[call.offset :], call.offset)
    return Entries(shown, **about(person), more=more)


@tool
def get_notes(access: Access, call: OpenEndedCall) -> Notes:
    """List the family's notes, such as "in hospital", newest first. The token must be allowed records."""
    access.require_records()
    person = person_for(access, call)
    rows = records.note_rows(person, call.days)[call.page.slice]
    items = (
        NoteItem(row.first, row.last, quoted(row.text, LONG_TEXT_BYTES), quoted(row.author)) for row in rows
    )
    shown, more = fitted(items, call.offset)
    return Notes(shown, **about(person), more=more)
