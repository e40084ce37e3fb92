"""A person's medicines, each with a calendar of its doses."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, ngettext, npgettext, pgettext

from accounts.access import Access, may
from accounts.admin.history import record
from accounts.models import Person
from ingest import display, numbers
from ingest.care.entries import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN, Dose
from ingest.care.medicines import (
    end_course,
    join_medicines,
    name_medicine,
    remove_course_end,
    separate_medicines,
)
from ingest.wire.values import storable
from productapi.queries import medicine_changes, medicines
from productapi.queries.course import NO_ENTRY, Course, counted
from productapi.queries.ranges import Days, Span, today
from productapi.text.doses import change_text, medicine_name, schedule_text, status_text
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts.periods import date_in
from pulshealth.console.health import medicine_list

WEEKS = 5
# A day has the colour of the first of these that it has.
SIGNS = {NOT_LOGGED: "?", SKIPPED: "✕", TAKEN: "✓", AS_NEEDED: "+", NO_ENTRY: "–"}
CHANGES_LISTED = 3


@of_viewed_person
def medicines_page(request: HttpRequest, person: Person) -> HttpResponse:
    courses = medicines.courses(person, Span())
    if request.method == "POST":
        _change(request, person, {course.key: course for course in courses})
        return redirect(request.get_full_path())

    until = min(date_in(request, "until") or date.max, today(person))
    last = until.toordinal()
    current, past = [], []
    for course in courses:
        if course.is_current:
            current.append(_card(course, last))
        else:
            past.append(_card(course, min(last, course.days[-1])))

    earlier = later = None
    if any(course.days[0] < _first(last) for course in courses):
        earlier = date.fromordinal(_first(last) - 1)
    if until < today(person):
        later = date.fromordinal(_monday(last + 1) + 7 * WEEKS - 1)
    return person_page(
        request,
        person,
        "medicines",
        groups=[(pgettext("medicines", "Current"), current), (pgettext("medicines", "Past"), past)],
        # Translators: a letter for each day from Monday, above a calendar. Put spaces between them.
        weekday_letters=gettext("M T W T F S S").split(),
        courses=[(course, medicine_name(str(course))) for course in courses],
        listed=medicine_list.rows(person),
        signs=[(status_text(status), sign) for status, sign in SIGNS.items()],
        earlier=earlier,
        later=later,
        today=today(person),
        may_end=may(request.user, Access.CARE, person),
    )


def counts_text(course: Course, days: Days, days_without_entry: int) -> str:
    """Says how many of the doses in these days have each status."""
    counts = counted(course.within(days.span(course.zone)))
    phrases = {
        TAKEN: npgettext("doses", "%(count)s taken", "%(count)s taken", counts[TAKEN]),
        SKIPPED: npgettext("doses", "%(count)s skipped", "%(count)s skipped", counts[SKIPPED]),
        NOT_LOGGED: npgettext("doses", "%(count)s not logged", "%(count)s not logged", counts[NOT_LOGGED]),
        AS_NEEDED: npgettext("doses", "%(count)s as needed", "%(count)s as needed", counts[AS_NEEDED]),
    }
    parts = []
    for status, phrase in phrases.items():
        if counts[status]:
            parts.append(phrase % {"count": numbers.written(counts[status])})
    if days_without_entry:
        phrase = ngettext("no entry on %(count)s day", "no entry on %(count)s days", days_without_entry)
        parts.append(phrase % {"count": numbers.written(days_without_entry)})
    return ", ".join(parts) or gettext("no doses")


def amount(dose: Dose) -> str:
    """Returns a dose's amount. The phone does not say what a count is of: tablets, puffs or drops."""
    if dose.quantity is None:
        return ""
    scale = display.scale("", dose.unit)
    if scale.unit:
        return scale.text(dose.quantity)
    return gettext("%(number)s per dose") % {"number": scale.text(dose.quantity)}


def _change(request: HttpRequest, person: Person, courses: dict[str, Course]) -> None:
    is_about_the_end = "end" in request.POST or "not_ended" in request.POST
    if not may(request.user, Access.CARE if is_about_the_end else Access.MANAGE, person):
        raise PermissionDenied
    course = courses.get(request.POST.get("key", ""))
    same_as = request.POST.get("same_as", "")
    if not course or (same_as and same_as not in courses):
        messages.error(
            request, gettext("Nothing was changed: that medicine has been joined or deleted meanwhile.")
        )
    elif course.versions:
        messages.error(request, gettext("Nothing was changed: change this medicine in the medicine list."))
    elif "end" in request.POST:
        _end(request, person, course)
    elif "not_ended" in request.POST:
        _take_back_end(request, person, course)
    else:
        _name_or_join(request, person, course, same_as)


