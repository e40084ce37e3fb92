"""The History page, and adding to it from a request."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext, pgettext_lazy

from accounts import history
from accounts.admin.scope import AdminsOnly, wrapped
from accounts.models import HistoryEntry


def record(request: HttpRequest, subjects: Iterable[Any], message: str) -> None:
    for subject in subjects:
        history.add(request.user.get_username(), subject, message)


def _english_cell(text: str) -> str:
    return format_html('<span lang="en">{}</span>', wrapped(text))


@admin.register(HistoryEntry)
class HistoryEntryAdmin(AdminsOnly):
    fields = ["time", "who", "subject", "what"]
    list_display = ["time", "by", "about", "action"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": gettext("History")})

    @admin.display(description=pgettext_lazy("history", "By"))
    def by(self, entry: HistoryEntry) -> str:
        return _english_cell(entry.who)

    @admin.display(description=pgettext_lazy("history", "About"))
    def about(self, entry: HistoryEntry) -> str:
        return _english_cell(entry.subject)

    @admin.display(description=pgettext_lazy("history", "Action"))
    def action(self, entry: HistoryEntry) -> str:
        return _english_cell(entry.what)
