"""The sidebar."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst

from accounts.access import Access, allowed_people, manages_anyone

_SYNC_LOGS = ("batch", "refusedbatch")


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    def item(title: str, name: str, icon: str = "", exact: bool = False, **keys: int) -> dict[str, Any]:
        link = reverse(f"admin:{name}", kwargs=keys)
        active = request.path == link if exact else request.path.startswith(link)
        return {"title": title, "link": link, "icon": icon, "active": active}

    home = item("Home", "index", "home", exact=True)
    alerts = item("Alerts", "alerts", "notifications", exact=True)
    own_alerts = item("Messages to me", "own_alerts", "mail")
    tokens = item("Tokens", "accounts_token_changelist", "key", exact=True)
    formats = item("Units and formats", "preferences", "straighten")
    settings = [item("Pair a phone", "pair", "qr_code"), alerts, formats]
    if request.user.is_superuser:
        first = [home, item("People", "accounts_person_changelist", "group"), tokens, own_alerts]
        settings += [
            item("Logins", "auth_user_changelist", "badge"),
            item("Backups", "pulshealth_backupevent_changelist", "backup"),
            item("History", "accounts_historyentry_changelist", "history"),
        ]
    else:
        people = [
            item(
                "My charts" if one.login_id == request.user.pk else str(one),
                "person",
                "monitoring",
                pk=one.pk,
            )
            for one in allowed_people(request.user, Access.VIEW)
        ]
        first = [home, *people, own_alerts]
        if not manages_anyone(request.user):
            return [{"items": [*first, formats]}]
        settings.append(tokens)
    tables = [
        model._meta for model in apps.get_app_config("ingest").get_models() if admin.site.is_registered(model)
    ]
    tables.sort(
        key=lambda table: (table.model_name not in _SYNC_LOGS, str(table.verbose_name_plural).lower())
    )
    rows = [
        item(capfirst(str(one.verbose_name_plural)), f"ingest_{one.model_name}_changelist") for one in tables
    ]
    return [
        {"items": first},
        {"title": "Settings", "collapsible": True, "separator": True, "items": settings},
        {"title": "Diagnostics", "collapsible": True, "separator": True, "items": rows},
    ]


def account_menu(request: HttpRequest) -> list[dict[str, str]]:
    return [
        {"title": "Change password", "link": reverse("admin:password_change")},
        {"title": "Second factor", "link": reverse("admin:second_factor")},
    ]
