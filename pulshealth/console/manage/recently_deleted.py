"""A person's Recently deleted page."""

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_lazy

from accounts.admin.history import record
from accounts.models import Person
from ingest import display
from ingest.instants import local_date
from ingest.store.deletions import marking, purging, undeleting
from productapi.queries import deleted
from pulshealth import wording
from pulshealth.console.access import of_person, person_page

LISTED = 50
_RESTORING = gettext_lazy("The samples are being restored. They leave this page when they are back.")


@of_person
def recently_deleted(request: HttpRequest, person: Person) -> HttpResponse:
    groups = deleted.groups(person)
    waiting = [group for group in groups if not group.parts[0].restoring]
    if request.method == "POST":
        _act(request, person, waiting)
        return redirect(request.path)
    listed = Paginator(groups, LISTED).get_page(request.GET.get("page"))
    rows = []
    for group in listed:
        name = display.type_name(group.sample_type.identifier)
        when = display.moment(group.parts[0].deleted_us, person.zone)
        first, last = (local_date(edge, person.zone) for edge in group.span)
        rows.append((group, name, when, wording.days(first, last)))
    shown = {"rows": rows, "listed": listed, "days": settings.PULS_DELETED_KEEP_DAYS}
    return person_page(request, person, "deleted", missing=sum(one.missing for one in waiting), **shown)


def _act(request: HttpRequest, person: Person, groups: list[deleted.Group]) -> None:
    """Restore or purge a group. The button names the last deletion shown, so later ones are not purged."""
    recent = marking.recent(person.pk).filter(restoring=False)
    if request.POST.get("restore") == "all" and groups:
        undeleting.begin(person, recent)
        record(request, [person], "Restored all recently deleted samples.")
        messages.success(request, _RESTORING)
        return
    for group in groups:
        keys, first = {str(part.pk) for part in group.parts}, group.parts[0]
        chosen = recent.filter(
            type=first.type_id, token=first.token_id, pk__range=(first.pk, group.parts[-1].pk)
        )
        if request.POST.get("restore") in keys:
            undeleting.begin(person, chosen)
            record(request, [person], f"Restored deleted samples of {group.sample_type}.")
            messages.success(request, _RESTORING)
            return
        if request.POST.get("purge") in keys:
            shown = [part for part in group.parts if part.pk <= int(request.POST["purge"])]
            purging.delete_now(person.pk, chosen.filter(pk__lte=shown[-1].pk))
            count = sum(part.samples for part in shown)
            record(request, [person], f"Deleted {count:,} samples of {group.sample_type} for good.")
            message = gettext("Those samples of %(type)s can no longer be restored.")
            messages.success(request, message % {"type": display.type_name(group.sample_type.identifier)})
            return
    messages.warning(
        request,
        gettext(
            "Nothing was changed: those samples are no longer waiting here. "
            "They are restored, being restored, or deleted for good."
        ),
    )
