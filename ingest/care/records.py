"""Stores clinical records, whether imported or typed in."""

from collections import defaultdict
from collections.abc import Collection, Sequence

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
    entries = []
    for row, resource in zip(rows, new.values(), strict=True):
        entries += [(*entry, row.pk) for entry in resource.entries]
    append(ClinicalEntry, [*fhir.Entry._fields, "record_id", "person_id"], entries, (write.person.pk,))
    return len(new)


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
