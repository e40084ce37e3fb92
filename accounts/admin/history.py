"""The History page, and adding to it from a request."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.models import CHANGE, LogEntry
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts import history
from accounts.admin.scope import AdminsOnly, require_admin, wrapped
from accounts.models import HistoryEntry


def record(request: HttpRequest, subjects: Iterable[Any], message: str, action: int = CHANGE) -> None:
    """`action` is ignored."""
    for subject in subjects:
        history.add(request.user.get_username(), subject, message)


@admin.register(HistoryEntry)
class HistoryEntryAdmin(AdminsOnly):
    fields = ["time", "who", "subject", "what"]
    list_display = ["time", "by", "about", "action"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "History"})

    def by(self, entry: HistoryEntry) -> str:
        return wrapped(entry.who)

    def about(self, entry: HistoryEntry) -> str:
        return wrapped(entry.subject)

    def action(self, entry: HistoryEntry) -> str:
        return wrapped(entry.what)


@admin.register(LogEntry)
class OldHistoryAdmin(AdminsOnly):
    """Django's own log is not used: it needs a login for each entry. Its address leads to ours."""

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require_admin(request)
        return redirect("admin:accounts_historyentry_changelist")

    def subject(self, entry: LogEntry) -> str:
        return entry.object_repr

    def what(self, entry: LogEntry) -> str:
        return entry.get_change_message() or entry.get_action_flag_display()
