"""Medicines, and what became of each dose.

The phone logs entries. Those with the same medicine and scheduled time are one dose.
Days are date ordinals in the person's zone.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from accounts.models import Person
from ingest.instants import DAY, MINUTE, from_datetime, local_day, midnight
from ingest.merge.rows import grouped
from ingest.models import MedicationDose, Medicine
from productapi.analysis import schedule
from productapi.queries import details, syncing
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span, now

# What became of a dose. The first three are also statuses of the phone's entries.
TAKEN, SKIPPED, NOT_LOGGED, AS_NEEDED = "taken", "skipped", "notLogged", "asNeeded"
# Of a day on which a dose was due.
NO_ENTRY = "noEntry"
# How far back a medicine's schedule is read, and how long after its last entry it is still current.
SCHEDULE_DAYS, CURRENT_DAYS = 90, 30
# A regular medicine has stopped after this many due days without an entry.
STOPPED_AFTER = 2
# An entry is logged within this time of when its dose was due.
_REACH = 7 * DAY
# The clock is read in these steps, so that an answer can be kept in between.
_CLOCK_STEP = 5 * MINUTE


class Dose(NamedTuple):
    # When it was due, or else taken.
    time_us: int
    status: str
    is_scheduled: bool
    logged_us: int
    # The ids of its first entry, and of the entry that gave it its status.
    sample_id: int
    deciding_id: int
    # It was logged, and that was taken back.
    is_undone: bool
    quantity: float | None
    unit: str | None

    @property
    def is_taken(self) -> bool:
        return self.status in (TAKEN, AS_NEEDED)


class Break(NamedTuple):
    """No dose was due between these two days."""

    after: int
    # None while it lasts.
    resumed: int | None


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
    # The days on which somebody said that it ended, in order.
    ends: list[int]
    is_joined: bool = False
    # Another medicine of its name has later doses, as after a reinstall.
    is_continued: bool = False
    # It is that other medicine.
    is_continuation: bool = False

    def __str__(self) -> str:
        return (self.name or f"Unnamed medicine {(self.medication_id or '')[:4]}").strip()[:100]

    @cached_property
    def days(self) -> list[int]:
        """The day of each dose."""
        return [local_day(dose.time_us, self.zone) for dose in self.doses]

    @cached_property
    def taken_days(self) -> list[int]:
        return sorted({day for day, dose in zip(self.days, self.doses, strict=True) if dose.is_taken})

    @cached_property
    def scheduled_by_day(self) -> dict[int, list[Dose]]:
        by_day: dict[int, list[Dose]] = {}
        for day, dose in zip(self.days, self.doses, strict=True):
            if dose.is_scheduled:
                by_day.setdefault(day, []).append(dose)
        return by_day

    @cached_property
    def stretches(self) -> list[schedule.Stretch]:
        return schedule.stretches(self._scheduled_days)

    @cached_property
    def breaks(self) -> list[Break]:
        """After each end that somebody gave, and where entries stopped for over a month and came back."""
        breaks = [Break(end, self.first_taken_after(end)) for end in self.ends]
        for earlier, later in pairwise(self.days):
            if later - earlier <= CURRENT_DAYS or any(earlier <= end < later for end in self.ends):
                continue
            missing = bisect_left(self._due_days, later) - bisect_right(self._due_days, earlier)
            if missing >= STOPPED_AFTER:
                breaks.append(Break(earlier, later))
        return sorted(breaks, key=lambda pause: pause.after)

    @cached_property
    def days_without_entry(self) -> list[int]:
        days = set(self._due_days)
        for pause in self.breaks:
            days = {day for day in days if day <= pause.after or (pause.resumed and day >= pause.resumed)}
        return sorted(days)

    @property
    def is_regular(self) -> bool:
        return schedule.is_regular(self._scheduled_days)

    @property
    def ended_on(self) -> int | None:
        """The day on which somebody said that it ended, unless a dose was taken later."""
        if self.ends and self.first_taken_after(self.ends[-1]) is None:
            return self.ends[-1]
        return None

    @property
    def has_stopped(self) -> bool:
        """Whether its entries have ceased, and nobody has said that it ended."""
        if self.ended_on:
            return False
        missing = len(self.days_without_entry) - bisect_right(self.days_without_entry, self.days[-1])
        return missing >= STOPPED_AFTER

    @property
    def is_current(self) -> bool:
        if self.is_continued or self.ended_on:
            return False
        if self.synced_day - self.days[-1] <= CURRENT_DAYS:
            return True
        return self.is_regular and not self.has_stopped

    def last_taken(self, until: int) -> int | None:
        """Returns the last day up to `until` on which a dose was taken."""
        return max((day for day in self.taken_days if day <= until), default=None)

    def schedule_on(self, day: int) -> schedule.Schedule | None:
        for stretch in reversed(self.stretches):
            if stretch.after < day or stretch is self.stretches[0]:
                return stretch.schedule
        return None

    def within(self, span: Span) -> list[Dose]:
        return [dose for dose in self.doses if span.start <= dose.time_us < span.end]

    def days_without_entry_in(self, days: Days) -> int:
        """Counts them. The time after a stop is left out: the medicine may no longer have been due."""
        first, last = days.first.toordinal(), days.last.toordinal()
        if self.has_stopped:
            last = min(last, self.days[-1])
        return sum(first <= day <= last for day in self.days_without_entry)

    @cached_property
    def _scheduled_days(self) -> list[int]:
        # An entry with a wrong year must not make us walk through centuries.
        return sorted(day for day in self.scheduled_by_day if day > self.days[-1] - 10 * 366)

    @cached_property
    def _due_days(self) -> list[int]:
        """The days that lack an entry by the schedule alone."""
        last = self.days[-1]
        if not self.is_continued:
            last = min(self.synced_day, last + SCHEDULE_DAYS)
        entered = set(self.days)
        return [day for day in schedule.days_without_entry(self._scheduled_days, last) if day not in entered]

    def first_taken_after(self, day: int) -> int | None:
        return next((taken for taken in self.taken_days if taken > day), None)


def counted(doses: Iterable[Dose]) -> Counter[str]:
    """Returns how many doses have each status."""
    return Counter(dose.status for dose in doses)


def around(person: Person, days: Days) -> list[Course]:
    """Returns the courses, with enough doses around these days to know schedules, starts and stops."""
    reach = timedelta(SCHEDULE_DAYS)
    wider = Days(max(days.first, date.min + reach) - reach, min(days.last, date.max - reach) + reach)
    return courses(person, wider.span(person.zone))


def courses(person: Person, span: Span) -> list[Course]:
    """Returns each medicine's doses in the span, by name.

    Left out are unlogged doses that are not due yet, and reminders that went on after a course had ended.
    """
    said = []
    for medicine in Medicine.objects.filter(person=person).order_by("key"):
        ends = tuple(date.fromisoformat(end).toordinal() for end in medicine.course_ends)
        said.append(_Said(medicine.key, medicine.name, medicine.joined_to, ends))
    due_until = now() // _CLOCK_STEP * _CLOCK_STEP + _CLOCK_STEP
    return _courses(person, span, tuple(said), _synced_day(person), due_until)


def skipped_entry_ids(person: Person, logged_in: Span) -> set[int]:
    """Returns the ids of the entries by which a dose counts as skipped, around this span."""
    ids: set[int] = set()
    for course in courses(person, Span(logged_in.start - _REACH, logged_in.end + _REACH)):
        ids.update(dose.deciding_id for dose in course.doses if dose.status == SKIPPED)
    return ids


def names(person: Person) -> dict[str, str]:
    """Returns the names that the person has given, by key."""
    by_key = {medicine.key: medicine for medicine in Medicine.objects.filter(person=person)}
    given = {}
    for key, medicine in by_key.items():
        if name := by_key.get(medicine.joined_to, medicine).name:
            given[key] = name
    return given


@lru_cache(1024)
def key_of(medication_id: UUID | str | None, name: str | None) -> str:
    identity = f"id {medication_id}" if medication_id else f"name {name or ''}"
    return blake2b(identity.encode(), digest_size=16).hexdigest()


def _synced_day(person: Person) -> int:
    """Returns the last day that was over when doses could last have arrived."""
    if synced := syncing.last_phone_sync(person) or person.last_sync:
        return local_day(from_datetime(synced), person.zone) - 1
    # The doses came from a takeout. Its phone synced at least until the newest of them.
    entries = details.newest_first(MedicationDose, person, Span()._replace(end=now()))
    if newest := entries.values_list("start_us", flat=True).first():
        return local_day(newest, person.zone) - 1
    return 0


class _Said(NamedTuple):
    """A Medicine row, in a form that can be part of a kept answer's key."""

    key: str
    name: str
    joined_to: str
    ends: tuple[int, ...]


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
    person: Person, span: Span, said: tuple[_Said, ...], synced_day: int, due_until: int
) -> list[Course]:
    given_names = {medicine.key: medicine.name for medicine in said}
    joined = {medicine.key: medicine.joined_to for medicine in said if medicine.joined_to}
    ends_by_key: dict[str, set[int]] = defaultdict(set)
    for medicine in said:
        ends_by_key[medicine.joined_to or medicine.key].update(medicine.ends)

    result = []
    for key, entries in _entries_by_key(person, span, joined).items():
        ends = sorted(ends_by_key[key])
        doses = _doses(entries, span)
        if ends and doses:
            doses = _without_reminders(person, key, joined, doses, ends, span)
        doses = [dose for dose in doses if dose.status != NOT_LOGGED or dose.time_us < due_until]
        if not doses:
            continue
        name = uuid = None
        for entry in entries:
            name = entry.medication or name
            uuid = entry.medication_uuid or uuid
        result.append(
            Course(
                key=key,
                name=given_names.get(key) or name,
                medication_id=str(uuid) if uuid else None,
                doses=doses,
                zone=person.zone,
                synced_day=synced_day,
                ends=ends,
                is_joined=key in joined.values(),
            )
        )
    _mark_continued(result)
    return sorted(result, key=lambda course: (str(course).casefold(), course.key))


