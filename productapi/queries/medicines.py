"""Medicines, and what became of each dose.

The phone logs entries. Those with the same medicine and scheduled time are one dose.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import groupby
from typing import Annotated, NamedTuple
from uuid import UUID

from msgspec import Meta, field

from accounts.models import Person
from ingest.instants import DAY, MINUTE, from_datetime, local_day, to_ms
from ingest.merge.rows import grouped
from ingest.models import MedicationDose, Medicine
from productapi.analysis import schedule
from productapi.queries import details, syncing
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span, now
from productapi.queries.shapes import Ms, Shape, Uuid

TAKEN, SKIPPED, NOT_LOGGED, AS_NEEDED = "taken", "skipped", "not logged", "as needed"
# How far back a medicine's schedule is read, and how long after its last dose it is still current.
SCHEDULE_DAYS, CURRENT_DAYS = 90, 30
# A regular medicine has stopped after this many due days without an entry.
STOPPED_AFTER = 2
# An entry is logged within this time of when its dose was due.
_REACH = 7 * DAY
# The clock is read in these steps, so that an answer can be kept in between.
_CLOCK_STEP = 5 * MINUTE


class Adherence(Shape, kw_only=True):
    medication: str | None
    medication_id: Uuid | None = field(name="medicationID")
    taken: Annotated[int, Meta(description="Scheduled doses. Those taken as needed are counted apart.")]
    skipped: int
    not_logged: Annotated[
        int, Meta(description="Scheduled doses that nobody logged. They may have been taken.")
    ]
    as_needed: int
    last_taken: Annotated[Ms | None, Meta(description="Within the range.")]


class Dose(NamedTuple):
    # When it was due, or else taken.
    time_us: int
    status: str
    is_scheduled: bool
    logged_us: int
    # The id of its first entry.
    sample_id: int
    quantity: float | None
    unit: str | None


@dataclass
class Course:
    """One medicine's doses within a span, oldest first."""

    key: str
    name: str | None
    medication_id: str | None
    doses: list[Dose]
    zone: str
    # The last day that was over when the phone last synced.
    synced_day: int
    is_joined: bool = False
    # Another medicine of its name has later doses, as after a reinstall.
    is_continued: bool = False

    def __str__(self) -> str:
        return (self.name or f"Unnamed medicine {(self.medication_id or '')[:4]}").strip()[:100]

    @cached_property
    def days(self) -> list[int]:
        return [local_day(dose.time_us, self.zone) for dose in self.doses]

    @cached_property
    def scheduled_days(self) -> list[int]:
        return sorted({day for day, dose in zip(self.days, self.doses, strict=True) if dose.is_scheduled})

    @cached_property
    def days_without_entry(self) -> list[int]:
        last = self.days[-1] if self.is_continued else min(self.synced_day, self.days[-1] + SCHEDULE_DAYS)
        recent = [day for day in self.scheduled_days if day > self.days[-1] - 10 * 366]
        entered = set(self.days)
        return [day for day in schedule.days_without_entry(recent, last) if day not in entered]

    @property
    def is_regular(self) -> bool:
        return schedule.is_regular(self.scheduled_days)

    @property
    def has_stopped(self) -> bool:
        return sum(day > self.days[-1] for day in self.days_without_entry) >= STOPPED_AFTER

    @property
    def is_current(self) -> bool:
        is_old = self.synced_day - self.days[-1] > CURRENT_DAYS
        return not self.is_continued and not (is_old and (self.has_stopped or not self.is_regular))

    def within(self, span: Span) -> list[Dose]:
        return [dose for dose in self.doses if span.start <= dose.time_us < span.end]

    def days_without_entry_in(self, days: Days) -> int:
        return sum(days.first.toordinal() <= day <= days.last.toordinal() for day in self.days_without_entry)


def counted(doses: Iterable[Dose]) -> Counter[str]:
    return Counter(dose.status for dose in doses)


def daily_amounts(course: Course, last: date) -> list[tuple[date, tuple[Dose, ...]]]:
    """Each day from which the scheduled doses were others, with those doses. One odd day is no change."""
    pairs = (pair for pair in zip(course.days, course.doses, strict=True) if pair[1].is_scheduled)
    by_day = [
        (day, tuple(dose for _, dose in own)) for day, own in grouped(pairs, lambda pair: pair[0]).items()
    ]
    whole_days = [pair for pair in by_day if pair[0] <= min(last.toordinal(), course.synced_day)]
    found: list[tuple[date, tuple[Dose, ...]]] = []
    current = None
    for amounts, run in groupby(whole_days, lambda pair: [(dose.quantity, dose.unit) for dose in pair[1]]):
        (day, doses), *later = run
        # An entry that nobody logged may have no amount.
        is_known = all(
            quantity is not None or dose.status == TAKEN
            for dose, (quantity, _) in zip(doses, amounts, strict=True)
        )
        if later and is_known and amounts != current:
            found.append((date.fromordinal(day), doses))
            current = amounts
    return found


