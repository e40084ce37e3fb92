"""Loads a person's medicines, each as a Course. Days are date ordinals in the person's zone."""

from bisect import bisect_right
from collections import defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from accounts.models import Person
from ingest.care import entries, pillbox, plans
from ingest.care.entries import NOT_LOGGED, REACH, SKIPPED, Dose, Entry
from ingest.care.plans import Versions
from ingest.instants import DAY, MINUTE, from_datetime, local_day, midnight
from ingest.merge.rows import grouped
from ingest.models import MedicationDose, Medicine
from productapi.queries import details, syncing
from productapi.queries.course import SCHEDULE_DAYS, Course, planned_last_day
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span, now

# The clock is read in these steps, so that an answer can be kept in between.
_CLOCK_STEP = 5 * MINUTE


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
        end = planned_last_day(plan, until, course.zone)
        if end and (end < until or plan is versions[-1]):
            ends.add(end)
    course.ends = sorted(ends)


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
