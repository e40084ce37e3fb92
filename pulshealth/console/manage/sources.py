"""A person's Sources page: what each has sent, their order, and leaving one out."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.admin.history import record
from accounts.models import Person
from ingest import display, jobs
from ingest.instants import local_date
from ingest.models import Job
from productapi.queries import sources
from pulshealth.console.access import of_person, person_page

NAMED_TYPES = 4


@of_person
def sources_page(request: HttpRequest, person: Person) -> HttpResponse:
    found, feeds = sources.overview(person)
    if request.method == "POST":
        _choose(request, person, [one.name for one in found])
        return redirect(request.path)
    return person_page(
        request,
        person,
        "sources",
        counting=[_described(one) for one in found if one.name not in person.sources_left_out],
        left_out=[_described(one) for one in found if one.name in person.sources_left_out],
        feeds=list(map(_described, feeds)),
    )


@transaction.atomic
def _choose(request: HttpRequest, person: Person, names: list[str]) -> None:
    person = Person.objects.select_for_update(no_key=True).get(pk=person.pk)
    name, action = request.POST.get("source"), request.POST.get("action")
    counting = [one for one in names if one not in person.sources_left_out]
    if action == "usual order":
        person.source_order, done = [], "Put the sources in their usual order."
    elif action == "up" and name in counting[1:]:
        place = counting.index(name)
        # Those further down keep their usual order, which also knows a watch by its device.
        first = [*counting[: place - 1], name, counting[place - 1]]
        person.source_order = list(dict.fromkeys(first + person.source_order))
        done = "Changed the order of the sources."
    elif action == "leave out" and name in counting:
        person.sources_left_out, done = [*person.sources_left_out, name], "Left a source out."
    elif action == "count" and name in person.sources_left_out:
        person.sources_left_out.remove(name)
        done = "Let a source count again."
    else:
        messages.warning(request, "Nothing was changed, since the sources are no longer as that page showed.")
        return
    person.days_zone = ""
    person.save(update_fields=["source_order", "sources_left_out", "days_zone"])
    jobs.enqueue(Job.Kind.RECALCULATE, person)
    record(request, [person], done)
    messages.success(request, f"{done} The figures follow when the days have been recalculated.")


def _described(sent: sources.Sent) -> dict[str, object]:
    days = (display.day(local_date(edge, "UTC")) for edge in (sent.first_us, sent.last_us) if sent.samples)
    names = sorted(sent.types)
    more = f" and {len(names) - NAMED_TYPES:,} more" if len(names) > NAMED_TYPES else ""
    return {
        "sent": sent,
        "days": " to ".join(dict.fromkeys(days)),
        "types": ", ".join(names[:NAMED_TYPES]) + more,
        "feeds": ", ".join(sorted(feed.label for feed in sent.feeds)),
    }
