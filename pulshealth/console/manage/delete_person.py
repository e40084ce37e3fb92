"""Deleting a person."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext

from accounts.admin.history import record
from accounts.admin.scope import page, require_admin
from accounts.models import Person
from ingest import catalog, numbers
from ingest.models import Route, Workout
from ingest.sources import plain_name
from ingest.store import erase
from ingest.verdicts import LAST_SHOWN
from productapi.queries.types import types_with_rows
from pulshealth.console.access import of_person


@of_person
def delete(request: HttpRequest, person: Person) -> HttpResponse:
    require_admin(request)
    typed = request.POST.get("name")
    if typed is not None and plain_name(typed).casefold() == plain_name(str(person)).casefold():
        with transaction.atomic():
            record(request, [person], "Deleted, with all their data.")
            erase.begin(person, request.user.get_username())
        text = gettext("The tokens of %(person)s are revoked, and their data is being deleted.")
        messages.success(request, text % {"person": person})
        return redirect("admin:index")
    types = types_with_rows(person)
    counts = {
        gettext("Samples"): sum(
            sample_type.shown_rows for sample_type in types if sample_type.identifier != catalog.RINGS
        ),
        gettext("Workouts among them"): Workout.objects.filter(
            person=person, sample__verdict__lte=LAST_SHOWN
        ).count(),
        gettext("Routes"): Route.objects.filter(person=person, deletion=None).count(),
        gettext("Ring days"): sum(
            sample_type.shown_rows for sample_type in types if sample_type.identifier == catalog.RINGS
        ),
        gettext("Aggregates"): sum(sample_type.aggregate_rows for sample_type in types),
        gettext("Live tokens"): person.tokens.live().count(),
    }
    return page(
        request,
        "delete",
        gettext("Delete %(person)s") % {"person": person},
        person=person,
        counts=[(name, numbers.written(count)) for name, count in counts.items()],
        mistyped=typed is not None,
    )
