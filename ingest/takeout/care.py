"""The care record, in pieces that each fit in a batch's header."""

from collections.abc import Iterator
from datetime import date

from accounts.models import Person
from ingest.batch import CareRecord, NewDoseAuthor, NewMedicine, NewNote, ResourcePart, WorkoutTime
from ingest.care import plans
from ingest.models import ClinicalRecord, DoseAuthor, LeftOutOfBests, Medicine, Note

# In characters. JSON writes one as up to six bytes, and a line may have 4 MiB.
PIECE = 300_000
SLICE = 200
# Each may have 10 MiB.
RECORDS_AT_ONCE = 20


def pieces(person: Person) -> Iterator[CareRecord]:
    notes = list(Note.objects.filter(person=person).order_by("pk").values_list(*NewNote._fields))
    medicines = []
    for row in Medicine.objects.filter(person=person).order_by("pk"):
        course_ends = tuple(map(date.fromisoformat, row.course_ends))
        medicines.append(NewMedicine(row.key, row.name, row.joined_to, course_ends))
    for first in range(0, max(len(notes), len(medicines)), SLICE):
        part = slice(first, first + SLICE)
        yield CareRecord(list(map(NewNote._make, notes[part])), medicines[part])
    marks = LeftOutOfBests.objects.filter(person=person).order_by("pk")
    times = [WorkoutTime(mark.start_us, mark.end_us) for mark in marks]
    for first in range(0, len(times), SLICE):
        yield CareRecord(left_out_of_bests=times[first : first + SLICE])
    versions = plans.stored(person.pk)
    for first in range(0, len(versions), SLICE):
        yield CareRecord(medicine_plans=versions[first : first + SLICE])
    rows = DoseAuthor.objects.filter(person=person).order_by("pk").values_list("uuid", "author")
    authors = [NewDoseAuthor(bytes(uuid), author) for uuid, author in rows]
    for first in range(0, len(authors), SLICE):
        yield CareRecord(dose_authors=authors[first : first + SLICE])
    group: list[ResourcePart] = []
    size = 0
    for resource in _resources(person):
        group.append(resource)
        if (size := size + len(resource.text) + len(resource.source) + 100) >= PIECE:
            yield CareRecord(resources=group)
            group, size = [], 0
    if group:
        yield CareRecord(resources=group)


def _resources(person: Person) -> Iterator[ResourcePart]:
    rows = ClinicalRecord.objects.filter(person=person, is_current=True).order_by("pk")
    keys = list(rows.values_list("pk", flat=True))
    for first in range(0, len(keys), RECORDS_AT_ONCE):
        for row in rows.filter(pk__in=keys[first : first + RECORDS_AT_ONCE]):
            whole = row.source, row.author if row.is_typed else None, bytes(row.digest), len(row.body)
            for offset in range(0, len(row.body), PIECE):
                yield ResourcePart(*whole, offset, row.body[offset : offset + PIECE])
