"""The base of every admin page: an admin sees everything, a member only what is their own."""

import re
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.urls import register_converter
from django.urls.converters import IntConverter
from unfold.admin import ModelAdmin

from accounts.people import visible_to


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
        return rows.filter(**{f"{self.person_path}__in": visible_to(request.user)})

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        return super().get_object(request, object_id) if re.fullmatch(Key.regex, object_id) else None

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_staff

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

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

    has_module_permission = has_view_permission


def require_admin(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied


def page(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    """Render templates/console/<template>.html with the admin's sidebar and header."""
    frame = admin.site.each_context(request)
    return TemplateResponse(request, f"console/{template}.html", {**frame, "title": title, **context})
