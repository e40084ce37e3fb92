"""Medicines, and what became of each dose.

The schedule of a medicine from the Health app is read from its entries. A listed medicine has a plan, and
its due doses are in its course even if they have no entry.
Days are date ordinals in the person's zone.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from accounts.models import Person
from ingest.batch import Plan
from ingest.care import entries, pillbox, plans
from ingest.care.entries import AS_NEEDED as AS_NEEDED
from ingest.care.entries import NOT_LOGGED, REACH, SKIPPED, Dose, Entry
from ingest.care.entries import TAKEN as TAKEN
from ingest.care.entries import key_of as key_of
from ingest.care.plans import Versions
from ingest.instants import DAY, LAST_DAY, MINUTE, from_datetime, local_day, midnight
from ingest.merge.rows import grouped
from ingest.models import MedicationDose, Medicine
from productapi.analysis import schedule
from productapi.queries import details, syncing
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span, now

# Of a day on which a dose was due.
NO_ENTRY = "noEntry"
# How far back a medicine's schedule is read, and how long after its last entry it is still current.
SCHEDULE_DAYS, CURRENT_DAYS = 90, 30
# A regular medicine has stopped after this many due days without an entry.
STOPPED_AFTER = 2
# The clock is read in these steps, so that an answer can be kept in between.
_CLOCK_STEP = 5 * MINUTE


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
    # The last day that was over when the phone last synced. For a listed medicine it is yesterday.
    synced_day: int
    # The days on which somebody said that it ended, in order.
    ends: list[int]
    is_joined: bool = False
    # Another medicine of its name has later doses, as after a reinstall.
    is_continued: bool = False
    # It is that other medicine.
    is_continuation: bool = False
    # Its plans, if it is on the medicine list. What they say is then not read from the entries.
    versions: Versions = ()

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
        stretches = schedule.stretches(self._scheduled_days)
        for plan in self.versions:
            planned = _planned_schedule(plan)
            if planned and not (stretches and stretches[-1].schedule == planned):
                began = max(local_day(plan.since_us, self.zone), plan.first_day.toordinal())
                stretches = [stretch for stretch in stretches if stretch.after < began - 1]
                stretches.append(schedule.Stretch(began - 1, planned, is_steady=True))
        return stretches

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
        return any(plan.times for plan in self.versions) or schedule.is_regular(self._scheduled_days)

    @property
    def ended_on(self) -> int | None:
        """The day on which somebody said that it ended, unless a dose was taken later."""
        if self.versions:
            return _last_day(self.versions[-1], self.synced_day + 1, self.zone)
        if self.ends and self.first_taken_after(self.ends[-1]) is None:
            return self.ends[-1]
        return None

    @property
    def has_stopped(self) -> bool:
        """Whether its entries have ceased, and nobody has said that it ended."""
        if self.ended_on or self.versions:
            return False
        missing = len(self.days_without_entry) - bisect_right(self.days_without_entry, self.days[-1])
        return missing >= STOPPED_AFTER

    @property
    def is_current(self) -> bool:
        if self.is_continued or self.ended_on:
            return False
        if self.versions or self.synced_day - self.days[-1] <= CURRENT_DAYS:
            return True
        return self.is_regular and not self.has_stopped

    def last_taken(self, until: int) -> int | None:
        """Returns the last day up to `until` on which a dose was taken."""
        return max((day for day in self.taken_days if day <= until), default=None)

    def schedule_on(self, day: int) -> schedule.Schedule | None:
        if self.versions and not plans.plan_at(self.versions, midnight(day + 1, self.zone) - 1).times:
            return None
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
        """The days from which the schedule is read."""
        # An entry with a wrong year must not make us walk through centuries.
        first = self.days[-1] - 10 * 366
        return sorted(day for day in self.scheduled_by_day if first < day < self._listed_on)

    @property
    def _listed_on(self) -> int:
        if self.versions:
            return local_day(self.versions[0].since_us, self.zone)
        return LAST_DAY + 1

    @cached_property
    def _due_days(self) -> list[int]:
        """The days that lack an entry by the schedule alone."""
        last = self.days[-1]
        if not self.is_continued:
            last = min(self.synced_day, last + SCHEDULE_DAYS)
        last = min(last, self._listed_on - 1)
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
    listed = tuple(plans.listed(person.pk).items())
    if listed:
        # A dose on the list is due at its very minute, and not a step earlier.
        due_until = _next_due(person, listed, due_until)
    return _courses(person, span, tuple(said), listed, _synced_day(person), due_until)


def skipped_entry_ids(person: Person, logged_in: Span) -> set[int]:
    """Returns the ids of the entries by which a dose counts as skipped, around this span."""
    ids: set[int] = set()
    for course in courses(person, Span(logged_in.start - REACH, logged_in.end + REACH)):
        ids.update(dose.deciding_id for dose in course.doses if dose.status == SKIPPED)
    return ids


def names(person: Person) -> dict[str, str]:
    """Returns the names that the person has given, by key."""
    by_key = {medicine.key: medicine for medicine in Medicine.objects.filter(person=person)}
    given = {}
    for key, medicine in by_key.items():
        if name := by_key.get(medicine.joined_to, medicine).name:
            given[key] = name
    listed = plans.listed(person.pk)
    for key, to in pillbox.joined_keys(person.pk, listed).items():
        if to in listed:
            given[key] = listed[to][-1].name
    return given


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


def _next_due(person: Person, listed: tuple[tuple[str, Versions], ...], before: int) -> int:
    """Returns when the next listed dose is due, or `before` if that is earlier."""
    times = [before]
    for _, versions in listed:
        times += [slot.time_us for slot in plans.slots(versions, now() + 1, before, person.zone)]
    return min(times)


@until_changed
def _courses(
    person: Person,
    span: Span,
    said: tuple[_Said, ...],
    listed: tuple[tuple[str, Versions], ...],
    synced_day: int,
    due_until: int,
) -> list[Course]:
    versions_by_key = dict(listed)
    given_names = {medicine.key: medicine.name for medicine in said}
    joined = {}
    ends_by_key: dict[str, set[int]] = defaultdict(set)
    for medicine in said:
        if medicine.joined_to and medicine.key not in versions_by_key:
            joined[medicine.key] = medicine.joined_to
        ends_by_key[joined.get(medicine.key, medicine.key)].update(medicine.ends)

    result = []
    entries_by_key = entries.near(person.pk, span.start, span.end, joined)
    for key in entries_by_key.keys() | versions_by_key.keys():
        of_medicine, versions = entries_by_key[key], versions_by_key.get(key, ())
        ends = sorted(ends_by_key[key])
        planned = []
        if versions:
            # A dose may be logged before it is due.
            until = min(span.end, due_until + 2 * DAY)
            box = pillbox.fill(versions, of_medicine, span.start, until, person.zone)
            doses, planned = box.others, [dose for _, dose in box.due]
        else:
            doses = _doses(of_medicine, span)
        if ends and doses:
            doses = _without_reminders(person, key, joined, doses, ends, span)
        doses = entries.in_order(doses + planned)
        doses = [dose for dose in doses if dose.status != NOT_LOGGED or dose.time_us < due_until]
        if not doses:
            continue
        name = uuid = None
        for entry in of_medicine:
            name = entry.medication or name
            uuid = entry.medication_uuid or uuid
        course = Course(
            key=key,
            name=given_names.get(key) or name,
            medication_id=str(uuid) if uuid else None,
            doses=doses,
            zone=person.zone,
            synced_day=synced_day,
            ends=ends,
            is_joined=key in joined.values(),
        )
        if versions:
            _use_plans(course, versions, today=local_day(due_until - 1, person.zone))
        result.append(course)
    _mark_continued(result)
    return sorted(result, key=lambda course: (str(course).casefold(), course.key))


def _use_plans(course: Course, versions: Versions, today: int) -> None:
    """Gives a listed medicine's course what its plans say. It waits for no phone."""
    course.versions = versions
    course.name = versions[-1].name
    course.medication_id = str(versions[-1].medicine)
    course.synced_day = today - 1
    listed_on = local_day(versions[0].since_us, course.zone)
    ends = {end for end in course.ends if end < listed_on}
    # A plan whose last day was put off before it came has not ended.
    replaced_on = [local_day(plan.since_us, course.zone) for plan in versions[1:]]
    for plan, until in zip(versions, [*replaced_on, today], strict=True):
        end = _last_day(plan, until, course.zone)
        if end and (end < until or plan is versions[-1]):
            ends.add(end)
    course.ends = sorted(ends)


def _last_day(plan: Plan, today: int, zone: str) -> int | None:
    """Returns the day on which a plan ended, if it has by this day."""
    if plan.last_day and plan.last_day.toordinal() < today and not plan.is_stopped:
        return plan.last_day.toordinal()
    if plan.is_stopped:
        return local_day(plan.since_us, zone)
    return None


def _planned_schedule(plan: Plan) -> schedule.Schedule | None:
    if not plan.times:
        return None
    if plan.weekdays:
        return schedule.Schedule(1, frozenset(weekday - 1 for weekday in plan.weekdays))
    return schedule.Schedule(plan.every_days)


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
        earlier_doses = _doses(entries.near(person.pk, *before, joined)[key], before)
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
            has_given_way = began_earlier and course.doses[-1].time_us - DAY < newest_start
            # The list says whether a listed medicine goes on.
            course.is_continued = has_given_way and not course.versions
        if any(course.is_continued for course in namesakes):
            for course in namesakes:
                course.is_continuation = not course.is_continued


def _doses(of_medicine: list[Entry], span: Span) -> list[Dose]:
    return [dose for dose in entries.doses_of(of_medicine) if span.start <= dose.time_us < span.end]
