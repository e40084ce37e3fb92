"""The report's page, and its FHIR download."""

from django.http import HttpRequest, HttpResponse

from accounts import preferences
from accounts.models import Person
from productapi.formats import fhir as bundle
from productapi.text.reader import metric_english
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.health.report import sheet
from pulshealth.console.health.report.form import QUESTIONS_ROOM, RECORDS, Choice, ReportForm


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
        span = form.days.span(person.zone)
        with metric_english():
            return bundle.download(person, span, RECORDS in choice.sections, choice.includes)
    with preferences.activated(preferences.in_language(form.cleaned_data["language"])):
        written = sheet.write(choice, form.cleaned_data["questions"])
    offered = [(key, title, key in choice.sections) for key, title in choice.titles.items()]
    return person_page(
        request, person, "report", form=form, questions_room=QUESTIONS_ROOM, offered=offered, sheet=written
    )


def _as_sent(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """While the dates are wrong, the choices are carried along unseen."""
    return [(name, "", name in request.POST.getlist("sections")) for name in request.POST.getlist("offered")]
