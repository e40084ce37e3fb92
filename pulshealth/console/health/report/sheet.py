"""The part of the report that is printed. It may be in another language than the page around it."""

from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.translation import gettext

from accounts import preferences
from accounts.models import Person
from ingest import catalog, display, feeds, fhir
from ingest.instants import from_datetime
from productapi.queries import profiles, records, samples, syncing
from productapi.queries.ranges import now
from pulshealth import wording
from pulshealth.console.health import glucose, lab_text
from pulshealth.console.health.report import details, first_page, lists
from pulshealth.console.health.report.form import RECORDS, Choice

MAX_SOURCES = 30


class Sheet(NamedTuple):
    language: str
    title: str
    html: str


def write(choice: Choice, questions: str) -> Sheet:
    """Returns the sheet in the active language."""
    person, days = choice.person, choice.days
    sugar = glucose.section(person, days) if catalog.GLUCOSE in choice.types else None
    name = (person.name or str(person))[:100]
    title = gettext("Health report: %(name)s") % {"name": name}
    context = {
        "person": person,
        "title": title,
        "days": days,
        "questions": questions,
        "running_head": _css_text(f"{name} · {wording.days(*days)}"),
        "page_numbers": _page_numbers(),
        "born": profiles.birth_date(person),
        "findings": first_page.layout(choice),
        "blocks": lists.blocks(choice),
        "measurements": lists.measurements(choice),
        "facts_by_section": details.facts(choice),
        "pressure": details.blood_pressure(choice),
        "glucose": sugar,
        "outside": list(details.outside(choice, bool(sugar and sugar["monitor"]))),
        "charts": list(details.charts(choice)),
        "ecgs": details.ecgs(choice),
        "sources": _sources(choice)[:MAX_SOURCES],
        "left_out": choice.left_out,
        "sees_records": choice.sees_records,
        "made": display.moment(now(), person.zone, "{date}, {time}"),
        "synced": _last_sync(person),
    }
    return Sheet(
        preferences.current().language, title, render_to_string("console/report/sheet.html", context)
    )


def _sources(choice: Choice) -> list[str]:
    person = choice.person
    type_ids = [sample_type.pk for sample_type in choice.types.values()]
    names = []
    for name in samples.source_names(person, type_ids, choice.days.span(person.zone)):
        names.append(gettext("Added by hand") if name == feeds.BY_HAND.label else name)
    if RECORDS in choice.sections:
        for kind in (fhir.LAB, fhir.CONDITION, fhir.ALLERGY):
            names += [lab_text.source(listed) for listed in records.listed(person, kind) if listed.source]
    return list(dict.fromkeys(names))


def _page_numbers() -> str:
    """The CSS for "Page 1 of 4"."""
    text = gettext("Page %(page)s of %(pages)s") % {"page": "\1", "pages": "\2"}
    quoted = f'"{_css_text(text)}"'
    quoted = quoted.replace(_css_text("\1"), '" counter(page) "')
    return quoted.replace(_css_text("\2"), '" counter(pages) "')


def _css_text(text: str) -> str:
    """For between the quotes of a CSS string, in which it can then be nothing but text."""
    return "".join(c if c.isascii() and c.isalnum() else f"\\{ord(c):06x}" for c in text)


def _last_sync(person: Person) -> str:
    synced = syncing.last_phone_sync(person) or person.last_sync
    return display.moment(from_datetime(synced), person.zone, "{date}, {time}") if synced else ""
