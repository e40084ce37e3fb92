"""The History page, and adding to it from a request."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from accounts import history
from accounts.admin.scope import AdminsOnly, wrapped
from accounts.models import HistoryEntry


def record(request: HttpRequest, subjects: Iterable[Any], message: str) -> None:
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