def _entries_by_key(person: Person, span: Span, joined: dict[str, str]) -> dict[str, list[_Entry]]:
    """Returns each medicine's entries in and near the span, oldest first."""
    rows = details.newest_first(MedicationDose, person, Span(span.start - _REACH, span.end + _REACH))
    by_key = defaultdict(list)
    for entry in sorted(map(_Entry._make, rows.order_by().values_list(*_Entry._fields))):
        key = key_of(entry.medication_uuid, entry.medication)
        by_key[joined.get(key, key)].append(entry)
    return by_key


def _without_reminders(
    person: Person, key: str, joined: dict[str, str], doses: list[Dose], ends: list[int], span: Span
) -> list[Dose]:
    """Drops the doses between the end of a course and the next one taken. The phone may go on reminding."""
    end_times = [midnight(end + 1, person.zone) for end in ends]
    ends_passed = bisect_right(end_times, span.start)
    is_ended = False
    if ends_passed and not doses[0].is_taken:
        # It may have been taken up again before the span.
        before = Span(end_times[ends_passed - 1], span.start)
        earlier_doses = _doses(_entries_by_key(person, before, joined)[key], before)
        is_ended = not any(dose.is_taken for dose in earlier_doses)

    kept = []
    for dose in doses:
        if bisect_right(end_times, dose.time_us) > ends_passed:
            ends_passed = bisect_right(end_times, dose.time_us)
            is_ended = True
        if dose.is_taken:
            is_ended = False
        if not is_ended:
            kept.append(dose)
    return kept


