from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.html import format_html
from unfold.decorators import display

from accounts import tokens
from accounts.admin import issuing
from accounts.admin.history import record
from accounts.admin.scope import ScopedAdmin, page
from accounts.models import Token
from accounts.people import visible_to


class PersonFilter(admin.SimpleListFilter):
    title = parameter_name = "person"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        return [(str(person.pk), str(person)) for person in visible_to(request.user)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Token]) -> QuerySet[Token]:
        chosen = self.value()
        if not chosen:
            return queryset
        return queryset.filter(person=int(chosen)) if chosen in dict(self.lookup_choices) else queryset.none()


@admin.register(Token)
class TokenAdmin(ScopedAdmin):
    list_display = ["name", "kind", "owner", "prefix", "created_at", "last_seen", "state", "revoke_link"]
    list_select_related = ["person"]
    list_filter = ["kind", PersonFilter]
    list_before_template = "console/parts/token_buttons.html"
    readonly_fields = ["kind", "owner", "prefix", "created_at", "last_seen", "state", "revoke_link"]
    fields = ["label", *readonly_fields]
    actions = ["revoke"]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_staff

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "person" or (lookup == "kind__exact" and value in Token.Kind.values)

    def get_urls(self) -> list[Any]:
        guarded = self.admin_site.admin_view
        return [
            path("pair/", guarded(issuing.pair), name="pair"),
            path("<key:pk>/status/", guarded(issuing.pairing_status), name="pairing_status"),
            path("<key:pk>/revoke/", guarded(self.revoke_one), name="revoke"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return issuing.issue_read_token(request)

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        # Saving the whole row could undo a revocation made since it was read.
        obj.save(update_fields=["label"])

    def revoke_one(self, request: HttpRequest, pk: int) -> HttpResponse:
        token = get_object_or_404(self.get_queryset(request), pk=pk)
        return self.revoke(request, Token.objects.filter(pk=token.pk))

    @admin.action(description="Revoke selected tokens")
    def revoke(self, request: HttpRequest, queryset: QuerySet[Token]) -> HttpResponse:
        live = queryset.filter(revoked_at=None).select_related("person")
        if "confirmed" not in request.POST:
            return page(request, "revoke", "Revoke tokens", tokens=live)
        with transaction.atomic():
            record(request, list(live), "Revoked.")
            count = tokens.revoke(queryset)
        self.message_user(request, f"{count} token{'' if count == 1 else 's'} revoked.")
        return redirect("admin:accounts_token_changelist")

    @display(description="Label")
    def name(self, token: Token) -> str:
        return token.label or "No label"

    @display(description="Person")
    def owner(self, token: Token) -> str:
        return token.owner

    @display(label={"live": "success", "revoked": "danger"})
    def state(self, token: Token) -> str:
        return "revoked" if token.revoked_at else "live"

    @display(description="Revoke")
    def revoke_link(self, token: Token) -> str:
        if token.revoked_at:
            return "–"
        return format_html(
            '<a class="ph-link" href="{}">Revoke</a>', reverse("admin:revoke", args=[token.pk])
        )
