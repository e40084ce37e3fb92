"""What became of a listed medicine's doses, from its plan, its own entries and a joined medicine's.

Pages and the writer in `doses.py` both read it here, so they agree on what is logged.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple
from zoneinfo import available_timezones

from accounts.models import Person
from ingest import feeds
from ingest.care import entries, plans
from ingest.care.entries import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN, Dose, Entry
from ingest.care.plans import Slot, Versions
from ingest.instants import DAY, HOUR, MINUTE, local_day, to_datetime
from ingest.models import DoseAuthor, Medicine, Sample

# A joined medicine's dose is a due dose of the list if their times are this close.
SAME_DUE_DOSE = 3 * HOUR
# A dose as needed that is logged in both within this time is one dose.
SAME_EXTRA_DOSE = 30 * MINUTE
# Where two records of one dose disagree, the earlier of these counts.
_STRENGTH = (TAKEN, AS_NEEDED, SKIPPED, NOT_LOGGED)
_zones = cache(available_timezones)


class Logged(NamedTuple):
    """The entry that says a dose was taken or skipped."""

    # TAKEN or SKIPPED.
    status: str
    time_us: int
    # A user name, or else a source such as "Ann's iPhone".
    by: str
    login_id: int | None
    # What `doses.undo` takes.
    entry: str
    # False if it came from the Health app, where alone it can be taken back.
    can_undo: bool


@dataclass
class Box:
    """One listed medicine's doses, oldest first."""

    # Each due dose, with what became of it.
    due: list[tuple[Slot, Dose]]
    # Those taken as needed, and those of a joined medicine that the list does not have.
    others: list[Dose]


def joined_keys(person_id: int, listed: dict[str, Versions]) -> dict[str, str]:
    """Returns the key that each joined medicine counts under. A listed one always keeps its own."""
    rows = Medicine.objects.filter(person=person_id).exclude(joined_to="")
    return {key: to for key, to in rows.values_list("key", "joined_to") if key not in listed}


def boxes(person: Person, listed: dict[str, Versions], start_us: int, end_us: int) -> dict[str, Box]:
    """Returns the doses of these listed medicines from `start_us` up to `end_us`, by key."""
    if not listed:
        return {}
    by_key = entries.near(person.pk, start_us, end_us, joined_keys(person.pk, listed))
    return {
        key: fill(versions, by_key[key], start_us, end_us, person.zone) for key, versions in listed.items()
    }


def fill(versions: Versions, of_medicine: list[Entry], start_us: int, end_us: int, zone: str) -> Box:
    """Gives each due dose its entries. One without any is not logged."""
    # With a margin, so that a dose is paired in the same way whichever time is asked for.
    slots = plans.slots(versions, start_us - 2 * DAY, end_us + 2 * DAY, zone)
    own_entries, joined_entries = [], []
    for entry in of_medicine:
        if entry.medication_uuid == versions[0].medicine:
            own_entries.append(_by_the_clock(entry, zone))
        else:
            joined_entries.append(entry)
    own, joined = entries.doses_of(own_entries), entries.doses_of(joined_entries)

    times = [slot.time_us for slot in slots]
    own_at = _own_by_time(times, own, zone)
    joined_at = _pair(times, joined, SAME_DUE_DOSE)
    due = []
    for slot in slots:
        if start_us <= slot.time_us < end_us:
            due.append((slot, _due_dose(slot, own_at.get(slot.time_us), joined_at.get(slot.time_us))))

    paired = {*own_at.values(), *joined_at.values()}
    others = [dose for dose in own if dose not in paired and dose.status != NOT_LOGGED]
    unpaired = [dose for dose in joined if dose not in paired]
    taken_here = sorted(dose.logged_us for dose in others if dose.is_taken)
    twice = set(_pair(taken_here, [dose for dose in unpaired if dose.is_taken], SAME_EXTRA_DOSE).values())
    for dose in unpaired:
        # Once a medicine is listed, the list alone says what is due.
        is_reminder = dose.status == NOT_LOGGED and dose.time_us >= versions[0].since_us
        if dose not in twice and not is_reminder:
            others.append(dose)
    return Box(due, entries.in_order([dose for dose in others if start_us <= dose.time_us < end_us]))


