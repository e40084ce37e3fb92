"""Stores clinical records, whether imported or typed in."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from django.db.models import Exists, OuterRef

from database.bulk import append, insert_new
from ingest import fhir
from ingest.batch import TypedResource
from ingest.models import ClinicalEntry, ClinicalHold, ClinicalRecord, Import
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing

SLICE = 500


def put_typed(person_id: int, resource: fhir.Resource, author: str, login_id: int | None) -> None:
    with writing(person_id) as write:
        _add(write, [resource], is_typed=True, author=author, login_id=login_id)


def replace_typed(record: ClinicalRecord, resource: fhir.Resource) -> bool:
    """Store a corrected result in place of a typed one, with the same author. False if that one is gone."""
    with writing(record.person_id) as write:
        if not ClinicalRecord.objects.filter(pk=record.pk).exists():
            return False
        takeout_holds.release(record.person_id, Table.RECORD, [record.pk])
        _remove([record.pk])
        _add(write, [resource], is_typed=True, author=record.author, login_id=record.login_id)
    return True


def delete_typed(record: ClinicalRecord) -> None:
    with writing(record.person_id):
        takeout_holds.release(record.person_id, Table.RECORD, [record.pk])
        _remove([record.pk])


def put_imported(write: Write, resources: Sequence[fhir.Resource], run: Import) -> int:
    """Store the resources as held by this import, and return how many were new."""
    added = 0
    for first in range(0, len(resources), SLICE):
        part = resources[first : first + SLICE]
        added += _add(write, part)
        stored = ClinicalRecord.objects.filter(
            person=write.person, digest__in=[resource.digest for resource in part]
        )
        holds = [(write.person.pk, pk, run.pk) for pk in stored.values_list("pk", flat=True)]
        insert_new(ClinicalHold, ["person_id", "record_id", "held_by_id"], holds)
        _choose_current(write, [resource.key for resource in part])
    return added


def release_some(write: Write, run: Import) -> tuple[int, int]:
    """One slice of an undo. Returns how many records went, and how many stay with another import."""
    holds = ClinicalHold.objects.filter(held_by=run)
    keys = dict(holds.values_list("record", "record__key")[:SLICE])
    holds.filter(record__in=keys).delete()
    is_held = Exists(ClinicalHold.objects.filter(record=OuterRef("pk")))
    unheld = ClinicalRecord.objects.filter(~is_held, pk__in=keys, is_typed=False)
    gone = list(unheld.values_list("pk", flat=True))
    _remove(gone)
    _choose_current(write, list(map(bytes, keys.values())))
    return len(gone), len(keys) - len(gone)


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


def replace_entries(write: Write, by_record_id: Mapping[int, fhir.Resource]) -> None:
    """Replace the entries of those of these records that are still there."""
    stored = ClinicalRecord.objects.filter(person=write.person, pk__in=by_record_id).order_by("pk")
    ids = list(stored.values_list("pk", flat=True))
    ClinicalEntry.objects.filter(record__in=ids).delete()
    _add_entries(write, {pk: by_record_id[pk] for pk in ids})


def _add(write: Write, resources: Sequence[fhir.Resource], **fields: object) -> int:
    new = {resource.digest: resource for resource in resources}
    stored = ClinicalRecord.objects.filter(person=write.person, digest__in=new)
    for digest in stored.values_list("digest", flat=True):
        del new[bytes(digest)]
    rows = ClinicalRecord.objects.bulk_create(
        ClinicalRecord(
            person=write.person,
            digest=resource.digest,
            key=resource.key,
            source=resource.source,
            body=resource.body,
            **fields,
        )
        for resource in new.values()
    )
    _add_entries(write, dict(zip([row.pk for row in rows], new.values(), strict=True)))
    return len(new)


def _add_entries(write: Write, by_record_id: Mapping[int, fhir.Resource]) -> None:
    entries = []
    for record_id, resource in by_record_id.items():
        entries += [(*entry, record_id) for entry in resource.entries]
    append(ClinicalEntry, [*fhir.Entry._fields, "record_id", "person_id"], entries, (write.person.pk,))


def _remove(ids: Collection[int]) -> None:
    ClinicalEntry.objects.filter(record__in=ids).delete()
    ClinicalRecord.objects.filter(pk__in=ids).delete()


def _choose_current(write: Write, keys: Collection[bytes]) -> None:
    """Mark as current the version of each resource that the newest file has."""
    versions = ClinicalRecord.objects.filter(person=write.person, key__in=keys, is_typed=False)
    key_of = dict(versions.values_list("pk", "key"))
    by_key = defaultdict(list)
    holds = ClinicalHold.objects.filter(record__in=key_of)
    for pk, *age in holds.values_list("record", "held_by__exported_us", "held_by"):
        by_key[key_of[pk]].append((age, pk))
    current: set[int] = set()
    for of_resource in by_key.values():
        newest = max(age for age, _ in of_resource)
        current.update(pk for age, pk in of_resource if age == newest)
    ClinicalRecord.objects.filter(pk__in=current, is_current=False).update(is_current=True)
    ClinicalRecord.objects.filter(pk__in=key_of.keys() - current).update(is_current=False)
