"""The care record: what became of doses, lab results, notes, glucose, and the bundle for a doctor."""

from django.http import HttpResponse

from ingest import fhir
from productapi.endpoint import endpoint
from productapi.formats import fhir as bundle
from productapi.parameters import Query, paging, time_range
from productapi.queries import glucose, records
from productapi.queries.adherence import Adherence, adherence_within
from productapi.queries.shapes import NextOffset, Shape


class Medicines(Shape):
    medications: list[Adherence]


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
    return Medicines(adherence_within(query.person, query.span))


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


@endpoint("getGlucose", "Records", **time_range())
def glucose_figures(query: Query) -> glucose.Glucose:
    """Get a glucose monitor's figures.

    The five ranges are under 54, 54 to 69, 70 to 180, 181 to 250, and over 250 mg/dL. At most 366 days.
    """
    query.limit_range(glucose.MAX_DAYS)
    return glucose.figures(query.person, query.span)


@endpoint("getFhirBundle", "Records", [bundle.MEDIA_TYPE], **time_range())
def fhir_bundle(query: Query) -> HttpResponse:
    """Get a FHIR R4 bundle.

    The patient, vital signs, glucose and daily steps, and lab results if the token may read records. A day
    with over 12 readings of a type is one summary. At most ten years.
    """
    query.limit_range(bundle.MAX_DAYS)
    return bundle.download(query.person, query.span, query.sees_records)
