"""A person's medicines, each with a calendar of its doses."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.access import Access, may
from accounts.admin.history import record
from accounts.models import Person
from ingest import display
from ingest.care.medicines import join_medicines, name_medicine, separate_medicines
from ingest.merge.rows import grouped
from ingest.wire.values import storable
from productapi.queries import medicines
from productapi.queries.medicines import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN, Course
from productapi.queries.ranges import Days, Span, today
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts.periods import date_in

WEEKS = 5
NO_ENTRY = "no entry"
# A day shows the first of these that it has.
SIGNS = {NOT_LOGGED: "?", SKIPPED: "✕", TAKEN: "✓", AS_NEEDED: "+", NO_ENTRY: "–"}


@of_viewed_person
def medicines_page(request: HttpRequest, person: Person) -> HttpResponse:
    courses = medicines.courses(person, Span())
    if request.method == "POST":
        _change(request, person, {course.key for course in courses})
        return redirect(request.get_full_path())
    until = min(date_in(request, "until") or date.max, today(person))
    last = until.toordinal()
    return person_page(
        request,
        person,
        "medicines",
        groups=[
            ("Current", [_card(one, last) for one in courses if one.is_current]),
            ("Past", [_card(one, min(last, one.days[-1])) for one in courses if not one.is_current]),
        ],
        courses=courses,
        signs=SIGNS.items(),
        earlier=any(one.days[0] < _first(last) for one in courses)
        and date.fromordinal(max(last - 7 * WEEKS, 1)),
        later=until < today(person) and date.fromordinal(last + 7 * WEEKS),
    )


def counts_text(course: Course, days: Days) -> str:
    counts = medicines.counted(course.within(days.span(course.zone)))
    said = [
        f"{counts[status]:,} {status}" for status in (TAKEN, SKIPPED, NOT_LOGGED, AS_NEEDED) if counts[status]
    ]
    if blank := course.days_without_entry_in(days):
        said.append(f"no entry on {wording.count(blank, 'day')}")
    return ", ".join(said) or "no doses"


def amount(dose: medicines.Dose) -> str:
    """The phone does not say what a count is of: tablets, puffs or drops."""
    if dose.quantity is None:
        return ""
    scale = display.scale("", dose.unit)
    return scale.text(dose.quantity) + ("" if scale.unit else " per dose")


def _change(request: HttpRequest, person: Person, keys: set[str]) -> None:
    if not may(request.user, Access.MANAGE, person):
        raise PermissionDenied
    key, other = request.POST.get("key", ""), request.POST.get("same_as", "")
    if key not in keys or (other and other not in keys):
        return messages.error(
            request, "Nothing was changed: that medicine has been joined or deleted meanwhile."
        )
    if "separate" in request.POST:
        separate_medicines(person.pk, key)
    else:
        name_medicine(person.pk, key, storable(request.POST.get("name", "")).strip()[:100])
        if other:
            join_medicines(person.pk, key, other)
    record(request, [person], "Named, joined or separated a medicine.")
    return messages.success(request, "Saved.")


def _first(last: int) -> int:
    """The Monday on which a calendar begins. Day 1 was a Monday."""
    return max(last - (last - 1) % 7 - 7 * (WEEKS - 1), 1)


def _card(course: Course, last: int) -> dict[str, Any]:
    days = Days(date.fromordinal(_first(last)), date.fromordinal(last))
    return {
        "course": course,
        "amount": amount(course.doses[-1]),
        "first": date.fromordinal(course.days[0]),
        "last": date.fromordinal(course.days[-1]),
        "days": wording.days(*days),
        "counts": counts_text(course, days),
        "cells": list(_cells(course, _first(last), last)),
    }


def _cells(course: Course, first: int, last: int) -> Iterator[dict[str, Any]]:
    by_day = grouped(zip(course.days, course.doses, strict=True), lambda pair: pair[0])
    blank = set(course.days_without_entry)
    for day in range(first, last + 1):
        statuses = [dose.status for _, dose in by_day.get(day, ())] or [NO_ENTRY] * (day in blank)
        yield {
            "date": date.fromordinal(day),
            "look": next((status for status in SIGNS if status in statuses), "").replace(" ", "-"),
            "signs": "".join(SIGNS[status] for status in statuses[:4]),
            "said": ", ".join(statuses),
        }
