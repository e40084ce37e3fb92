"""What only an admin does to a person: giving them a login, and deleting them."""

from urllib.parse import urljoin, urlsplit

from django.contrib import messages
from django.contrib.admin.models import DELETION
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts import invitations, pairing
from accounts.admin.history import record
from accounts.admin.issuing import suggested_address
from accounts.admin.scope import page, require_admin
from accounts.models import Person
from ingest import catalog
from ingest.models import Route, Workout
from ingest.sources import plain_name
from ingest.store import erase
from pulshealth.console.people import of_person, types_with_data


@of_person
def invite(request: HttpRequest, person: Person) -> HttpResponse:
    require_admin(request)
    link, address = None, suggested_address(request)
    if request.method == "POST":
        link = urljoin(address, invitations.invite(person))
        record(request, [person], "Made a login link.")
    shown = {"link": link, "days": invitations.LIFETIME.days}
    only_here = pairing.is_this_machine(urlsplit(address).hostname or "") and pairing.LAN_ADVICE
    return page(request, "invite", f"A login for {person}", person=person, only_here=only_here, **shown)


@of_person
def delete(request: HttpRequest, person: Person) -> HttpResponse:
    require_admin(request)
    typed = request.POST.get("name")
    if typed is not None and plain_name(typed).casefold() == plain_name(str(person)).casefold():
        with transaction.atomic():
            record(request, [person], "Deleted, with all their data.", DELETION)
            erase.begin(person)
        messages.success(request, f"The tokens of {person} are revoked, and their data is being deleted.")
        return redirect("admin:index")
    types = types_with_data(person)
    counts = {
        "Samples": sum(
            sample_type.raw_rows for sample_type in types if sample_type.identifier != catalog.RINGS
        ),
        "Workouts among them": Workout.objects.filter(person=person).count(),
        "Routes": Route.objects.filter(person=person).count(),
        "Ring days": sum(
            sample_type.raw_rows for sample_type in types if sample_type.identifier == catalog.RINGS
        ),
        "Aggregates": sum(sample_type.aggregate_rows for sample_type in types),
        "Live tokens": person.tokens.filter(revoked_at=None).count(),
    }
    return page(
        request,
        "delete",
        f"Delete {person}",
        person=person,
        counts=counts.items(),
        mistyped=typed is not None,
    )