def _end(request: HttpRequest, person: Person, course: Course) -> None:
    try:
        last_day = date.fromisoformat(request.POST.get("last_day", ""))
    except ValueError:
        messages.error(request, gettext("Nothing was changed: give the course's last day as a date."))
        return
    name, earliest = medicine_name(str(course)), _earliest_end(course)
    if course.ended_on:
        ended_on = display.day(date.fromordinal(course.ended_on))
        message = gettext("Nothing was changed: %(name)s is already marked as ended on %(day)s.")
        messages.error(request, message % {"name": name, "day": ended_on})
    elif last_day > today(person):
        messages.error(request, gettext("Nothing was changed: the last day is in the future."))
    elif last_day < earliest:
        message = gettext("Nothing was changed: %(name)s has a dose on %(day)s.")
        messages.error(request, message % {"name": name, "day": display.day(earliest)})
    else:
        end_course(person.pk, course.key, last_day)
        record(request, [person], "Marked a medicine's course as ended.")
        message = gettext("Saved: %(name)s ended on %(day)s.")
        messages.success(request, message % {"name": name, "day": display.day(last_day)})


def _take_back_end(request: HttpRequest, person: Person, course: Course) -> None:
    if not course.ended_on:
        message = gettext("Nothing was changed: %(name)s is not marked as ended.")
        messages.error(request, message % {"name": medicine_name(str(course))})
        return
    remove_course_end(person.pk, course.key, date.fromordinal(course.ended_on))
    record(request, [person], "Took back the end of a medicine's course.")
    messages.success(request, gettext("Saved."))


def _name_or_join(request: HttpRequest, person: Person, course: Course, same_as: str) -> None:
    if "separate" in request.POST:
        separate_medicines(person.pk, course.key)
    else:
        name_medicine(person.pk, course.key, storable(request.POST.get("name", "")).strip()[:100])
        if same_as:
            join_medicines(person.pk, course.key, same_as)
    record(request, [person], "Named, joined or separated a medicine.")
    messages.success(request, gettext("Saved."))


def _earliest_end(course: Course) -> date:
    """A course cannot end before its last dose taken, which would take it up again, or its first entry."""
    return date.fromordinal(course.last_taken(course.days[-1]) or course.days[0])


def _monday(day: int) -> int:
    """Returns the Monday of this day's week. Day 1 was a Monday."""
    return day - (day - 1) % 7


def _first(last: int) -> int:
    """Returns the Monday on which a calendar begins."""
    return max(_monday(last) - 7 * (WEEKS - 1), 1)


def _card(course: Course, last: int) -> dict[str, Any]:
    first = _first(last)
    days = Days(date.fromordinal(first), date.fromordinal(last))
    # As many as the calendar has dashes.
    days_without_entry = sum(first <= day <= last for day in course.days_without_entry)
    card = {
        "course": course,
        "name": medicine_name(str(course)),
        "amount": amount(course.doses[-1]),
        "last_entry": date.fromordinal(course.days[-1]),
        "earliest_end": _earliest_end(course),
        "fewer": medicine_changes.fewer_doses_lately(course),
        "days": wording.days(*days),
        "counts": counts_text(course, days, days_without_entry),
        "cells": list(_cells(course, first, last)),
    }
    if course.taken_days:
        card["first_taken"] = date.fromordinal(course.taken_days[0])
        card["last_taken"] = date.fromordinal(course.taken_days[-1])
    if course.ended_on:
        card["ended_on"] = date.fromordinal(course.ended_on)
    if schedule := medicine_changes.schedule_on(course, course.days[-1]):
        card["schedule"] = schedule_text(schedule)

    changes = []
    for change in medicine_changes.within(course, Days(date.min, date.max)):
        if change.change in ("newSchedule", "fewerDoses", "takenAgain") and change != card["fewer"]:
            changes.append((change.date, change_text(change, display.day(change.date))))
    card["changes"] = changes[-CHANGES_LISTED:]
    return card


def _cells(course: Course, first: int, last: int) -> Iterator[dict[str, Any]]:
    statuses_by_day = defaultdict(list)
    for day, dose in zip(course.days, course.doses, strict=True):
        statuses_by_day[day].append(dose.status)
    for day in course.days_without_entry:
        statuses_by_day[day].append(NO_ENTRY)
    for day in range(first, last + 1):
        statuses = statuses_by_day[day]
        yield {
            "date": date.fromordinal(day),
            "look": next((status for status in SIGNS if status in statuses), ""),
            "signs": "".join(SIGNS[status] for status in statuses[:4]),
            "said": ", ".join(status_text(status) for status in statuses),
        }
