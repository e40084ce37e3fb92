"""Puts medicines on a person's list."""

from datetime import date
from uuid import uuid4

from ingest.batch import Plan
from ingest.care import plans
from ingest.care.entries import key_of


def list_medicine(person, name="Ramipril", hours=(8, 20), **fields):
    """Lists a medicine from now on, and returns its key. Without hours it is taken as needed."""
    plan = Plan(uuid4(), uuid4(), 0, name, "5 mg", 1, "tablet", (), (), 1, date(2020, 1, 1), None, False, "")
    plans.save(person.pk, plan._replace(times=_minutes(hours), **fields))
    return key_of(plan.medicine, None)


def change_medicine(person, key, hours=None, **fields):
    before = plans.listed(person.pk)[key][-1]
    if hours is not None:
        fields["times"] = _minutes(hours)
    plans.save(person.pk, before._replace(uuid=uuid4(), **fields), before.uuid)


def _minutes(hours):
    return tuple(round(60 * hour) for hour in hours)
