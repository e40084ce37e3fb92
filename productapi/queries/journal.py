"""What people log themselves: states of mind and medication doses."""

import datetime
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, field
from msgspec.json import decode

from accounts.models import Person
from ingest import models
from ingest.instants import local_date, to_ms
from ingest.models.fields import uuid_text
from productapi.queries import details
from productapi.queries.ranges import Days, Page, Span
from productapi.queries.shapes import Ms, Shape, Uuid

SLICE = 500


class StateOfMindEntry(Shape):
    uuid: Uuid
    date: datetime.date
    timestamp: Ms
    kind: str
    valence: Annotated[float | None, Meta(description="From -1, very unpleasant, to 1, very pleasant.")]
    valence_classification: str | None
    labels: list[str]
    associations: list[str]


class MedicationDose(Shape, kw_only=True):
    uuid: Uuid
    start: Ms
    end: Ms
    medication: str | None
    medication_id: Uuid | None = field(name="medicationID")
    status: str | None
    scheduled_at: Ms | None
    dose_quantity: float | None
    dose_unit: str | None
    source: str | None


def states_of_mind(person: Person, days: Days) -> list[StateOfMindEntry]:
    rows = details.newest_first(models.StateOfMind, person, days.span(person.zone)).reverse()
    columns = (
        "sample__uuid",
        "start_us",
        "kind",
        "valence",
        "valence_classification",
        "labels",
        "associations",
    )
    return [
        StateOfMindEntry(
            uuid_text(uuid),
            local_date(start, person.zone),
            start // 1000,
            kind,
            valence,
            band,
            *map(decode, lists),
        )
        for uuid, start, kind, valence, band, *lists in rows.values_list(*columns)
    ]


def doses(person: Person, span: Span, page: Page) -> list[MedicationDose]:
    """Newest first."""
    rows = details.newest_first(models.MedicationDose, person, span)
    return list(map(_dose, rows[page.slice]))


def dose_slices(person: Person, span: Span) -> Iterator[list[MedicationDose]]:
    for rows in details.slices(details.newest_first(models.MedicationDose, person, span), SLICE):
        yield list(map(_dose, rows))


def _dose(row: models.MedicationDose) -> MedicationDose:
    return MedicationDose(
        **details.common(row),
        medication=row.medication,
        medication_id=str(row.medication_uuid) if row.medication_uuid else None,
        status=row.status,
        scheduled_at=to_ms(row.scheduled_us),
        dose_quantity=row.dose_quantity,
        dose_unit=row.dose_unit,
    )
