"""Stores what a person says of their medicines: their names, which are the same, and when a course ended."""

from collections.abc import Sequence
from datetime import date

from django.db.models import Q

from ingest.batch import NewMedicine
from ingest.care import plans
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
        # A listed medicine keeps its key, so the other one is joined to it.
        listed = plans.listed(person_id)
        if key in listed:
            key, to = to, key
        if to != key and key not in listed:
            medicines.filter(joined_to=key).update(joined_to=to)
            _change_medicine(person_id, key, joined_to=to)


def separate_medicines(person_id: int, key: str) -> None:
    with writing(person_id):
        Medicine.objects.filter(person=person_id, joined_to=key).update(joined_to="")


def end_course(person_id: int, key: str, last_day: date) -> None:
    with writing(person_id):
        medicine = Medicine.objects.filter(person=person_id, key=key).first()
        ends = {last_day.isoformat()}
        if medicine:
            ends.update(medicine.course_ends)
        _change_medicine(person_id, key, course_ends=sorted(ends))


def remove_course_end(person_id: int, key: str, last_day: date) -> None:
    """Takes back an end, also from the medicines that are joined to this one."""
    with writing(person_id):
        for medicine in Medicine.objects.filter(Q(key=key) | Q(joined_to=key), person=person_id):
            if last_day.isoformat() in medicine.course_ends:
                medicine.course_ends.remove(last_day.isoformat())
                _change_medicine(person_id, medicine.key, course_ends=medicine.course_ends)


def medicine_ids(write: Write, medicines: Sequence[NewMedicine]) -> dict[str, int]:
    stored = Medicine.objects.filter(person=write.person, key__in=[medicine.key for medicine in medicines])
    return dict(stored.values_list("key", "pk"))


def put_medicines(write: Write, medicines: Sequence[NewMedicine]) -> None:
    """Stores a takeout's medicines, in place of those that have their keys."""
    for medicine in medicines:
        ends = sorted({end.isoformat() for end in medicine.course_ends})
        fields = {"name": medicine.name, "joined_to": medicine.joined_to, "course_ends": ends}
        Medicine.objects.update_or_create(person=write.person, key=medicine.key, defaults=fields)


def remove_medicines(write: Write, ids: Sequence[int]) -> None:
    Medicine.objects.filter(person=write.person, pk__in=ids).delete()


def _change_medicine(person_id: int, key: str, **fields: object) -> None:
    medicine, _ = Medicine.objects.update_or_create(person_id=person_id, key=key, defaults=fields)
    takeout_holds.release(person_id, Table.MEDICINE, [medicine.pk])
