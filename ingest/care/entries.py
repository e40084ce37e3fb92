"""Reads the entries about doses, and says which doses they stand for.

Entries with the same medicine and scheduled time are one dose.
"""

from collections import defaultdict
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple
from uuid import UUID

from ingest.instants import DAY
from ingest.models import MedicationDose
from ingest.verdicts import LAST_SHOWN

# What became of a dose. The first three are also statuses of entries.
TAKEN, SKIPPED, NOT_LOGGED, AS_NEEDED = "taken", "skipped", "notLogged", "asNeeded"
# An entry is logged within this time of when its dose was due.
REACH = 7 * DAY


class Entry(NamedTuple):
    start_us: int
    pk: int
    scheduled_us: int | None
    status: str | None
    medication_uuid: UUID | None
    medication: str | None
    dose_quantity: float | None
    dose_unit: str | None
    # The zone whose clock gave the scheduled time.
    zone: str | None


class Dose(NamedTuple):
    # When it was due, or else taken.
    time_us: int
    status: str
    is_scheduled: bool
    logged_us: int
    # The ids of its first entry, and of the entry that gave it its status. Both are 0 if it has no entry.
    sample_id: int
    deciding_id: int
    # It was logged, and that was taken back.
    is_undone: bool
    quantity: float | None
    unit: str | None

    @property
    def is_taken(self) -> bool:
        return self.status in (TAKEN, AS_NEEDED)


@lru_cache(1024)
def key_of(medication_id: UUID | str | None, name: str | None) -> str:
    identity = f"id {medication_id}" if medication_id else f"name {name or ''}"
    return blake2b(identity.encode(), digest_size=16).hexdigest()


def near(person_id: int, start_us: int, end_us: int, joined: dict[str, str]) -> dict[str, list[Entry]]:
    """Returns each medicine's entries in and near this time, oldest first. `joined` maps keys to keys."""
    rows = MedicationDose.objects.filter(
        person=person_id,
        start_us__gte=start_us - REACH,
        start_us__lt=end_us + REACH,
        sample__verdict__lte=LAST_SHOWN,
    )
    columns = [*Entry._fields[:-1], "scheduled_context__time_zone"]
    by_key = defaultdict(list)
    for entry in sorted(map(Entry._make, rows.order_by().values_list(*columns))):
        key = key_of(entry.medication_uuid, entry.medication)
        by_key[joined.get(key, key)].append(entry)
    return by_key


def doses_of(entries: list[Entry]) -> list[Dose]:
    """Returns the doses that one medicine's entries stand for, oldest first."""
    doses = []
    by_scheduled_time = defaultdict(list)
    for entry in entries:
        if entry.scheduled_us is not None:
            by_scheduled_time[entry.scheduled_us].append(entry)
        # Without a scheduled time, a snooze cannot be told from the dose that followed it.
        elif entry.status != "snoozed":
            doses.append(_dose([entry]))
    doses += map(_dose, by_scheduled_time.values())
    return in_order(doses)


def in_order(doses: list[Dose]) -> list[Dose]:
    return sorted(doses, key=lambda dose: (dose.time_us, dose.sample_id))


def _dose(entries: list[Entry]) -> Dose:
    """Returns the dose that these entries are about. The last act counts: taking, skipping, or undoing."""
    deciding = entries[-1]
    status = NOT_LOGGED
    is_undone = False
    for entry in entries:
        if entry.status in (TAKEN, SKIPPED):
            deciding, status, is_undone = entry, entry.status, False
        elif entry.status == NOT_LOGGED and status != NOT_LOGGED:
            deciding, status, is_undone = entry, NOT_LOGGED, True

    time_us = deciding.scheduled_us
    if time_us is None:
        time_us = deciding.start_us
        if status == TAKEN:
            status = AS_NEEDED
    return Dose(
        time_us=time_us,
        status=status,
        is_scheduled=deciding.scheduled_us is not None,
        logged_us=deciding.start_us,
        sample_id=min(entry.pk for entry in entries),
        deciding_id=deciding.pk,
        is_undone=is_undone,
        quantity=deciding.dose_quantity,
        unit=deciding.dose_unit,
    )
