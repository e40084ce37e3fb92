"""Lab results, and the plain lists of a person's clinical records."""

from contextlib import suppress
from datetime import date
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext

from accounts.access import Access, may
from accounts.admin.history import record
from accounts.models import Person
from ingest import display, fhir
from ingest.care.records import delete_typed, put_typed, replace_typed
from ingest.catalog import units
from ingest.models import ClinicalRecord
from ingest.models.fields import json_text
from productapi.analysis.series import Series
from productapi.queries import records
from productapi.queries.ranges import Days, today
from productapi.queries.records import Listed
from productapi.text import markers as marked_days
from pulshealth import wording
from pulshealth.console.access import may_change, of_person_with, person_page
from pulshealth.console.charts import by_type, series, sketches
from pulshealth.console.health import lab_text
from pulshealth.console.health.lab_form import LabForm
from pulshealth.console.tables import Row, Table

LISTS = {
    fhir.CONDITION: gettext_lazy("Conditions"),
    fhir.ALLERGY: gettext_lazy("Allergies"),
    fhir.PRESCRIPTION: gettext_lazy("Prescriptions"),
    fhir.IMMUNIZATION: gettext_lazy("Immunizations"),
    fhir.VITAL: gettext_lazy("Measured or asked at a clinic"),
}
MAX_ROWS = 500


@of_person_with(Access.RECORDS)
def labs(request: HttpRequest, person: Person) -> HttpResponse:
    is_carer = may(request.user, Access.CARE, person)
    if request.method == "POST" and not is_carer:
        raise PermissionDenied
    form = LabForm(person, request.POST or None, initial={"date": today(person)})
    if form.is_valid():
        put_typed(person.pk, form.resource(), request.user.get_username(), request.user.pk)
        return _done(request, person, "Added a lab result.", gettext("Added the result."))
    lists = [(title, records.listed(person, kind)) for kind, title in LISTS.items()]
    return person_page(
        request,
        person,
        "labs",
        form=is_carer and form,
        tests=[_tile(person, results) for results in records.lab_tests(person)],
        lists=[(title, _table(found[:MAX_ROWS]), len(found[MAX_ROWS:])) for title, found in lists if found],
    )


@of_person_with(Access.RECORDS)
def one_test(request: HttpRequest, person: Person) -> HttpResponse:
    """One test's results. With `edit` or `delete`, the page that does so to a typed result."""
    if "delete" in request.POST:
        return _delete(request, person, _changeable(request, person, request.POST["delete"]))
    if "edit" in request.GET:
        return _edit(request, person, _changeable(request, person, request.GET["edit"]))
    typed = ClinicalRecord.objects.filter(person=person, is_typed=True)
    tests = records.lab_tests(person)
    results = next((one for one in tests if records.test_of(one[0].entry) == request.GET.get("test")), None)
    if not results:
        raise Http404
    authors = dict(typed.values_list("pk", "login"))
    allowed = {login for login in set(authors.values()) if may_change(request, person, login)}
    return person_page(
        request,
        person,
        "lab",
        name=lab_text.name(results[0].entry),
        chart=_chart(person, results),
        rows=[_row(listed, listed.is_typed and authors[listed.record_id] in allowed) for listed in results],
    )


def _row(listed: Listed, is_changeable: bool) -> dict[str, Any]:
    return {
        "record_id": listed.record_id,
        "name": lab_text.name(listed.entry),
        "date": wording.written_date(listed.date),
        "result": lab_text.result(listed),
        "flag": lab_text.flag(listed.entry),
        "range": lab_text.shown(listed.entry.range),
        "range_note": lab_text.range_note(listed),
        "source": lab_text.source(listed),
        "is_changeable": is_changeable,
    }


def _changeable(request: HttpRequest, person: Person, key: str) -> ClinicalRecord:
    """The typed result with this key, if the login may change it."""
    if not key.isdecimal() or len(key) > 15:
        raise Http404
    row = get_object_or_404(ClinicalRecord, person=person, is_typed=True, pk=int(key))
    if not may_change(request, person, row.login_id):
        raise PermissionDenied
    return row


def _edit(request: HttpRequest, person: Person, row: ClinicalRecord) -> HttpResponse:
    form = LabForm(person, request.POST or None, replaces=row)
    if form.is_valid():
        if not replace_typed(row, form.resource()):
            raise Http404
        return _done(request, person, "Changed a lab result.", gettext("Changed the result."))
    return person_page(request, person, "lab_edit", form=form)


