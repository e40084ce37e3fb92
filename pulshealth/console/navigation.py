"""The sidebar."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst

from accounts.access import Access, allowed_people, manages_anyone

_LISTED_ABOVE = {"batch", "refusedbatch"}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    def item(title: str, name: str, icon: str = "", exact: bool = False, **keys: int) -> dict[str, Any]:
        link = reverse(f"admin:{name}", kwargs=keys)
        active = request.path == link if exact else request.path.startswith(link)
        return {"title": title, "link": link, "icon": icon, "active": active}

    home = item("Home", "index", "home", exact=True)
    alerts = item("Alerts", "alerts", "notifications", exact=True)
    own_alerts = item("Messages to me", "own_alerts", "mail")
    pair = item("Pair a phone", "pair", "qr_code")
    tokens = item("Tokens", "accounts_token_changelist", "key", exact=True)
    formats = item("Units and formats", "preferences", "straighten")
    if request.user.is_superuser:
        listed_above = _LISTED_ABOVE
        household = [
            home,
            alerts,
            own_alerts,
            pair,
            item("People", "accounts_person_changelist", "group"),
            tokens,
            item("Batches", "ingest_batch_changelist", "sync"),
            item("Refused batches", "ingest_refusedbatch_changelist", "sync_problem"),
            item("Logins", "auth_user_changelist", "badge"),
            item("Backups", "pulshealth_backupevent_changelist", "backup"),
            item("History", "accounts_historyentry_changelist", "history"),
            formats,
        ]
    else:
        # A member comes for their own health, so the sync logs go with the other tables.
        listed_above = set()
        charts = [
            item(
                "My charts" if person.login_id == request.user.pk else str(person),
                "person",
                "monitoring",
                pk=person.pk,
            )
            for person in allowed_people(request.user, Access.VIEW)
        ]
        if not manages_anyone(request.user):
            return [{"items": [home, *charts, own_alerts, formats]}]
        household = [home, *charts, alerts, own_alerts, pair, tokens, formats]
    tables = [
        item(capfirst(str(model._meta.verbose_name_plural)), f"ingest_{model._meta.model_name}_changelist")
        for model in apps.get_app_config("ingest").get_models()
        if admin.site.is_registered(model) and model._meta.model_name not in listed_above
    ]
    tables.sort(key=lambda entry: entry["title"].lower())
    return [
        {"items": household},
        {"title": "Stored rows", "collapsible": True, "separator": True, "items": tables},
    ]


def account_menu(request: HttpRequest) -> list[dict[str, str]]:
    return [
        {"title": "Change password", "link": reverse("admin:password_change")},
        {"title": "Second factor", "link": reverse("admin:second_factor")},
    ]
