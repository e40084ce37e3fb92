from collections.abc import Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.formats import localize
from django.utils.html import format_html
from django.utils.timezone import localtime
from django.utils.translation import gettext, gettext_lazy, ngettext, pgettext_lazy
from unfold.decorators import display

from accounts import tokens
from accounts.access import allowed_people, manages_anyone
from accounts.admin import issuing
from accounts.admin.scope import ScopedAdmin, page, wrapped
from accounts.models import Token
from accounts.people import default_person_problem

_STATES = {
    "live": pgettext_lazy("token", "live"),
    "expired": pgettext_lazy("token", "expired"),
    "ended": pgettext_lazy("token", "ended"),
    "revoked": pgettext_lazy("token", "revoked"),
}
_COLOURS = {"live": "success", "expired": "warning", "ended": "warning", "revoked": "danger"}


class PersonFilter(admin.SimpleListFilter):
    title = gettext_lazy("person")
    parameter_name = "person"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[str, str]]:
        return [(str(person.pk), str(person)) for person in allowed_people(request.user)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Token]) -> QuerySet[Token]:
        chosen = self.value()
        if not chosen:
            return queryset
        return (
            queryset.filter(Q(person=int(chosen)) | Q(people=int(chosen)))
            if chosen in dict(self.lookup_choices)
            else queryset.none()
        )


@admin.register(Token)
class TokenAdmin(ScopedAdmin):
    list_display = [
        "name",
        "revoke_link",
        "state",
        "kind",
        "owner",
        "prefix",
        "created_at",
        "last_seen",
        "expires",
    ]
    list_select_related = ["person"]
    list_filter = ["kind", PersonFilter]
    list_before_template = "console/parts/token_buttons.html"
    readonly_fields = [
        "kind",
        "owner",
        "prefix",
        "created_at",
        "last_seen",
        "expires",
        "plain_state",
        "revoke_link",
    ]
    actions = ["revoke"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        """A member sees their person's tokens, and the assistants that they have connected."""
        own = super().get_queryset(request)
        if not request.user.is_superuser:
            own = Token.objects.filter(Q(pk__in=own.values("pk")) | Q(login=request.user.pk))
        return own.prefetch_related("people")

    def get_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        if obj and obj.kind != Token.Kind.DEVICE:
            return ["label", "records", "reads_intimate", *self.readonly_fields]
        return ["label", *self.readonly_fields]

    def get_readonly_fields(self, request: HttpRequest, obj: Token | None = None) -> list[str]:
        return ["reads_intimate", *self.readonly_fields]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return manages_anyone(request.user)

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "person" or (lookup == "kind__exact" and value in Token.Kind.values)

    def get_urls(self) -> list[Any]:
        guarded = self.admin_site.admin_view
        return [
            path("pair/", guarded(issuing.pair), name="pair"),
            path("of/<key:pk>/revoke/", guarded(self.offer_to_revoke), name="revoke_read_tokens"),
            path("<key:pk>/revoke/", guarded(self.revoke_one), name="revoke"),
            *super().get_urls(),
        ]

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return issuing.issue_read_token(request)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        token = context["original"]
        if token.household and token.state == "live" and (problem := default_person_problem()):
            messages.warning(request, problem)
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        # Saving the whole row could undo a revocation made since it was read.
        obj.save(update_fields=form.changed_data)

    def revoke_one(self, request: HttpRequest, pk: int) -> HttpResponse:
        token = get_object_or_404(self.get_queryset(request), pk=pk)
        return self.revoke(request, Token.objects.filter(pk=token.pk))

    def offer_to_revoke(self, request: HttpRequest, pk: int) -> HttpResponse:
        person = get_object_or_404(allowed_people(request.user), pk=pk)
        readers = Token.objects.live().filter(person=person, kind=Token.Kind.READ)
        if "confirmed" in request.POST:
            return self.revoke(request, readers)
        return page(
            request, "revoke", gettext("Revoke their read tokens too?"), tokens=readers, offered=person
        )

    @admin.action(description=gettext_lazy("Revoke selected tokens"))
    def revoke(self, request: HttpRequest, queryset: QuerySet[Token]) -> HttpResponse:
        if "confirmed" not in request.POST:
            unrevoked = queryset.filter(revoked_at=None).select_related("person")
            return page(request, "revoke", gettext("Revoke tokens"), tokens=unrevoked)
        count = tokens.revoke(queryset, request.user.get_username())
        text = ngettext("%(count)s token revoked.", "%(count)s tokens revoked.", count)
        self.message_user(request, text % {"count": count})
        return redirect("admin:accounts_token_changelist")

    @display(description=pgettext_lazy("token", "Label"))
    def name(self, token: Token) -> str:
        return wrapped(token.label or gettext("No label"))

    @display(description=gettext_lazy("Person"))
    def owner(self, token: Token) -> str:
        return wrapped(token.owner)

    @display(description=pgettext_lazy("token", "State"))
    def plain_state(self, token: Token) -> str:
        return str(_STATES[token.state])

    @display(description=pgettext_lazy("token", "State"), label=_COLOURS)
    def state(self, token: Token) -> tuple[str, str]:
        """Only a list draws a label, whose colour it finds by the first of the two."""
        return token.state, self.plain_state(token)

    @display(description=gettext_lazy("Reads intimate data"))
    def reads_intimate(self, token: Token) -> str:
        if token.intimate:
            return gettext("Yes")
        return gettext("No. To allow it, connect the assistant again.")

    @display(description=pgettext_lazy("token", "Expires"))
    def expires(self, token: Token) -> str:
        return localize(localtime(token.expires_at)) if token.expires_at else gettext("Never")

    @display(description=gettext_lazy("Revocation"))
    def revoke_link(self, token: Token) -> str:
        if token.revoked_at:
            when = localize(localtime(token.revoked_at))
            who = gettext(tokens.SERVER) if token.revoked_by == tokens.SERVER else token.revoked_by
            return wrapped(f"{who}, {when}" if who else when)
        url = reverse("admin:revoke", args=[token.pk])
        return format_html('<a class="ph-link" href="{}">{}</a>', url, gettext("Revoke"))