def _delete(request: HttpRequest, person: Person, row: ClinicalRecord) -> HttpResponse:
    if request.POST.get("confirmed") == "yes":
        delete_typed(row)
        return _done(request, person, "Deleted a lab result.", gettext("Deleted the result."))
    results = []
    for entry in fhir.read(row.body, row.source).entries:
        result = Listed(entry, entry.time[:10], row.source, row.pk, True)
        date_text = wording.written_date(result.date)
        results.append(f"{lab_text.name(entry)}: {lab_text.result(result)}, {date_text}")
    return person_page(request, person, "lab_delete", results=results, record_id=row.pk)


def _done(request: HttpRequest, person: Person, history_entry: str, message: str) -> HttpResponse:
    record(request, [person], history_entry)
    messages.success(request, message)
    return redirect("admin:labs", person.pk)


def _points(results: list[Listed]) -> list[tuple[int, float, Listed]]:
    """Oldest first, in the newest one's unit. A result such as ">60" is no point."""
    found = []
    for one in reversed(results):
        value = records.in_unit_of(one.entry, results[0].entry)
        if value is not None and not one.entry.comparator:
            with suppress(ValueError):
                found.append((date.fromisoformat(one.date).toordinal(), value, one))
    return found


def _tile(person: Person, results: list[Listed]) -> dict[str, Any]:
    newest, points = results[0], _points(results)
    drawn = Series([day for day, _, _ in points], [value for _, value, _ in points])
    return {
        "name": lab_text.name(newest.entry),
        "link": reverse("admin:lab", args=[person.pk], query={"test": records.test_of(newest.entry)}),
        "value": Truncator(lab_text.result(newest)).chars(60),
        "age": wording.written_date(newest.date),
        "flag": lab_text.flag(newest.entry),
        "trend": capfirst(lab_text.range_note(newest)),
        "shares": _range_line(newest),
        "sparkline": sketches.sparkline(drawn, drawn.days[0], drawn.days[-1], gap=1) if points else None,
    }


def _range_line(result: Listed) -> str:
    if result.entry.range:
        shortened = Truncator(lab_text.shown(result.entry.range)).chars(100)
        return gettext("Lab's range: %(range)s") % {"range": shortened}
    if result.in_range is None:
        return gettext("No range given")
    return ""


def _chart(person: Person, results: list[Listed]) -> str:
    points, newest = _points(results), results[0].entry
    if len(points) < 2:
        return ""
    first, last = points[0][0], points[-1][0]
    values = [value for _, value, _ in points]
    line = series.plain(lab_text.name(newest), "#0ea5e9", values, units.Scale(newest.unit))
    line |= {"texts": [lab_text.result(one) for _, _, one in points]}
    if newest.low is not None or newest.high is not None:
        line["target"] = [newest.low, newest.high]
    detail = target = ""
    if left_out := len(results) - len(points):
        detail = ngettext(
            "Not drawn: %(count)d in words, limits or other units.",
            "Not drawn: %(count)d in words, limits or other units.",
            left_out,
        ) % {"count": left_out}
    if newest.range:
        target = gettext("The newest result's range: %(range)s") % {"range": lab_text.shown(newest.range)}
    drawn = {
        "kind": "line",
        "unit": newest.unit,
        "heading": gettext("Date"),
        "headline": lab_text.result(results[0]),
        "detail": detail,
        "target": target,
        "labels": [wording.written_date(one.date) for _, _, one in points],
        "times": [day - first for day, _, _ in points],
        "length": max(last - first, 1),
        "ticks": [
            [day - first, display.day(date.fromordinal(day))]
            for day in sorted({first, (first + last) // 2, last})
        ],
        "series": [line],
        "markers": [
            by_type.marker(one, [min(max(day.toordinal(), first), last) - first for day in one.days], person)
            for one in marked_days.within(person, Days(*map(date.fromordinal, (first, last))), True)[
                -by_type.MAX_MARKERS :
            ]
        ],
    }
    return json_text(drawn)


def _table(found: list[Listed]) -> Table:
    rows = []
    for listed in found:
        cells = [
            lab_text.name(listed.entry),
            wording.written_date(listed.date),
            lab_text.result(listed),
            capfirst(lab_text.status(listed.entry)),
            lab_text.source(listed),
        ]
        rows.append(Row("", [text or "–" for text in cells]))
    headings = [gettext("What"), gettext("Date"), gettext("Details"), gettext("Status")]
    return Table([*headings, pgettext("source", "From")], rows).without_empty_columns()
