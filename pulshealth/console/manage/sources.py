"""A person's Sources page: what each has sent, their order, and leaving one out."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_noop, ngettext

from accounts.admin.history import record
from accounts.models import Person
from ingest import display, jobs, numbers
from ingest.feeds import shown_name
from ingest.instants import local_date
from ingest.models import Job
from productapi.queries import sources
from pulshealth import wording
from pulshealth.console.access import of_person, person_page

NAMED_TYPES = 4


@of_person
def sources_page(request: HttpRequest, person: Person) -> HttpResponse:
    ranked, feeds = sources.overview(person)
    if request.method == "POST":
        _choose(request, person, [source.name for source in ranked])
        return redirect(request.path)
    counting, left_out = [], []
    for source in ranked:
        if source.name in person.sources_left_out:
            left_out.append(_described(source, person.zone))
        else:
            counting.append(_described(source, person.zone))
    return person_page(
        request,
        person,
        "sources",
        counting=counting,
        left_out=left_out,
        feeds=[_described(feed, person.zone) for feed in feeds],
    )


@transaction.atomic
def _choose(request: HttpRequest, person: Person, names: list[str]) -> None:
    person = Person.objects.select_for_update(no_key=True).get(pk=person.pk)
    name, action = request.POST.get("source"), request.POST.get("action")
    counting = [source for source in names if source not in person.sources_left_out]
    if action == "usual order":
        person.source_order, done = [], gettext_noop("Put the sources in their usual order.")
    elif action == "up" and name in counting[1:]:
        above = counting[counting.index(name) - 1]
        person.source_order = _swapped(person.source_order, names, name, above)
        done = gettext_noop("Changed the order of the sources.")
    elif action == "leave out" and name in counting:
        person.sources_left_out, done = [*person.sources_left_out, name], gettext_noop("Left a source out.")
    elif action == "count" and name in person.sources_left_out:
        person.sources_left_out.remove(name)
        done = gettext_noop("Let a source count again.")
    else:
        message = gettext("Nothing was changed, since the sources are no longer as that page showed.")
        messages.warning(request, message)
        return
    person.days_zone = ""
    person.save(update_fields=["source_order", "sources_left_out", "days_zone"])
    jobs.enqueue(Job.Kind.RECALCULATE, person)
    record(request, [person], done)
    message = gettext("%(done)s The figures follow when the days have been recalculated.")
    messages.success(request, message % {"done": gettext(done)})


def _swapped(chosen: list[str], listed: list[str], name: str, above: str) -> list[str]:
    """The order to store once these two change places. Every other source keeps its own, even if left out."""
    order = list(dict.fromkeys(chosen + listed))
    lower, upper = order.index(name), order.index(above)
    order[lower], order[upper] = above, name
    # Those further down stay in their usual order, in which a new watch comes first.
    return order[: max(len(chosen), lower + 1, upper + 1)]


def _described(sent: sources.Sent, zone: str) -> dict[str, object]:
    days = ""
    if sent.samples:
        days = wording.days(local_date(sent.first_us, zone), local_date(sent.last_us, zone))
    names = sorted({display.type_name(identifier) for identifier in sent.types})
    types = ", ".join(names[:NAMED_TYPES])
    if len(names) > NAMED_TYPES:
        more = len(names) - NAMED_TYPES
        message = ngettext("%(types)s and %(count)s more", "%(types)s and %(count)s more", more)
        types = message % {"types": types, "count": numbers.written(more)}
    return {
        "sent": sent,
        "name": shown_name(sent.name) or gettext("Unnamed source"),
        "days": days,
        "types": types,
        "feeds": ", ".join(sorted(shown_name(feed.label) for feed in sent.feeds)),
    }
