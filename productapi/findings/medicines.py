"""Medicines that stopped, were not taken, or changed."""

from datetime import date
from itertools import pairwise

from accounts.models import Person
from ingest import catalog
from ingest.care.entries import NOT_LOGGED, SKIPPED, TAKEN, Dose
from ingest.instants import local_date
from productapi.findings.shapes import (
    MAX_TIMES,
    AmountFigures,
    ChangeFigures,
    Code,
    DoseFigures,
    Finding,
    FindingTime,
    Level,
    StoppedFigures,
)
from productapi.queries import medicine_changes, medicines
from productapi.queries.course import CURRENT_DAYS, STOPPED_AFTER, Course, counted
from productapi.queries.ranges import Days, days_until

# Doses that were not taken are to watch if the last 14 days have three, and those are a tenth of all.
_LATELY_DAYS, _OFTEN, _OFTEN_SHARE = 14, 3, 0.1


def within(person: Person, days: Days) -> list[Finding]:
    findings = []
    for course in medicines.around(person, days):
        stopped = _stopped(course, days)
        candidates = [stopped or _fewer_doses(course, days), _not_taken(course, days)]
        findings += [finding for finding in candidates if finding]
        findings += _changes(course, days, has_stopped=bool(stopped))
        findings += _new_amounts(course, days)
    return findings


def _stopped(course: Course, days: Days) -> Finding | None:
    """`Course.has_stopped` is about today. This is about the last of the days."""
    if course.versions:
        return None
    last = days.last.toordinal()
    last_entry = max((day for day in course.days if day <= last), default=None)
    if last_entry is None or course.is_continued or (course.ended_on and course.ended_on <= last):
        return None
    missing = [day for day in course.days_without_entry if last_entry < day <= last]
    if len(missing) < STOPPED_AFTER:
        return None
    is_current = min(last, course.synced_day) - last_entry <= CURRENT_DAYS
    if not is_current and last_entry < days.first.toordinal():
        return None
    return _finding(
        "medicineStopped",
        "watch" if is_current else "note",
        Days(date.fromordinal(last_entry), date.fromordinal(missing[-1])),
        f"{course.key}:{last_entry}",
        StoppedFigures(str(course), len(missing)),
    )


def _fewer_doses(course: Course, days: Days) -> Finding | None:
    change = medicine_changes.fewer_doses(course)
    if not change or change.date >= days.last:
        return None
    has_ended = course.is_continued or (course.ended_on and course.ended_on <= days.last.toordinal())
    age = min(days.last.toordinal(), course.synced_day) - change.date.toordinal()
    is_current = age <= CURRENT_DAYS and not has_ended
    if not is_current and change.date < days.first:
        return None
    return _finding(
        "fewerDoses",
        "watch" if is_current else "note",
        Days(change.date, change.date),
        f"{course.key}:{change.date}",
        ChangeFigures(str(course), change),
    )


def _not_taken(course: Course, days: Days) -> Finding | None:
    doses = course.within(days.span(course.zone))
    untaken = [dose for dose in doses if not dose.is_taken]
    empty_days = _days_without_entry(course, days)
    if not untaken and not empty_days:
        return None
    counts = counted(doses)
    last_taken = medicine_changes.not_taken_since(course, days)
    dates = empty_days + [local_date(dose.time_us, course.zone) for dose in untaken]
    lately = Days(max(days.first, days_until(days.last, _LATELY_DAYS).first), days.last)
    is_to_watch = (last_taken and max(dates) >= lately.first) or _is_often_missed(course, lately)
    figures = DoseFigures(
        medication=str(course),
        taken=counts[TAKEN],
        skipped=counts[SKIPPED],
        not_logged=counts[NOT_LOGGED],
        days_without_entry=len(empty_days),
        last_taken=last_taken,
    )
    times = tuple(FindingTime.of(dose.time_us) for dose in reversed(untaken[-MAX_TIMES:]))
    level: Level = "watch" if is_to_watch else "note"
    return _finding("dosesNotTaken", level, Days(min(dates), max(dates)), course.key, figures, times)


def _days_without_entry(course: Course, days: Days) -> list[date]:
    """Those after a stop are left out: the stop is a finding of its own."""
    last = days.last.toordinal()
    last_entry = max((day for day in course.days if day <= last), default=0)
    if sum(last_entry < day <= last for day in course.days_without_entry) >= STOPPED_AFTER:
        last = last_entry
    first = days.first.toordinal()
    return [date.fromordinal(day) for day in course.days_without_entry if first <= day <= last]


def _is_often_missed(course: Course, days: Days) -> bool:
    counts = counted(course.within(days.span(course.zone)))
    missed = counts[SKIPPED] + counts[NOT_LOGGED] + len(_days_without_entry(course, days))
    return missed >= _OFTEN and missed >= _OFTEN_SHARE * (missed + counts[TAKEN])


def _changes(course: Course, days: Days, has_stopped: bool) -> list[Finding]:
    said_elsewhere = {"fewerDoses", "notTakenSince"}
    if has_stopped:
        said_elsewhere.add("lastDose")
    findings = []
    for change in medicine_changes.within(course, days):
        if change.change not in said_elsewhere:
            key = f"{course.key}:{change.change}:{change.date}"
            figures = ChangeFigures(str(course), change)
            findings.append(_finding("medicineChanged", "note", Days(change.date, change.date), key, figures))
    return findings


def _new_amounts(course: Course, days: Days) -> list[Finding]:
    findings = []
    for (_, before), (day, after) in pairwise(medicine_changes.daily_amounts(course, days.last)):
        # Fewer doses are a finding of their own, unless the list was changed so.
        has_fewer = len(after) < len(before) and not course.versions
        if day < days.first or has_fewer or len({dose.unit for dose in before + after}) > 1:
            continue
        old, new = _total(before), _total(after)
        if old and new and old != new:
            figures = AmountFigures(str(course), after[0].unit, old, new)
            findings.append(_finding("amountChanged", "note", Days(day, day), f"{course.key}:{day}", figures))
    return findings


def _total(doses: list[Dose]) -> float | None:
    if any(dose.quantity is None for dose in doses):
        return None
    return sum(dose.quantity or 0 for dose in doses)


def _finding(
    code: Code,
    level: Level,
    days: Days,
    key: str,
    figures: StoppedFigures | DoseFigures | ChangeFigures | AmountFigures,
    times: tuple[FindingTime, ...] = (),
) -> Finding:
    return Finding(
        code=code,
        topic="medicines",
        level=level,
        identifiers=(catalog.DOSES,),
        start=days.first,
        end=days.last,
        key=f"{code}:{key}",
        figures=figures,
        times=times,
    )
