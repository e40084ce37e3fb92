"""Stores the care record: notes, what a person says of their medicines, and clinical records."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress

from django.db.models import Exists, OuterRef

from database.bulk import append, insert_new
from ingest import fhir
from ingest.batch import CareRecord, ResourcePart
from ingest.errors import Skip
from ingest.feeds import Feed
from ingest.models import ClinicalEntry, ClinicalHold, ClinicalRecord, Import, Medicine, Note
from ingest.store.exports import import_for
from ingest.store.write import Write
from ingest.store.writing import writing

SLICE = 500


def save_note(note: Note) -> None:
    with writing(note.person_id):
        # A form that is sent twice has the same UUID.
        if note.pk or not Note.objects.filter(person=note.person_id, uuid=note.uuid).exists():
            note.save()


def delete_note(note: Note) -> None:
    with writing(note.person_id):
        note.delete()


def name_medicine(person_id: int, key: str, name: str) -> None:
    with writing(person_id):
        Medicine.objects.update_or_create(person_id=person_id, key=key, defaults={"name": name})


def join_medicines(person_id: int, key: str, to: str) -> None:
    with writing(person_id):
        own = Medicine.objects.filter(person=person_id)
        to = own.filter(key=to).values_list("joined_to", flat=True).first() or to
        if to != key:
            own.filter(joined_to=key).update(joined_to=to)
            own.update_or_create(person_id=person_id, key=key, defaults={"joined_to": to})


def separate_medicines(person_id: int, key: str) -> None:
    with writing(person_id):
        Medicine.objects.filter(person=person_id, joined_to=key).update(joined_to="")


def put_typed(person_id: int, resource: fhir.Resource, author: str, login_id: int | None) -> None:
    with writing(person_id) as write:
        _add(write, [resource], is_typed=True, author=author, login_id=login_id)


def delete_typed(record: ClinicalRecord) -> None:
    with writing(record.person_id):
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
    _remove(gone := list(ClinicalRecord.objects.filter(~is_held, pk__in=keys).values_list("pk", flat=True)))
    _choose_current(write, list(map(bytes, keys.values())))
    return len(gone), len(keys) - len(gone)


def adopt(write: Write, care: CareRecord) -> None:
    """From a takeout. It only adds, so that a phone's token cannot change what is stored."""
    person = write.person
    notes = [Note(person=person, **note._asdict()) for note in care.notes]
    Note.objects.bulk_create(notes, ignore_conflicts=True)
    medicines = [Medicine(person=person, **medicine._asdict()) for medicine in care.medicines]
    Medicine.objects.bulk_create(medicines, ignore_conflicts=True)
    imported = []
    for part in care.resources:
        with suppress(Skip):
            if not (body := _whole(write, part)):
                continue
            if part.author is None:
                imported.append(fhir.read(body, part.source))
            else:
                _add(write, [fhir.read(body, part.source)], is_typed=True, author=part.author)
    if imported:
        put_imported(write, imported, import_for(write, Feed.EXPORT))


def _whole(write: Write, part: ResourcePart) -> str:
    """A resource that is too long for one batch waits in a hidden row until its last part has come."""
    if len(part.text) == part.length:
        return part.text
    digest = b"parts of " + part.digest
    waiting, _ = ClinicalRecord.objects.get_or_create(
        person=write.person, digest=digest, defaults={"key": digest, "is_current": False}
    )
    if part.offset <= len(waiting.body):
        waiting.body = waiting.body[: part.offset] + part.text
    if len(waiting.body) < part.length:
        waiting.save()
        return ""
    waiting.delete()
    return waiting.body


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
