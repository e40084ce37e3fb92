"""Logs the doses of listed medicines, and takes them back.

Each function decides under the person's write lock, so a second tap, tab or carer makes no second dose.
It returns what really happened. The caller checks that the login may care for the person.
"""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple
from uuid import uuid4

from django.utils import timezone

from ingest import catalog, feeds
from ingest.batch import Context, NewDoseAuthor, Plan, SentSample, Traits
from ingest.care import entries, pillbox, plans
from ingest.care.entries import NOT_LOGGED, SKIPPED, TAKEN, Dose
from ingest.care.pillbox import Logged
from ingest.care.plans import Versions
from ingest.feeds import Form
from ingest.feeds.uuids import uuid_for
from ingest.instants import DAY, HOUR, from_datetime, local_date, to_datetime
from ingest.models import DoseAuthor, Kind, MedicationDose
from ingest.store import samples
from ingest.store.deliveries import put_by_hand
from ingest.store.write import Write
from ingest.store.writing import writing

# How far back the last dose of an as-needed medicine is looked for.
LAST_TAKEN_WITHIN = 366 * DAY
# A dose can be logged this long before it is due: on its own day, which may have 25 hours.
_EARLIEST = 25 * HOUR


class Result(Enum):
    # This call logged it.
    SAVED = "saved"
    # Nothing was stored: it had been logged. `Outcome.logged` says how, by whom and when.
    ALREADY_LOGGED = "alreadyLogged"
    # Nothing was stored: the medicine has a last dose that the page did not show. `Outcome.logged` is that.
    TAKEN_MEANWHILE = "takenMeanwhile"
    # Nothing was stored: the list has no such dose, or it is over a day away or a week old.
    NOT_DUE = "notDue"
    # This call took it back.
    UNDONE = "undone"
    # Nothing was changed: that entry is gone, or it is the Health app's.
    NOTHING_TO_UNDO = "nothingToUndo"


class Outcome(NamedTuple):
    result: Result
    # The medicine's. Empty if it is not known.
    name: str = ""
    logged: Logged | None = None


def log_scheduled(
    person_id: int, doses: Sequence[tuple[str, int]], status: str, author: str, login_id: int | None
) -> list[Outcome]:
    """Logs doses as TAKEN or SKIPPED in one transaction, and returns an outcome for each, in their order.

    Each is the `key` and `due_us` of a dose from `queries.pillbox.due`. `author` is the login's user name.
    A dose that is logged stays as it is: to change it, undo it first.
    """
    if status not in (TAKEN, SKIPPED):
        raise ValueError("a dose is logged as taken or skipped")
    with writing(person_id) as write:
        listed = plans.listed(person_id)
        return [_log_due(write, listed, key, due_us, status, author, login_id) for key, due_us in doses]


def log_as_needed(
    person_id: int, key: str, tap_id: str, last_entry: str, author: str, login_id: int | None
) -> Outcome:
    """Logs one dose of an as-needed medicine as taken now.

    `tap_id` is any text that was made when the page was drawn, such as `uuid4().hex`. The same one again
    gives ALREADY_LOGGED. `last_entry` is the `last_entry` that `queries.pillbox.as_needed` gave that page.
    If another dose is the last by now, the result is TAKEN_MEANWHILE; a page drawn anew can then log one.
    """
    with writing(person_id) as write:
        now, person = _now(), write.person
        versions = plans.listed(person_id).get(key)
        if not versions:
            return Outcome(Result.NOT_DUE)
        plan = versions[-1]
        if plan.times or not plans.is_in_use(plan, local_date(now, person.zone)):
            return Outcome(Result.NOT_DUE, plan.name)
        uuid = uuid_for(feeds.BY_HAND, Form.SAMPLE, (catalog.DOSES, key, tap_id))
        taken = pillbox.taken(pillbox.boxes(person, {key: versions}, now - LAST_TAKEN_WITHIN, now + DAY)[key])
        if repeated := samples.find(write, [uuid]):
            same = next((dose for dose in taken if dose.deciding_id == repeated[0].id), None)
            return _outcome(write, Result.ALREADY_LOGGED, plan, same)
        if taken:
            last = pillbox.who_logged(person, taken[-1:])[taken[-1]]
            if last.entry != last_entry:
                return Outcome(Result.TAKEN_MEANWHILE, plan.name, last)
        return Outcome(Result.SAVED, plan.name, _add(write, uuid, plan, None, TAKEN, author, login_id))


