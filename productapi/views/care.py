"""The care record: what became of doses, lab results and notes."""

from ingest import fhir
from productapi.endpoint import endpoint
from productapi.parameters import Query, paging, time_range
from productapi.queries import medicines, records
from productapi.queries.shapes import NextOffset, Shape


class Medicines(Shape):
    medications: list[medicines.Adherence]


class Labs(Shape):
    results: list[records.LabResult]
    next_offset: NextOffset


class Notes(Shape):
    notes: list[records.Note]
    next_offset: NextOffset


@endpoint("getAdherence", "Medications", **time_range())
def adherence(query: Query) -> Medicines:
    """Count each medicine's doses.

    Those that were due in the range, each once however often it was snoozed. A medicine is its
    `medicationID`, or else its name. Names and joins that were made in the console apply.
    """
    return Medicines(medicines.adherence(query.person, query.span))


@endpoint("listLabs", "Records", **time_range(required=False), **paging(200, 1_000))
def labs(query: Query) -> Labs:
    """List lab results.

    Newest first. A token that may not read records gets 403.
    """
    query.require_records()
    is_dated = query["start"] is not None or query["end"] is not None
    found = records.listed(query.person, fhir.LAB, query.days if is_dated else None)[query.page.slice]
    return Labs([one.shape for one in found], query["offset"] + len(found))


@endpoint("listNotes", "Records", **time_range(required=False), **paging(200, 1_000))
def notes(query: Query) -> Notes:
    """List notes.

    Those that touch the range, newest first. A token that may not read records gets 403.
    """
    query.require_records()
    found = list(map(records.note, records.note_rows(query.person, query.days)[query.page.slice]))
    return Notes(found, query["offset"] + len(found))
