"""The report's page, and its FHIR download."""

from django.http import HttpRequest, HttpResponse

from accounts.models import Person
from ingest import catalog, display, fhir
from ingest.instants import from_datetime
from productapi.formats import fhir as bundle
from productapi.queries import profiles, records, samples, syncing
from productapi.queries.ranges import now
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.health import glucose
from pulshealth.console.health.report import details, first_page, lists
from pulshealth.console.health.report.form import QUESTIONS_ROOM, RECORDS, Choice, ReportForm

MAX_SOURCES = 30


@of_viewed_person
def report(request: HttpRequest, person: Person) -> HttpResponse:
    """The form is posted, so that the family's questions are in no URL. Nothing is stored."""
    form = ReportForm(request, person)
    if not form.is_valid():
        return person_page(
            request, person, "report", form=form, questions_room=QUESTIONS_ROOM, offered=_as_sent(request)
        )
    choice = Choice(request, person, form.days)
    if "fhir" in form.data:
        return bundle.download(
            person, form.days.span(person.zone), RECORDS in choice.sections, choice.includes
        )
    sugar = glucose.section(person, form.days) if catalog.GLUCOSE in choice.types else None
    name = (person.name or str(person))[:100]
    return person_page(
        request,
        person,
        "report",
        form=form,
        questions_room=QUESTIONS_ROOM,
        offered=[(key, title, key in choice.sections) for key, title in choice.titles.items()],
        days=form.days,
        name=name,
        running_head=_css_text(f"{name} · {wording.days(*form.days)}"),
        born=profiles.birth_date(person),
        findings=first_page.layout(choice),
        blocks=lists.blocks(choice),
        measurements=lists.measurements(choice),
        facts_by_section=details.facts(choice),
        pressure=details.blood_pressure(choice),
        glucose=sugar,
        outside=list(details.outside(choice, bool(sugar and sugar["monitor"]))),
        charts=list(details.charts(choice)),
        ecgs=details.ecgs(choice),
        sources=_sources(choice)[:MAX_SOURCES],
        left_out=choice.left_out,
        made=display.moment(now(), person.zone, "{date}, {time}"),
        synced=_last_sync(person),
    )


def _as_sent(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """While the dates are wrong, the choices are carried along unseen."""
    return [(name, "", name in request.POST.getlist("sections")) for name in request.POST.getlist("offered")]


def _sources(choice: Choice) -> list[str]:
    person = choice.person
    found = samples.source_names(
        person, [one.pk for one in choice.types.values()], choice.days.span(person.zone)
    )
    kinds = (fhir.LAB, fhir.CONDITION, fhir.ALLERGY) if RECORDS in choice.sections else ()
    return list(
        dict.fromkeys(
            [*found, *(one.source for kind in kinds for one in records.listed(person, kind) if one.source)]
        )
    )


def _css_text(text: str) -> str:
    """For between the quotes of a CSS string, in which it can then be nothing but text."""
    return "".join(c if c.isascii() and c.isalnum() else f"\\{ord(c):06x}" for c in text)


def _last_sync(person: Person) -> str:
    synced = syncing.last_phone_sync(person) or person.last_sync
    return display.moment(from_datetime(synced), person.zone, "{date}, {time}") if synced else ""