def undo(person_id: int, entry: str) -> Outcome:
    """Takes back the dose whose `Logged.entry` this is. A scheduled one is then not logged again.

    A dose that somebody has logged anew since has another entry, so a stale page cannot take that back.
    """
    try:
        uuid = bytes.fromhex(entry)
    except ValueError:
        return Outcome(Result.NOTHING_TO_UNDO)
    if len(uuid) != 16:
        return Outcome(Result.NOTHING_TO_UNDO)
    with writing(person_id) as write:
        rows = [row for row in samples.find(write, [uuid]) if row.feed in (feeds.BY_HAND, feeds.READINGS)]
        logged = MedicationDose.objects.filter(pk__in=[row.id for row in rows], status__in=[TAKEN, SKIPPED])
        dose = logged.first()
        if dose is None:
            return Outcome(Result.NOTHING_TO_UNDO)
        versions = plans.listed(person_id).get(entries.key_of(dose.medication_uuid, dose.medication))
        if versions and dose.scheduled_us is not None:
            # A button that was pressed twice has made two entries.
            of_dose = MedicationDose.objects.filter(
                person=person_id, medication_uuid=dose.medication_uuid, scheduled_us=dose.scheduled_us
            )
            _remove(write, [bytes(uuid) for uuid in of_dose.values_list("sample__uuid", flat=True)])
            # As on the phone, an entry says that it was taken back. Its alert can then be raised again.
            plan = plans.plan_at(versions, dose.scheduled_us)
            _add(write, _new_uuid(), plan, dose.scheduled_us, NOT_LOGGED, "", None)
        else:
            _remove(write, [uuid])
        return Outcome(Result.UNDONE, dose.medication or "")


def detail_of(plan: Plan, due_us: int | None, zone: str) -> dict[str, object]:
    """Returns the fields that make an entry one of this medicine, and of this due dose."""
    quantity, unit = plans.quantity(plan)
    detail: dict[str, object] = {
        "medication": plan.name,
        "medication_uuid": plan.medicine,
        "scheduled_us": due_us,
        "dose_quantity": quantity,
        "dose_unit": unit,
    }
    if due_us is not None:
        offset = to_datetime(due_us, zone).utcoffset()
        seconds = int(offset.total_seconds()) if offset else 0
        detail["scheduled_context"] = Context(zone, seconds, "server", "inferred", None)
    return detail


def entry_for(uuid: bytes, plan: Plan, due_us: int | None, status: str, at_us: int, zone: str) -> SentSample:
    """Returns the sample for a dose that is logged in the console."""
    traits = Traits(catalog.DOSES, Kind.MEDICATION_DOSE, source_name=feeds.BY_HAND.label, feed=feeds.BY_HAND)
    return SentSample(
        uuid, at_us, at_us, None, traits, detail=detail_of(plan, due_us, zone) | {"status": status}
    )


def author_ids(write: Write, authors: Sequence[NewDoseAuthor]) -> dict[bytes, int]:
    rows = DoseAuthor.objects.filter(person=write.person, uuid__in=[author.uuid for author in authors])
    return {bytes(uuid): pk for uuid, pk in rows.values_list("uuid", "pk")}


def add_authors(write: Write, authors: Sequence[NewDoseAuthor], login_id: int | None = None) -> None:
    rows = [DoseAuthor(person=write.person, login_id=login_id, **author._asdict()) for author in authors]
    DoseAuthor.objects.bulk_create(rows, ignore_conflicts=True)


def remove_authors(write: Write, ids: Sequence[int]) -> None:
    DoseAuthor.objects.filter(person=write.person, pk__in=ids).delete()


def _log_due(
    write: Write,
    listed: dict[str, Versions],
    key: str,
    due_us: int,
    status: str,
    author: str,
    login_id: int | None,
) -> Outcome:
    if key not in listed:
        return Outcome(Result.NOT_DUE)
    due = []
    if _now() - entries.REACH < due_us < _now() + _EARLIEST:
        due = pillbox.boxes(write.person, {key: listed[key]}, due_us, due_us + 1)[key].due
    if not due:
        return Outcome(Result.NOT_DUE, listed[key][-1].name)
    slot, dose = due[0]
    if dose.status != NOT_LOGGED:
        return _outcome(write, Result.ALREADY_LOGGED, slot.plan, dose)
    if dose.is_undone:
        undone = MedicationDose.objects.filter(pk=dose.deciding_id, medication_uuid=slot.plan.medicine)
        _remove(write, [bytes(uuid) for uuid in undone.values_list("sample__uuid", flat=True)])
    logged = _add(write, _new_uuid(), slot.plan, due_us, status, author, login_id)
    return Outcome(Result.SAVED, slot.plan.name, logged)


def _outcome(write: Write, result: Result, plan: Plan, dose: Dose | None) -> Outcome:
    if dose is None:
        return Outcome(result, plan.name)
    return Outcome(result, plan.name, pillbox.who_logged(write.person, [dose]).get(dose))


def _add(
    write: Write, uuid: bytes, plan: Plan, due_us: int | None, status: str, author: str, login_id: int | None
) -> Logged:
    now = _now()
    put_by_hand(write, [entry_for(uuid, plan, due_us, status, now, write.person.zone)])
    if author:
        add_authors(write, [NewDoseAuthor(uuid, author)], login_id)
    return Logged(status, now, author, login_id, uuid.hex(), can_undo=True)


def _remove(write: Write, uuids: list[bytes]) -> None:
    samples.remove(write, samples.find(write, uuids))
    DoseAuthor.objects.filter(person=write.person, uuid__in=uuids).delete()


def _new_uuid() -> bytes:
    return uuid_for(feeds.BY_HAND, Form.SAMPLE, uuid4().hex)


def _now() -> int:
    return from_datetime(timezone.now())
