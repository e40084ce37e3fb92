"""The medicine list: each medicine's versions, and the times at which they make a dose due."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

from django.utils import timezone

from ingest import catalog
from ingest.batch import Plan
from ingest.care.entries import key_of
from ingest.instants import from_datetime, local_day
from ingest.models import MedicinePlan
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing

Form = MedicinePlan.Form
# One medicine's plans, oldest first. Each holds until the next begins.
Versions = tuple[Plan, ...]
# Of these, the strength is what one piece holds.
_PIECES = (Form.TABLET, Form.CAPSULE, Form.SACHET)
# "1,000 mg" and "1.000 mg" mean different things in different countries, so they do not match.
_MASS = re.compile(r"(\d{1,6}(?:[.,]\d{1,2})?|0[.,]\d{1,6}) ?(mg|mcg|g)")


class Slot(NamedTuple):
    """A dose that a plan makes due."""

    time_us: int
    plan: Plan


class ChangedMeanwhile(Exception):
    """The medicine has a newer version than the one that the change was based on."""


def listed(person_id: int) -> dict[str, Versions]:
    """Returns the versions of each listed medicine, ended ones included, by the medicine's key."""
    by_key = defaultdict(list)
    for plan in stored(person_id):
        by_key[key_of(plan.medicine, None)].append(plan)
    return {key: tuple(versions) for key, versions in by_key.items()}


def stored(person_id: int) -> list[Plan]:
    """Returns all versions of all medicines, oldest first."""
    rows = MedicinePlan.objects.filter(person=person_id).order_by("since_us", "uuid")
    plans = []
    for row in rows.values(*Plan._fields):
        plans.append(Plan(**{**row, "times": tuple(row["times"]), "weekdays": tuple(row["weekdays"])}))
    return plans


def save(person_id: int, plan: Plan, based_on: UUID | None = None, login_id: int | None = None) -> None:
    """Stores a new medicine, or the version that follows `based_on`. It holds from now, whatever it says."""
    with writing(person_id) as write:
        versions = listed(person_id).get(key_of(plan.medicine, None), ())
        # A form that is sent twice has the same UUID.
        if plan_ids(write, [plan]):
            return
        since_us = from_datetime(timezone.now())
        if versions:
            if versions[-1].uuid != based_on:
                raise ChangedMeanwhile
            since_us = max(since_us, versions[-1].since_us + 1)
        add_plans(write, [plan._replace(since_us=since_us)], login_id)
        takeout_holds.release(person_id, Table.PLAN, plan_ids(write, versions).values())


def slots(versions: Versions, start_us: int, end_us: int, zone: str) -> list[Slot]:
    """Returns the doses that are due from `start_us` up to `end_us`, in order."""
    first = local_day(max(start_us, versions[0].since_us), zone)
    due = []
    for day in range(first, local_day(end_us, zone) + 1):
        of_day: list[Slot] = []
        for plan in versions:
            of_day = _after_change(of_day, plan, date.fromordinal(day), zone)
        due += [slot for slot in of_day if start_us <= slot.time_us < end_us]
    return due


def clock_instant(day: date, minute: int, zone: str) -> int:
    """Returns when the clock shows this time: the first time if it does so twice.

    A time that the clock skips comes an hour later, so 02:30 is due at 03:30.
    """
    return from_datetime(datetime.combine(day, time(*divmod(minute, 60)), ZoneInfo(zone)))


def plan_at(versions: Versions, instant: int) -> Plan:
    """Returns the version that held at this instant, or the first one if that is earlier than all."""
    for plan in reversed(versions):
        if plan.since_us <= instant:
            return plan
    return versions[0]


def has_ended(plan: Plan, today: date) -> bool:
    return plan.is_stopped or (plan.last_day is not None and plan.last_day < today)


def is_in_use(plan: Plan, today: date) -> bool:
    return plan.first_day <= today and not has_ended(plan, today)


def quantity(plan: Plan) -> tuple[float, str]:
    """Returns one dose as a number and a unit. Two tablets of 5 mg are 10 mg."""
    mass = _MASS.fullmatch(plan.strength)
    if mass and plan.form in _PIECES:
        return round(float(mass[1].replace(",", ".")) * plan.amount, 6), mass[2]
    if plan.form == Form.MILLILITRE:
        return plan.amount, "mL"
    return plan.amount, "count"


def plan_ids(write: Write, plans: Sequence[Plan]) -> dict[UUID, int]:
    rows = MedicinePlan.objects.filter(person=write.person, uuid__in=[plan.uuid for plan in plans])
    return dict(rows.values_list("uuid", "pk"))


def add_plans(write: Write, plans: Sequence[Plan], login_id: int | None = None) -> None:
    rows = [MedicinePlan(person=write.person, login_id=login_id, **plan._asdict()) for plan in plans]
    MedicinePlan.objects.bulk_create(rows, ignore_conflicts=True)
    if plans:
        _note_change(write)


def remove_plans(write: Write, ids: Sequence[int]) -> None:
    MedicinePlan.objects.filter(person=write.person, pk__in=ids).delete()
    _note_change(write)


def _note_change(write: Write) -> None:
    """The list decides which doses there are, so answers that were kept about them are out of date."""
    write.changes.add_date(write.types[catalog.DOSES].pk, timezone.now().toordinal())


def _after_change(before: list[Slot], plan: Plan, day: date, zone: str) -> list[Slot]:
    """Returns a day's doses once this version has begun. Those that were due earlier stay."""
    whole_day = []
    if _is_due_on(plan, day):
        instants = {clock_instant(day, minute, zone) for minute in plan.times}
        whole_day = [Slot(instant, plan) for instant in sorted(instants)]
    past = [slot for slot in before if slot.time_us < plan.since_us]
    coming = [slot for slot in whole_day if slot.time_us >= plan.since_us]
    # A dose that was due at 08:00, and is moved to 09:00 at 08:30, is not due a second time.
    more_than_before = len(past) + len(coming) - max(len(before), len(whole_day))
    return past + coming[max(more_than_before, 0) :]


def _is_due_on(plan: Plan, day: date) -> bool:
    if not is_in_use(plan, day):
        return False
    if plan.weekdays:
        return day.isoweekday() in plan.weekdays
    return (day - plan.first_day).days % plan.every_days == 0
