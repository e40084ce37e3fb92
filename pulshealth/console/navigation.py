"""The sidebar."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext

from accounts.access import Access, allowed_people, manages_anyone
from ingest.models import Aggregate, Batch, DailyValue, Deletion, Import, Job, RefusedBatch, Sample, Workout

# The tables under Diagnostics. Its last link leads to all the others. Their names are not translated.
_MAIN_TABLES = (Sample, Workout, Aggregate, DailyValue, Batch, RefusedBatch, Import, Deletion, Job)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    def item(title: str, name: str, icon: str = "", exact: bool = False, **keys: Any) -> dict[str, Any]:
        link = reverse(f"admin:{name}", kwargs=keys)
        active = request.path == link if exact else request.path.startswith(link)
        return {"title": title, "link": link, "icon": icon, "active": active}

    home = item(gettext("Home"), "index", "home", exact=True)
    alerts = item(gettext("Alerts"), "alerts", "notifications", exact=True)
    own_alerts = item(gettext("Messages to me"), "own_alerts", "mail")
    tokens = item(gettext("Tokens"), "accounts_token_changelist", "key", exact=True)
    formats = item(gettext("Language and units"), "preferences", "straighten")
    settings = [item(gettext("Pair a phone"), "pair", "qr_code"), alerts, formats]
    if request.user.is_superuser:
        first = [home, item(gettext("People"), "accounts_person_changelist", "group"), tokens, own_alerts]
        settings += [
            item(gettext("Logins"), "auth_user_changelist", "badge"),
            item(gettext("Backups"), "pulshealth_backupevent_changelist", "backup"),
            item(gettext("History"), "accounts_historyentry_changelist", "history"),
        ]
    else:
        people = [
            item(
                gettext("My charts") if one.login_id == request.user.pk else str(one),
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
    rows = []
    for model in _MAIN_TABLES:
        title = capfirst(str(model._meta.verbose_name_plural))
        row = item(title, f"ingest_{model._meta.model_name}_changelist")
        rows.append({**row, "language": "en"})
    all_tables = item(gettext("All tables"), "app_list", app_label="ingest")
    if any(row["active"] for row in rows):
        all_tables["active"] = False
    rows.append(all_tables)
    return [
        {"items": first},
        {"title": gettext("Settings"), "collapsible": True, "separator": True, "items": settings},
        {"title": gettext("Diagnostics"), "collapsible": True, "separator": True, "items": rows},
    ]


def account_menu(request: HttpRequest) -> list[dict[str, str]]:
    return [
        {"title": gettext("Change password"), "link": reverse("admin:password_change")},
        {"title": gettext("Second factor"), "link": reverse("admin:second_factor")},
        {"title": gettext("Logged-in devices"), "link": reverse("admin:devices")},
    ]
