"""What happened in a medicine's course: its start, its end, and the changes in between."""

import datetime
from datetime import date, timedelta
from itertools import groupby, pairwise
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from accounts.models import Person
from ingest.care.entries import Dose
from productapi.analysis import schedule
from productapi.queries import medicines
from productapi.queries.course import CURRENT_DAYS, STOPPED_AFTER, Course
from productapi.queries.ranges import Days
from productapi.queries.shapes import Shape

Code = Literal["firstDose", "newSchedule", "fewerDoses", "notTakenSince", "lastDose", "ended", "takenAgain"]


class MedicineSchedule(Shape):
    """The days on which a medicine is due, from the medicine list or else as read from its entries."""

    every_days: Annotated[int, Meta(description="1 is daily, 7 weekly, and 31 about once a month.")]
    weekdays: Annotated[list[int] | None, Meta(description="If it is due only on some. 1 is Monday.")]


class MedicineChange(Shape):
    """`newSchedule` and `fewerDoses` are dated by the last day before the change, `notTakenSince` and
    `lastDose` by the last dose taken. `ended` is what a person or carer said.
    """

    medication: str | None
    change: Code
    date: datetime.date
    schedule_before: MedicineSchedule | UnsetType = UNSET
    schedule: MedicineSchedule | UnsetType = UNSET
    doses_per_day_before: int | UnsetType = UNSET
    doses_per_day: int | UnsetType = UNSET


def recent(person: Person, days: Days) -> list[MedicineChange]:
    """Returns the changes of all medicines in these days and the 30 before, newest first, without starts."""
    first = max(days.first, date.min + timedelta(CURRENT_DAYS)) - timedelta(CURRENT_DAYS)
    changes = []
    for course in medicines.around(person, days):
        changes += [
            change for change in within(course, Days(first, days.last)) if change.change != "firstDose"
        ]
    return sorted(changes, key=lambda change: change.date, reverse=True)


def within(course: Course, days: Days) -> list[MedicineChange]:
    """Returns the changes in these days, oldest first. `notTakenSince` may have an earlier date."""
    changes = [*_starts_and_ends(course), *_new_schedules(course)]
    if fewer := fewer_doses(course):
        changes.append(fewer)
    changes = [change for change in changes if days.first <= change.date <= days.last]

    last_taken = not_taken_since(course, days)
    last_doses = [change.date for change in changes if change.change == "lastDose"]
    if last_taken and last_taken not in last_doses:
        changes.append(MedicineChange(course.name, "notTakenSince", last_taken))
    return sorted(changes, key=lambda change: change.date)


def not_taken_since(course: Course, days: Days) -> date | None:
    """Returns the day of the last dose taken, if two or more later days have none taken."""
    last = days.last.toordinal()
    last_taken = course.last_taken(last)
    if last_taken is None:
        return None
    later_days = [day for day in course.scheduled_by_day if last_taken < day <= last]
    if len(later_days) < STOPPED_AFTER or later_days[-1] < days.first.toordinal():
        return None
    return date.fromordinal(last_taken)


def fewer_doses(course: Course) -> MedicineChange | None:
    """Returns the latest fall in the number of doses a day, if it has lasted."""
    if course.versions:
        # No reminder has gone missing: somebody changed the list.
        return None
    # The day of the last sync may have more doses to come.
    days = [day for day in course.scheduled_by_day if day <= course.synced_day]
    counts = [len(course.scheduled_by_day[day]) for day in days]
    index = schedule.last_before_fewer(counts)
    if index is None:
        return None
    for day, doses in course.scheduled_by_day.items():
        if day > course.synced_day and len(doses) >= counts[index]:
            return None
    return MedicineChange(
        course.name,
        "fewerDoses",
        date.fromordinal(days[index]),
        doses_per_day_before=counts[index],
        doses_per_day=max(counts[index + 1 :]),
    )


def fewer_doses_lately(course: Course) -> MedicineChange | None:
    """Returns such a fall of the last 30 days, in a medicine that goes on."""
    if not course.is_current or course.has_stopped:
        return None
    change = fewer_doses(course)
    if change and course.synced_day - change.date.toordinal() <= CURRENT_DAYS:
        return change
    return None


def schedule_on(course: Course, day: int) -> MedicineSchedule | None:
    """Returns the schedule that held on this day, or None if the medicine is not regular."""
    if held := course.schedule_on(day):
        return _shape(held)
    return None


def daily_amounts(course: Course, last: date) -> list[tuple[date, list[Dose]]]:
    """Returns each day on which the scheduled amounts changed, with its doses. One odd day is no change."""

    def amounts_on(day: int) -> list[tuple[float | None, str | None]]:
        return [(dose.quantity, dose.unit) for dose in course.scheduled_by_day[day]]

    # The days after `last` tell whether a change on it has lasted.
    whole_days = [day for day in course.scheduled_by_day if day <= course.synced_day]
    result = []
    current = None
    for amounts, run in groupby(whole_days, amounts_on):
        first_day, *later_days = run
        if first_day > last.toordinal():
            break
        doses = course.scheduled_by_day[first_day]
        # An entry that nobody logged may have no amount.
        is_known = all(dose.quantity is not None or dose.is_taken for dose in doses)
        if later_days and is_known and amounts != current:
            result.append((date.fromordinal(first_day), doses))
            current = amounts
    return result


def _starts_and_ends(course: Course) -> list[MedicineChange]:
    dated: list[tuple[Code, int | None]] = []
    if course.is_regular and course.taken_days and not course.is_continuation:
        was_resumed = any(pause.after < course.days[0] for pause in course.breaks)
        if not was_resumed:
            dated.append(("firstDose", course.taken_days[0]))
    for pause in course.breaks:
        dated.append(("lastDose", course.last_taken(pause.after)))
        if pause.after in course.ends:
            dated.append(("ended", pause.after))
        dated.append(("takenAgain", course.first_taken_after(pause.after)))
    if course.has_stopped:
        dated.append(("lastDose", course.last_taken(course.days[-1])))
    return [
        MedicineChange(course.name, code, date.fromordinal(day)) for code, day in dict.fromkeys(dated) if day
    ]


def _new_schedules(course: Course) -> list[MedicineChange]:
    changes = []
    steady = [stretch for stretch in course.stretches if stretch.is_steady]
    for before, after in pairwise(steady):
        if before.schedule != after.schedule:
            day = date.fromordinal(after.after)
            changes.append(
                MedicineChange(
                    course.name, "newSchedule", day, _shape(before.schedule), _shape(after.schedule)
                )
            )
    return changes


def _shape(held: schedule.Schedule) -> MedicineSchedule:
    if held.weekdays == schedule.EVERY_WEEKDAY:
        return MedicineSchedule(held.gap, None)
    return MedicineSchedule(1, sorted(weekday + 1 for weekday in held.weekdays))