def taken(box: Box) -> list[Dose]:
    """Returns the doses that were taken, in the order in which they were."""
    doses = [dose for _, dose in box.due] + box.others
    return sorted(
        (dose for dose in doses if dose.is_taken), key=lambda dose: (dose.logged_us, dose.sample_id)
    )


def who_logged(person: Person, doses: list[Dose]) -> dict[Dose, Logged]:
    """Returns who logged each of these doses, and when. Those that are not logged are left out."""
    by_id = {dose.deciding_id: dose for dose in doses if dose.status != NOT_LOGGED}
    samples = list(Sample.objects.filter(pk__in=by_id).select_related("source"))
    rows = DoseAuthor.objects.filter(person=person, uuid__in=[bytes(sample.uuid) for sample in samples])
    authors = {bytes(row.uuid): row for row in rows}
    logged = {}
    for sample in samples:
        dose, uuid = by_id[sample.pk], bytes(sample.uuid)
        author = authors.get(uuid) or DoseAuthor()
        logged[dose] = Logged(
            status=TAKEN if dose.is_taken else SKIPPED,
            time_us=dose.logged_us,
            by=author.author or sample.source.name or "",
            login_id=author.login_id,
            entry=uuid.hex(),
            can_undo=sample.feed in (feeds.BY_HAND.number, feeds.READINGS.number),
        )
    return logged


def _by_the_clock(entry: Entry, zone: str) -> Entry:
    """After a move to another zone, an entry for 08:00 still belongs to that day's 08:00."""
    if entry.scheduled_us is None or not entry.zone or entry.zone == zone or entry.zone not in _zones():
        return entry
    clock = to_datetime(entry.scheduled_us, entry.zone)
    return entry._replace(
        scheduled_us=plans.clock_instant(clock.date(), 60 * clock.hour + clock.minute, zone)
    )


def _own_by_time(times: list[int], own: list[Dose], zone: str) -> dict[int, Dose]:
    """Pairs due times with the doses that were logged for them."""
    scheduled = {dose.time_us: dose for dose in own if dose.is_scheduled}
    by_time = {time_us: scheduled.pop(time_us) for time_us in times if time_us in scheduled}
    # These were logged early, and then the plan moved them to another time of their day.
    for dose in scheduled.values():
        if dose.status == NOT_LOGGED:
            continue
        day = local_day(dose.time_us, zone)
        near = [time_us for time_us in times if dose.logged_us <= time_us < dose.time_us + DAY]
        free = [time_us for time_us in near if time_us not in by_time and local_day(time_us, zone) == day]
        if free:
            _, nearest = min((abs(time_us - dose.time_us), time_us) for time_us in free)
            by_time[nearest] = dose
    return by_time


def _pair(times: list[int], doses: list[Dose], reach: int) -> dict[int, Dose]:
    """Pairs ordered times with doses within `reach` of them, one to one. The closest go first."""
    candidates = []
    for dose in doses:
        first, last = bisect_left(times, dose.time_us - reach), bisect_right(times, dose.time_us + reach)
        for time_us in times[first:last]:
            # A reminder that nobody answered must not keep a logged dose from its place.
            candidates.append((dose.status == NOT_LOGGED, abs(time_us - dose.time_us), time_us, dose))
    by_time: dict[int, Dose] = {}
    used = set()
    for *_, time_us, dose in sorted(candidates):
        if time_us not in by_time and dose not in used:
            by_time[time_us] = dose
            used.add(dose)
    return by_time


def _due_dose(slot: Slot, own: Dose | None, joined: Dose | None) -> Dose:
    quantity, unit = plans.quantity(slot.plan)
    records = [dose for dose in (own, joined) if dose]
    if not records:
        return Dose(slot.time_us, NOT_LOGGED, True, slot.time_us, 0, 0, False, quantity, unit)
    dose = min(records, key=lambda dose: _STRENGTH.index(dose.status))
    if dose is own and dose.status == NOT_LOGGED:
        # An undo leaves only the entry that says so.
        dose = dose._replace(is_undone=True)
    elif dose is own and dose.quantity is not None:
        return dose._replace(time_us=slot.time_us)
    status = TAKEN if dose.is_taken else dose.status
    return dose._replace(time_us=slot.time_us, status=status, is_scheduled=True, quantity=quantity, unit=unit)
