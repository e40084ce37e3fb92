"""The sidebar."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst

_LISTED_ABOVE = {"batch", "refusedbatch"}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    def item(title: str, name: str, icon: str = "", exact: bool = False) -> dict[str, Any]:
        link = reverse(f"admin:{name}")
        active = request.path == link if exact else request.path.startswith(link)
        return {"title": title, "link": link, "icon": icon, "active": active}

    household = [
        item("Home", "index", "home", exact=True),
        item("Pair a phone", "pair", "qr_code"),
        item("People", "accounts_person_changelist", "group"),
        item("Tokens", "accounts_token_changelist", "key", exact=True),
        item("Batches", "ingest_batch_changelist", "sync"),
        item("Refused batches", "ingest_refusedbatch_changelist", "sync_problem"),
    ]
    if request.user.is_superuser:
        household += [
            item("Logins", "auth_user_changelist", "badge"),
            item("Backups", "pulshealth_backupevent_changelist", "backup"),
            item("History", "admin_logentry_changelist", "history"),
        ]
    tables = [
        item(capfirst(str(model._meta.verbose_name_plural)), f"ingest_{model._meta.model_name}_changelist")
        for model in apps.get_app_config("ingest").get_models()
        if admin.site.is_registered(model) and model._meta.model_name not in _LISTED_ABOVE
    ]
    tables.sort(key=lambda entry: entry["title"].lower())
    return [
        {"items": household},
        {"title": "Stored rows", "collapsible": True, "separator": True, "items": tables},
    ]