def adherence(person: Person, span: Span) -> list[Adherence]:
    return [
        Adherence(
            medication=course.name,
            medication_id=course.medication_id,
            taken=counts[TAKEN],
            skipped=counts[SKIPPED],
            not_logged=counts[NOT_LOGGED],
            as_needed=counts[AS_NEEDED],
            last_taken=to_ms(max(taken, default=None)),
        )
        for course in courses(person, span)
        for counts in [counted(course.doses)]
        for taken in [[dose.logged_us for dose in course.doses if dose.status in (TAKEN, AS_NEEDED)]]
    ]


def around(person: Person, days: Days) -> list[Course]:
    """With enough doses on both sides to know each medicine's schedule, and whether it began or stopped."""
    reach = timedelta(SCHEDULE_DAYS)
    wider = Days(max(days.first, date.min + reach) - reach, min(days.last, date.max - reach) + reach)
    return courses(person, wider.span(person.zone))


def courses(person: Person, span: Span) -> list[Course]:
    """By name. A dose that is not due yet is left out, unless it was logged."""
    said = tuple(
        Medicine.objects.filter(person=person).order_by("key").values_list("key", "name", "joined_to")
    )
    # A person with no phone has their doses from a takeout.
    synced = syncing.last_phone_sync(person) or person.last_sync
    synced_day = local_day(from_datetime(synced), person.zone) - 1 if synced else 0
    return _courses(person, span, said, synced_day, now() // _CLOCK_STEP * _CLOCK_STEP + _CLOCK_STEP)


def names(person: Person) -> dict[str, str]:
    """By key, the names that the person has given."""
    own = {one.key: one for one in Medicine.objects.filter(person=person)}
    return {key: name for key, one in own.items() if (name := own.get(one.joined_to, one).name)}


@lru_cache(1024)
def key_of(medication_id: UUID | str | None, name: str | None) -> str:
    identity = f"id {medication_id}" if medication_id else f"name {name or ''}"
    return blake2b(identity.encode(), digest_size=16).hexdigest()


class _Entry(NamedTuple):
    start_us: int
    pk: int
    scheduled_us: int | None
    status: str | None
    medication_uuid: UUID | None
    medication: str | None
    dose_quantity: float | None
    dose_unit: str | None


@until_changed
def _courses(
    person: Person, span: Span, said: tuple[tuple[str, str, str], ...], synced_day: int, due_until: int
) -> list[Course]:
    rows = details.newest_first(MedicationDose, person, Span(span.start - _REACH, span.end + _REACH))
    entries = sorted(map(_Entry._make, rows.order_by().values_list(*_Entry._fields)), key=lambda one: one[:2])
    given, joined = {key: name for key, name, _ in said}, {key: to for key, _, to in said if to}
    by_key = grouped(entries, lambda one: joined.get(key := key_of(one.medication_uuid, one.medication), key))
    found = []
    for key, own in by_key.items():
        doses = [
            dose
            for dose in _doses(own)
            if span.start <= dose.time_us < span.end
            and (dose.status != NOT_LOGGED or dose.time_us < due_until)
        ]
        name = given.get(key) or next((one.medication for one in reversed(own) if one.medication), None)
        uuid = next((str(one.medication_uuid) for one in reversed(own) if one.medication_uuid), None)
        if doses:
            found.append(Course(key, name, uuid, doses, person.zone, synced_day, key in joined.values()))
    for alike in grouped((course for course in found if course.name), lambda course: course.name).values():
        newest_start = max(course.doses[0].time_us for course in alike)
        for course in alike:
            course.is_continued = course.doses[0].time_us < newest_start > course.doses[-1].time_us - DAY
    return sorted(found, key=lambda course: (str(course).casefold(), course.key))


def _doses(entries: list[_Entry]) -> list[Dose]:
    doses = []
    for own in grouped(
        entries, lambda one: one.pk if one.scheduled_us is None else (one.scheduled_us,)
    ).values():
        logged = [one for one in own if one.status in (TAKEN, SKIPPED)]
        last = (logged or own)[-1]
        status, is_scheduled = (
            last.status if logged and last.status else NOT_LOGGED,
            last.scheduled_us is not None,
        )
        # Without a scheduled time, a snooze cannot be told from the dose that followed it.
        if is_scheduled or last.status != "snoozed":
            doses.append(
                Dose(
                    last.start_us if last.scheduled_us is None else last.scheduled_us,
                    AS_NEEDED if status == TAKEN and not is_scheduled else status,
                    is_scheduled,
                    last.start_us,
                    min(one.pk for one in own),
                    last.dose_quantity,
                    last.dose_unit,
                )
            )
    return sorted(doses, key=lambda dose: (dose.time_us, dose.sample_id))
