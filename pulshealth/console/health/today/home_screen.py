"""What a phone needs to put Today on its home screen, and opening the console on Today."""

from urllib.parse import urlsplit

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import get_language, gettext

from accounts import preferences
from accounts.access import Access, allowed_people
from accounts.models import Person
from pulshealth.console.access import with_person


@with_person
def manifest(request: HttpRequest, person: Person) -> HttpResponse:
    address = reverse("admin:today", args=[person.pk])
    icons = []
    for size in (192, 512):
        icons.append(
            {
                "src": static(f"today/icon-{size}.png"),
                "sizes": f"{size}x{size}",
                "type": "image/png",
                "purpose": "any maskable",
            }
        )
    described = {
        "id": address,
        "name": gettext("Today: %(person)s") % {"person": person},
        "short_name": gettext("Today"),
        "lang": get_language(),
        "start_url": f"{address}?installed",
        # With the login page, which would otherwise open in a browser of its own.
        "scope": reverse("admin:index"),
        "display": "standalone",
        "background_color": "#ffffff",
        "theme_color": "#ffffff",
        "icons": icons,
    }
    return JsonResponse(described, content_type="application/manifest+json")


@with_person
def worker(request: HttpRequest, person: Person) -> HttpResponse:
    """The service worker. It is served below Today's address, since it controls only its own folder."""
    shown = {"offline_page": render_to_string("console/today/offline.html")}
    return render(request, "console/today/worker.js", shown, content_type="text/javascript")


def start_page(request: HttpRequest) -> str | None:
    """The address of the Today on which this login starts. None if it came by a link in the console."""
    person_id = preferences.current().starts_on_id
    if person_id is None or not allowed_people(request.user, Access.VIEW).filter(pk=person_id).exists():
        return None
    try:
        came_from = urlsplit(request.headers.get("Referer", "")).path
    except ValueError:
        came_from = ""
    logging_in = (reverse("admin:login"), reverse("admin:welcome"))
    if came_from.startswith(reverse("admin:index")) and not came_from.startswith(logging_in):
        return None
    return reverse("admin:today", args=[person_id])
