"""Each medicine's doses in a range, counted, with its schedule and what changed."""

from datetime import date
from typing import Annotated

from msgspec import Meta, field

from accounts.models import Person
from ingest.care.entries import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN
from ingest.instants import to_ms
from productapi.queries import medicine_changes, medicines
from productapi.queries.course import counted
from productapi.queries.medicine_changes import MedicineChange, MedicineSchedule
from productapi.queries.ranges import Span
from productapi.queries.shapes import Ms, Shape, Uuid


class Adherence(Shape, kw_only=True):
    medication: str | None
    medication_id: Uuid | None = field(name="medicationID")
    taken: Annotated[int, Meta(description="Scheduled doses. Those taken as needed are counted apart.")]
    skipped: int
    not_logged: Annotated[
        int, Meta(description="Scheduled doses that nobody logged. They may have been taken.")
    ]
    as_needed: int
    last_taken: Annotated[Ms | None, Meta(description="Within the range.")]
    schedule: Annotated[MedicineSchedule | None, Meta(description="At its last dose in the range.")]
    ended_on: Annotated[date | None, Meta(description="If a person or carer said that the course ended.")]
    changes: list[MedicineChange]


def adherence_within(person: Person, span: Span) -> list[Adherence]:
    """Returns a row for each medicine that has a dose in the span, by name."""
    days = span.days(person.zone)
    rows = []
    for course in medicines.around(person, days):
        doses = course.within(span)
        if not doses:
            continue
        counts = counted(doses)
        last_day = course.days[course.doses.index(doses[-1])]
        rows.append(
            Adherence(
                medication=course.name,
                medication_id=course.medication_id,
                taken=counts[TAKEN],
                skipped=counts[SKIPPED],
                not_logged=counts[NOT_LOGGED],
                as_needed=counts[AS_NEEDED],
                last_taken=to_ms(max((dose.logged_us for dose in doses if dose.is_taken), default=None)),
                schedule=medicine_changes.schedule_on(course, last_day),
                ended_on=date.fromordinal(course.ended_on) if course.ended_on else None,
                changes=medicine_changes.within(course, days),
            )
        )
    return rows
