"""Stores what a person says of their medicines: their names, and which are the same."""

from collections.abc import Sequence

from ingest.batch import NewMedicine
from ingest.models import Medicine
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing


def name_medicine(person_id: int, key: str, name: str) -> None:
    with writing(person_id):
        _change_medicine(person_id, key, name=name)


def join_medicines(person_id: int, key: str, to: str) -> None:
    with writing(person_id):
        medicines = Medicine.objects.filter(person=person_id)
        to = medicines.filter(key=to).values_list("joined_to", flat=True).first() or to
        if to != key:
            medicines.filter(joined_to=key).update(joined_to=to)
            _change_medicine(person_id, key, joined_to=to)


def separate_medicines(person_id: int, key: str) -> None:
    with writing(person_id):
        Medicine.objects.filter(person=person_id, joined_to=key).update(joined_to="")


def medicine_ids(write: Write, medicines: Sequence[NewMedicine]) -> dict[str, int]:
    stored = Medicine.objects.filter(person=write.person, key__in=[medicine.key for medicine in medicines])
    return dict(stored.values_list("key", "pk"))


def add_medicines(write: Write, medicines: Sequence[NewMedicine]) -> None:
    rows = [Medicine(person=write.person, **medicine._asdict()) for medicine in medicines]
    Medicine.objects.bulk_create(rows, ignore_conflicts=True)


def remove_medicines(write: Write, ids: Sequence[int]) -> None:
    Medicine.objects.filter(person=write.person, pk__in=ids).delete()


def _change_medicine(person_id: int, key: str, **fields: str) -> None:
    medicine, _ = Medicine.objects.update_or_create(person_id=person_id, key=key, defaults=fields)
    takeout_holds.release(person_id, Table.MEDICINE, [medicine.pk])
