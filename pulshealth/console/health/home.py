"""The first page: what needs attention, how everyone is, and whether their phones sync."""

from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from accounts.access import Access, allowed_people, may
from accounts.admin.scope import page
from accounts.models import Person
from ingest.models import Job
from productapi.queries.syncing import last_phone_sync
from productapi.queries.types import types_with_rows
from pulshealth.alerts import conditions
from pulshealth.console.banners import shown_jobs
from pulshealth.console.health import glance
from pulshealth.console.notices import notices_about, restore_notices, undismissed


def home(request: HttpRequest) -> HttpResponse:
    jobs = list(shown_jobs(request))
    cards = [_card(request, person) for person in allowed_people(request.user, Access.VIEW)]
    cards.sort(key=lambda card: card["glance"].urgency, reverse=True)
    found = conditions.of_server() if request.user.is_superuser else restore_notices(request)
    notices = undismissed(request, found)
    managed = [card for card in cards if not card["only_views"]]
    has_data = any(card["has_data"] for card in managed)
    below = [notice for notice in notices if notice.is_minor]
    return page(
        request,
        "home",
        "Home",
        cards=cards,
        needy=[card for card in cards if any(card["glance"].urgency)],
        early=[card["person"] for card in cards if card["glance"].is_too_early_for_trends],
        has_data=any(card["has_data"] for card in cards),
        hides_intimate=any(card["person"].hides_intimate for card in cards),
        notices=[notice for notice in notices if notice not in below],
        below=below,
        jobs=jobs,
        getting_started=not has_data and bool(managed or request.user.is_superuser),
    )


def job_progress(request: HttpRequest) -> HttpResponse:
    return JsonResponse(dict(shown_jobs(request).filter(state__in=Job.OPEN).values_list("pk", "percent")))


def _card(request: HttpRequest, person: Person) -> dict[str, Any]:
    types = types_with_rows(person)
    return {
        "person": person,
        "last_phone_sync": last_phone_sync(person),
        "has_data": bool(types),
        "glance": glance.Glance(person, types, request.user.pk),
        "notices": notices_about(request, person),
        "only_views": not may(request.user, Access.MANAGE, person),
    }
