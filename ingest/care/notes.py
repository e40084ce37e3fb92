"""Stores a person's notes."""

from collections.abc import Sequence
from uuid import UUID

from ingest.batch import NewNote
from ingest.models import Note
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing


def save_note(note: Note) -> None:
    with writing(note.person_id):
        # A form that is sent twice has the same UUID.
        if note.pk or not Note.objects.filter(person=note.person_id, uuid=note.uuid).exists():
            note.save()
            takeout_holds.release(note.person_id, Table.NOTE, [note.pk])


def delete_note(note: Note) -> None:
    with writing(note.person_id):
        takeout_holds.release(note.person_id, Table.NOTE, [note.pk])
        note.delete()


def note_ids(write: Write, notes: Sequence[NewNote]) -> dict[UUID, int]:
    stored = Note.objects.filter(person=write.person, uuid__in=[note.uuid for note in notes])
    return dict(stored.values_list("uuid", "pk"))


def add_notes(write: Write, notes: Sequence[NewNote]) -> None:
    rows = [Note(person=write.person, **note._asdict()) for note in notes]
    Note.objects.bulk_create(rows, ignore_conflicts=True)


def remove_notes(write: Write, ids: Sequence[int]) -> None:
    Note.objects.filter(person=write.person, pk__in=ids).delete()
