"""The days that are marked on charts, with their labels."""

from typing import NamedTuple

from accounts.models import Person
from productapi.queries import medicine_changes, medicines, records
from productapi.queries.ranges import Days
from productapi.text import doses as dose_words


class Marker(NamedTuple):
    days: Days
    text: str


def within(person: Person, days: Days, with_notes: bool) -> list[Marker]:
    """Returns the notes, and the starts, ends and changes of medicines, oldest first."""
    markers = []
    if with_notes:
        for note in records.note_rows(person, days):
            markers.append(Marker(Days(note.first, note.last), note.text))
    for course in medicines.around(person, days):
        for change in medicine_changes.within(course, days):
            if change.change in dose_words.MARKERS:
                text = dose_words.marker_text(change, dose_words.medicine_name(str(course)))
                markers.append(Marker(Days(change.date, change.date), text))
    return sorted(markers)
