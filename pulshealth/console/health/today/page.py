"""The page itself. Each of its forms may be sent twice, so a POST is answered with the page."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone

from accounts import login_sessions, preferences
from accounts.access import Access, may
from accounts.models import Person
from ingest import display
from ingest.instants import from_datetime
from pulshealth.console.access import with_person
from pulshealth.console.health import reading_form
from pulshealth.console.health.today import pill_box, readings, taps


@with_person
def today(request: HttpRequest, person: Person) -> HttpResponse:
    may_log = may(request.user, Access.CARE, person)
    if request.method == "POST" and not may_log:
        raise PermissionDenied

    starts_here = preferences.current().starts_on_id == person.pk
    # The manifest's address has `installed`. A borrowed computer that only visits gets no lasting login.
    if starts_here or "installed" in request.GET or login_sessions.lasts(request):
        login_sessions.make_lasting(request)

    now = from_datetime(timezone.now())
    shown = {
        "person": person,
        "may_log": may_log,
        "date": display.moment(now, person.zone, "l, {date}"),
        "time": display.time(now, person.zone),
        "login_lasts": login_sessions.lasts(request),
        "shown_units": preferences.units_text(),
    }
    if may_log:
        shown["answers"] = taps.carry_out(request, person)
        shown |= _readings(request, person)
    shown["box"] = pill_box.of_person(person)
    return TemplateResponse(request, "console/today/page.html", shown)


def _readings(request: HttpRequest, person: Person) -> dict[str, Any]:
    """Save the reading that was sent, if any, and return what the forms need."""
    names = reading_form.choices(person)
    chosen = request.POST.get("type") or request.GET.get("type", "")
    refused, saved = None, ""
    if "type" in request.POST:
        if chosen not in names:
            raise Http404
        form = readings.QuickForm(person, chosen, request.POST)
        if form.is_valid() and not form.needs_confirming():
            saved = readings.save(request, person, form, chosen)
        else:
            refused = form
    searched = request.GET.get("search", "").strip()
    return {
        "offers": readings.offers(person, names, chosen, refused),
        "chosen": chosen,
        "saved": saved,
        "searched": searched,
        "matches": readings.search(names, searched),
    }
