"""The first page: what needs attention, how everyone is, and whether their phones sync."""

from datetime import datetime
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext

from accounts.access import Access, allowed_people, may
from accounts.admin.scope import page
from accounts.models import Person
from ingest.instants import from_datetime
from ingest.models import Job
from productapi.queries.syncing import last_phone_sync
from productapi.queries.types import types_with_rows
from pulshealth import wording
from pulshealth.alerts import conditions
from pulshealth.alerts.notices import Notice
from pulshealth.console.banners import shown_jobs
from pulshealth.console.health.finding_lines import Line, Standing
from pulshealth.console.health.glance import Glance
from pulshealth.console.notices import is_untold, notices_about, restore_notices, undismissed


class Card(NamedTuple):
    person: Person
    has_synced_phone: bool
    last_sync: str
    has_data: bool
    standing: Standing
    lines: list[Line]
    glance: Glance
    notices: list[Notice]
    # That nobody is told of their alerts. Home says it once for everyone.
    untold: Notice | None
    only_views: bool


def home(request: HttpRequest) -> HttpResponse:
    jobs = list(shown_jobs(request))
    cards = [_card(request, person) for person in allowed_people(request.user, Access.VIEW)]
    cards.sort(key=lambda card: card.standing.place())
    calm = [card for card in cards if card.has_data and not card.lines]
    steady = [card for card in calm if not card.standing.seen]

    if request.user.is_superuser:
        notices = undismissed(request, conditions.of_server())
    else:
        notices = undismissed(request, restore_notices(request))
    managed = [card for card in cards if not card.only_views]
    manages_data = any(card.has_data for card in managed)
    return page(
        request,
        "home",
        gettext("Home"),
        cards=cards,
        needy=[card for card in cards if card.lines],
        all_seen=[card for card in cards if card.standing.seen and not card.lines],
        steady=[card.person for card in steady],
        early=[card.person for card in steady if card.glance.is_too_early_for_trends],
        untold=[card for card in cards if card.untold],
        has_data=any(card.has_data or card.lines for card in cards),
        hides_intimate=any(card.person.hides_intimate for card in steady),
        notices=[notice for notice in notices if not notice.is_minor],
        below=[notice for notice in notices if notice.is_minor],
        jobs=jobs,
        getting_started=not manages_data and bool(managed or request.user.is_superuser),
    )


def job_progress(request: HttpRequest) -> HttpResponse:
    return JsonResponse(dict(shown_jobs(request).filter(state__in=Job.OPEN).values_list("pk", "percent")))


def _card(request: HttpRequest, person: Person) -> Card:
    types = types_with_rows(person)
    standing = Standing(request, person, types)
    notices = notices_about(request, person)
    phone_synced = last_phone_sync(person)
    return Card(
        person=person,
        has_synced_phone=bool(phone_synced),
        last_sync=_last_sync(person, phone_synced),
        has_data=bool(types),
        standing=standing,
        lines=standing.home_lines(),
        glance=Glance(person, types, request.user.pk),
        notices=[notice for notice in notices if not is_untold(notice)],
        untold=next(filter(is_untold, notices), None),
        only_views=not may(request.user, Access.MANAGE, person),
    )


def _last_sync(person: Person, phone_synced: datetime | None) -> str:
    if phone_synced:
        return gettext("Last sync %(ago)s") % {"ago": wording.ago(from_datetime(phone_synced))}
    if person.last_sync:
        ago = wording.ago(from_datetime(person.last_sync))
        return gettext("No phone has synced yet. Other data last arrived %(ago)s") % {"ago": ago}
    return gettext("No phone has synced yet")
