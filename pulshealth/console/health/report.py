"""A report to print for a doctor."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.models import Person
from ingest import catalog, display
from ingest.instants import from_datetime, to_datetime
from ingest.models import SampleType
from ingest.models.fields import json_text
from ingest.units import hours_and_minutes
from productapi.queries import buckets, care, events, pressure, profiles, samples, targets, types
from productapi.queries.ranges import Days, Page, today
from productapi.queries.types import types_with_rows
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts import by_type, headlines
from pulshealth.console.charts.periods import Period, drawable
from pulshealth.console.health.lists import Lists
from pulshealth.console.tables import Row, Table

# Each section's title, and its types.
SECTIONS = {
    "blood_pressure": ("Blood pressure", pressure.HALVES),
    "glucose": ("Glucose", (catalog.GLUCOSE,)),
    "weight": ("Weight", (catalog.WEIGHT,)),
    "heart": ("Heart", (catalog.RESTING_HEART_RATE, catalog.HEART_RATE, catalog.OXYGEN)),
    "sleep": ("Sleep", (catalog.SLEEP,)),
    "activity": ("Activity", (catalog.STEPS, catalog.EXERCISE)),
    "doses": ("Medication doses", (catalog.DOSES,)),
    "events": ("Events", tuple(events.NAMES)),
    "ecgs": ("ECGs", (catalog.ECG,)),
}
DEFAULT_DAYS = 30
MAX_DAYS = 3660
MAX_ROWS = 100


class ReportForm(forms.Form):
    # Its dates are added below, since `from` cannot be the name of an attribute.
    sections = forms.MultipleChoiceField(
        choices=[(name, title) for name, (title, _) in SECTIONS.items()],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one section."},
    )

    def __init__(self, request: HttpRequest, person: Person, with_data: list[str]) -> None:
        data = request.GET.copy()
        defaults = {"from": today(person) - timedelta(DEFAULT_DAYS - 1), "to": today(person)}
        for name, day in defaults.items():
            data[name] = data.get(name) or str(day)
        if "sections" not in data and "chosen" not in data:
            data.setlist("sections", with_data or list(SECTIONS))
        super().__init__(data)
        for name in defaults:
            self.fields[name] = forms.DateField(
                input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
            )

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        if first and last and not 0 <= (last - first).days < MAX_DAYS:
            self.add_error(
                "to",
                "This is before the first day." if last < first else "A report covers ten years at most.",
            )
        return self.cleaned_data


@of_viewed_person
def report(request: HttpRequest, person: Person) -> HttpResponse:
    own = {one.identifier: one for one in types_with_rows(person)}
    by_section = {name: [own[one] for one in wanted if one in own] for name, (_, wanted) in SECTIONS.items()}
    form = ReportForm(request, person, [name for name, found in by_section.items() if found])
    if not form.is_valid():
        return person_page(request, person, "report", form=form)
    days = Days(drawable(form.cleaned_data["from"]), drawable(form.cleaned_data["to"]))
    chosen = {name: found for name, found in by_section.items() if name in form.cleaned_data["sections"]}
    born, type_ids = (
        profiles.profile(person).date_of_birth,
        [one.pk for found in chosen.values() for one in found],
    )
    lists = Lists(person, days.span(person.zone), Page(MAX_ROWS + 1), "{date}, {time}")
    return person_page(
        request,
        person,
        "report",
        form=form,
        days=days,
        name=person.name or str(person),
        born=None if born is None else to_datetime(born * 1000).date(),
        sections=[
            (SECTIONS[name][0], list(_blocks(name, found, lists, days))) for name, found in chosen.items()
        ],
        sources=samples.source_names(person, type_ids, lists.span)[:30],
        made=display.moment(from_datetime(timezone.now()), person.zone, "{date}, {time}"),
        synced=person.last_sync
        and display.moment(from_datetime(person.last_sync), person.zone, "{date}, {time}"),
    )


def _blocks(section: str, found: list[SampleType], lists: Lists, days: Days) -> Iterator[dict[str, Any]]:
    """The charts and tables of one section of the report."""
    if section in ("events", "ecgs"):
        for sample_type in found:
            yield from _drawn(lists.person, [sample_type], days)
        yield from _listed("", lists.ecgs() if section == "ecgs" else lists.events(with_ecgs=False))
    elif section == "blood_pressure" and found:
        yield from _drawn(lists.person, found, days)
        has_target = any(targets.of(lists.person)[half] for half in pressure.HALVES)
        listed = lists.pressures(only_outside=has_target)
        yield from _outside(listed) if has_target else _listed("Readings (no target range is set)", listed)
    elif section == "doses" and found:
        yield from _drawn(lists.person, found, days)
        counts = care.doses(lists.person, lists.span) or care.SummaryDoses(0, 0, 0, 0, [])
        rows = [
            Row("", [(one.medication or "Unnamed medication")[:100], f"{one.taken:,}", f"{one.skipped:,}"])
            for one in counts.by_medication
        ]
        yield from _listed("", Table(["Medication", "Taken", "Skipped"], rows))
        yield from _listed("Skipped doses", lists.doses(only_skipped=True))
    else:
        for sample_type in found:
            yield from _drawn(lists.person, [sample_type], days)
            if target := targets.of(lists.person)[sample_type.identifier]:
                yield from _outside(lists.outside(sample_type, target))


def _drawn(person: Person, found: list[SampleType], days: Days) -> Iterator[dict[str, Any]]:
    chart = by_type.chart(person, found[0], Period("report", days))
    if chart["series"]:
        rows = [row for sample_type in found if (row := _figures(person, sample_type, days))]
        yield {
            "name": by_type.title(found[0]),
            "data": json_text(chart | {"detail": "", "links": None}),
            "figures": Table(["Of", "Lowest", "Highest", "Mean"], rows),
        }


def _figures(person: Person, sample_type: SampleType, days: Days) -> Row | None:
    kind, scale = headlines.chart_kind(sample_type), headlines.scale_of(sample_type)
    whole = buckets.overall(
        person, types.info(sample_type), headlines.finished(person, days) if kind == "daily" else days
    )
    if not whole or sample_type.identifier in events.NAMES:
        return None
    of_what, mean = f"{sample_type} on {wording.count(whole.days, 'day')}", whole.value
    if kind == "daily":
        of_what, mean = wording.count(whole.days, "whole day"), whole.value / whole.days
    if kind == "sleep":
        texts = [hours_and_minutes(minutes or 0) for minutes in (whole.min, whole.max, mean)]
        return Row("", [wording.count(whole.days, "night"), *texts])
    return Row("", [of_what, *map(scale.text, (whole.min, whole.max, mean))])


def _outside(table: Table) -> Iterator[dict[str, Any]]:
    yield from (
        _listed("Readings out of range", table)
        if table.rows
        else [{"caption": "No reading was out of range."}]
    )


def _listed(caption: str, table: Table) -> Iterator[dict[str, Any]]:
    if table.rows:
        cut = f"Only the newest {MAX_ROWS} are listed." if len(table.rows) > MAX_ROWS else ""
        yield {"caption": caption, "table": table._replace(rows=table.rows[:MAX_ROWS]), "cut": cut}
