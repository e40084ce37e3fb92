"""The base of every admin page: an admin sees everything, a member only what is their own."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import register_converter
from django.urls.converters import IntConverter
from django.utils import translation
from django.utils.html import format_html
from unfold.admin import ModelAdmin

from accounts import history, preferences
from accounts.access import allowed_people, manages_anyone

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Key(IntConverter):
    """A row's key in a URL. A longer number would overflow SQLite's integers."""

    regex = "[0-9]{1,18}"


register_converter(Key, "key")


class ScopedAdmin(ModelAdmin):
    """Read-only, unless a subclass allows more."""

    person_path = "person"
    show_facets = admin.ShowFacets.NEVER

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows = super().get_queryset(request)
        if request.user.is_superuser:
            return rows
        return rows.filter(**{f"{self.person_path}__in": allowed_people(request.user)})

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        return super().get_object(request, object_id) if re.fullmatch(Key.regex, object_id) else None

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        changes = (
            f"{form[name].label} is now {form.cleaned_data[name] or 'not set'}." for name in form.changed_data
        )
        with history.in_english():
            return "Added." if add else " ".join(changes)

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> None:
        self.log_change(request, obj, message)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> None:
        if message:
            history.add(request.user.get_username(), obj, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> None:
        for obj in queryset:
            history.add(request.user.get_username(), obj, "Deleted.")

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        require_admin(request)
        return redirect("admin:accounts_historyentry_changelist")

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        # Kept, since the admin asks this twice for each table on every page.
        if "manages_anyone" not in vars(request):
            vars(request)["manages_anyone"] = manages_anyone(request.user)
        return vars(request)["manages_anyone"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class AdminsOnly(ScopedAdmin):
    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request) if request.user.is_superuser else self.model.objects.none()

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_superuser


def wrapped(text: str) -> str:
    """For a cell of a list, so that long text does not push the other columns out of view."""
    return format_html('<span class="ph-wrapped">{}</span>', text)


def require_admin(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied


def require_manager(request: HttpRequest) -> None:
    """For a page that is about nobody in particular, and not for those who only view."""
    if not manages_anyone(request.user):
        raise PermissionDenied


def use_own_language(request: HttpRequest) -> None:
    """For a page outside the site's `admin_view`. The login's language holds until the request ends."""
    translation.activate(preferences.of_request(request).language)


def page(request: HttpRequest, template: str, title: "StrOrPromise", **context: Any) -> TemplateResponse:
    """Render templates/console/<template>.html with the admin's sidebar and header."""
    frame = admin.site.each_context(request)
    return TemplateResponse(request, f"console/{template}.html", {**frame, "title": title, **context})
