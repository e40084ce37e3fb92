"""Stores the care record: notes, what a person says of their medicines, and clinical records."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

from django.db.models import Exists, OuterRef

from database.bulk import append, insert_new
from ingest import fhir
from ingest.batch import NewMedicine, NewNote, TypedResource
from ingest.models import ClinicalEntry, ClinicalHold, ClinicalRecord, Import, Medicine, Note
from ingest.store import takeout_holds
from ingest.store.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing

SLICE = 500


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


def name_medicine(person_id: int, key: str, name: str) -> None:
    with writing(person_id):
        _change_medicine(person_id, key, name=name)


def join_medicines(person_id: int, key: str, to: str) -> None:
    with writing(person_id):
        own = Medicine.objects.filter(person=person_id)
        to = own.filter(key=to).values_list("joined_to", flat=True).first() or to
        if to != key:
            own.filter(joined_to=key).update(joined_to=to)
            _change_medicine(person_id, key, joined_to=to)


def _change_medicine(person_id: int, key: str, **fields: str) -> None:
    medicine, _ = Medicine.objects.update_or_create(person_id=person_id, key=key, defaults=fields)
    takeout_holds.release(person_id, Table.MEDICINE, [medicine.pk])


def separate_medicines(person_id: int, key: str) -> None:
    with writing(person_id):
        Medicine.objects.filter(person=person_id, joined_to=key).update(joined_to="")


def put_typed(person_id: int, resource: fhir.Resource, author: str, login_id: int | None) -> None:
    with writing(person_id) as write:
        _add(write, [resource], is_typed=True, author=author, login_id=login_id)


def delete_typed(record: ClinicalRecord) -> None:
    with writing(record.person_id):
        takeout_holds.release(record.person_id, Table.RECORD, [record.pk])
        _remove([record.pk])


def put_imported(write: Write, resources: Sequence[fhir.Resource], run: Import) -> int:
    """Returns how many were new."""
    added = 0
    for first in range(0, len(resources), SLICE):
        part = resources[first : first + SLICE]
        added += _add(write, part)
        stored = ClinicalRecord.objects.filter(person=write.person, digest__in=[one.digest for one in part])
        holds = [(write.person.pk, pk, run.pk) for pk in stored.values_list("pk", flat=True)]
        insert_new(ClinicalHold, ["person_id", "record_id", "held_by_id"], holds)
        _choose_current(write, [one.key for one in part])
    return added


def release_some(write: Write, run: Import) -> tuple[int, int]:
    """One slice of an undo. Returns how many records went, and how many stay with another import."""
    holds = ClinicalHold.objects.filter(held_by=run)
    keys = dict(holds.values_list("record", "record__key")[:SLICE])
    holds.filter(record__in=keys).delete()
    is_held = Exists(ClinicalHold.objects.filter(record=OuterRef("pk")))
    unheld = ClinicalRecord.objects.filter(~is_held, pk__in=keys, is_typed=False)
    _remove(gone := list(unheld.values_list("pk", flat=True)))
    _choose_current(write, list(map(bytes, keys.values())))
    return len(gone), len(keys) - len(gone)


def note_ids(write: Write, notes: Sequence[NewNote]) -> dict[UUID, int]:
    stored = Note.objects.filter(person=write.person, uuid__in=[note.uuid for note in notes])
    return dict(stored.values_list("uuid", "pk"))


def add_notes(write: Write, notes: Sequence[NewNote]) -> None:
    rows = [Note(person=write.person, **note._asdict()) for note in notes]
    Note.objects.bulk_create(rows, ignore_conflicts=True)


def remove_notes(write: Write, ids: Sequence[int]) -> None:
    Note.objects.filter(person=write.person, pk__in=ids).delete()


def medicine_ids(write: Write, medicines: Sequence[NewMedicine]) -> dict[str, int]:
    stored = Medicine.objects.filter(person=write.person, key__in=[medicine.key for medicine in medicines])
    return dict(stored.values_list("key", "pk"))


def add_medicines(write: Write, medicines: Sequence[NewMedicine]) -> None:
    rows = [Medicine(person=write.person, **medicine._asdict()) for medicine in medicines]
    Medicine.objects.bulk_create(rows, ignore_conflicts=True)


def remove_medicines(write: Write, ids: Sequence[int]) -> None:
    Medicine.objects.filter(person=write.person, pk__in=ids).delete()


def typed_ids(write: Write, typed: Sequence[TypedResource]) -> dict[bytes, int]:
    digests = [entry.resource.digest for entry in typed]
    stored = ClinicalRecord.objects.filter(person=write.person, digest__in=digests)
    return {bytes(digest): pk for digest, pk in stored.values_list("digest", "pk")}


def add_typed(write: Write, typed: Sequence[TypedResource]) -> None:
    for resource, author in typed:
        _add(write, [resource], is_typed=True, author=author)


def remove_typed(write: Write, ids: Sequence[int]) -> None:
    stored = ClinicalRecord.objects.filter(person=write.person, pk__in=ids, is_typed=True)
    _remove(list(stored.values_list("pk", flat=True)))


def _add(write: Write, resources: Sequence[fhir.Resource], **fields: object) -> int:
    new = {one.digest: one for one in resources}
    for digest in ClinicalRecord.objects.filter(person=write.person, digest__in=new).values_list(
        "digest", flat=True
    ):
        del new[bytes(digest)]
    rows = ClinicalRecord.objects.bulk_create(
        ClinicalRecord(
            person=write.person, digest=one.digest, key=one.key, source=one.source, body=one.body, **fields
        )
        for one in new.values()
    )
    entries = [(*entry, row.pk) for row, one in zip(rows, new.values(), strict=True) for entry in one.entries]
    append(ClinicalEntry, [*fhir.Entry._fields, "record_id", "person_id"], entries, (write.person.pk,))
    return len(new)


def _remove(ids: Collection[int]) -> None:
    ClinicalEntry.objects.filter(record__in=ids).delete()
    ClinicalRecord.objects.filter(pk__in=ids).delete()


def _choose_current(write: Write, keys: Collection[bytes]) -> None:
    """Of each resource, the version that the newest export has."""
    versions = ClinicalRecord.objects.filter(person=write.person, key__in=keys, is_typed=False)
    key_of = dict(versions.values_list("pk", "key"))
    by_key = defaultdict(list)
    holds = ClinicalHold.objects.filter(record__in=key_of)
    for pk, *age in holds.values_list("record", "held_by__exported_us", "held_by"):
        by_key[key_of[pk]].append((age, pk))
    current = {pk for own in by_key.values() for newest, _ in [max(own)] for age, pk in own if age == newest}
    ClinicalRecord.objects.filter(pk__in=current, is_current=False).update(is_current=True)
    ClinicalRecord.objects.filter(pk__in=key_of.keys() - current).update(is_current=False)