def _mark_continued(all_courses: list[Course]) -> None:
    """Marks the courses that follow each other under one name."""
    named = [course for course in all_courses if course.name]
    for namesakes in grouped(named, lambda course: course.name).values():
        newest_start = max(course.doses[0].time_us for course in namesakes)
        for course in namesakes:
            began_earlier = course.doses[0].time_us < newest_start
            course.is_continued = began_earlier and course.doses[-1].time_us - DAY < newest_start
        if any(course.is_continued for course in namesakes):
            for course in namesakes:
                course.is_continuation = not course.is_continued


def _doses(entries: list[_Entry], span: Span) -> list[Dose]:
    """Returns the doses in the span that one medicine's entries stand for, oldest first."""
    doses = []
    by_scheduled_time = defaultdict(list)
    for entry in entries:
        if entry.scheduled_us is not None:
            by_scheduled_time[entry.scheduled_us].append(entry)
        # Without a scheduled time, a snooze cannot be told from the dose that followed it.
        elif entry.status != "snoozed":
            doses.append(_dose([entry]))
    doses += map(_dose, by_scheduled_time.values())
    in_span = [dose for dose in doses if span.start <= dose.time_us < span.end]
    return sorted(in_span, key=lambda dose: (dose.time_us, dose.sample_id))


def _dose(entries: list[_Entry]) -> Dose:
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
