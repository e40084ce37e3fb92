"""The Logins pages, for admins only."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy
from django_mcpz.oauth.models import AccessToken, Client, RefreshToken
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice
from unfold.decorators import display
from unfold.forms import AdminPasswordChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldBooleanSwitchWidget

from accounts import assistants, invitations, second_factor, tokens
from accounts.admin.scope import AdminsOnly
from accounts.logins import end_sessions, role_of
from accounts.models import Person, Token

# django-otp's pages would show everyone's keys, and assistants are listed under Tokens.
admin.site.unregister([User, Group, StaticDevice, TOTPDevice, AccessToken, Client, RefreshToken])


def _is_only_admin(user: Model) -> bool:
    admins = User.objects.filter(is_superuser=True, is_active=True)
    return list(admins.values_list("pk", flat=True)) == [user.pk]


class RoleForm(forms.ModelForm):
    is_superuser = forms.BooleanField(
        label=gettext_lazy("Admin"),
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text=gettext_lazy("An admin sees everyone's data, and manages people, logins and backups."),
    )
    person = forms.ModelChoiceField(
        Person.objects.none(),
        label=gettext_lazy("Own person"),
        required=False,
        empty_label=gettext_lazy("Nobody"),
        widget=UnfoldAdminSelectWidget,
        help_text=gettext_lazy(
            "This login manages that person's data. To let it only look, use the person's Sharing tab."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        free = Person.objects.filter(Q(login=None) | Q(login=self.instance.pk), being_deleted=False)
        self.fields["person"].queryset = free  # type: ignore[attr-defined]
        self.initial["person"] = getattr(getattr(self.instance, "person", None), "pk", None)


class NewLoginForm(RoleForm, UserCreationForm):
    pass


class ChangeLoginForm(RoleForm):
    is_active = forms.BooleanField(
        label=pgettext_lazy("login", "Active"),
        required=False,
        widget=UnfoldBooleanSwitchWidget,
        help_text=gettext_lazy("Switch this off to end the login at once, without deleting it."),
    )

    def clean_username(self) -> str:
        name = self.cleaned_data["username"]
        alike = User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk)
        if "username" in self.changed_data and alike.exists():
            raise forms.ValidationError(gettext("Another login has that user name."))
        return name

    def clean(self) -> dict[str, Any]:
        # Locked until the change is saved, so that two admins cannot demote each other at once.
        list(User.objects.select_for_update().filter(is_superuser=True).order_by("pk"))
        values = super().clean() or {}
        if _is_only_admin(self.instance) and not (values["is_superuser"] and values["is_active"]):
            raise forms.ValidationError(gettext("This is the only admin. Make another login an admin first."))
        return values


@admin.register(User)
class LoginAdmin(UserAdmin, AdminsOnly):  # type: ignore[misc]
    form = ChangeLoginForm
    add_form = NewLoginForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "role", "is_active", "has_second_factor", "last_login"]
    list_select_related = ["person"]
    list_filter = []
    search_fields = []
    actions = None
    add_form_template = None
    list_before_template = "console/parts/login_buttons.html"
    change_form_after_template = "console/parts/login_actions.html"
    fieldsets = [(None, {"fields": ["username", "is_active", "is_superuser", "person"]})]
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "is_superuser", "person"]})]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("grants__person")

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_superuser and not (obj and _is_only_admin(obj))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """What goes with a login is only its own settings, which need no listing and no permission."""
        text = gettext("The login %(login)s. No health data is deleted.")
        return [text % {"login": user} for user in objs], {}, set(), []

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        # The theme's button puts its two words in English order. login_actions.html has our own.
        context["show_delete"] = False
        return super().render_change_form(request, context, *args, **kwargs)

    @display(description=gettext_lazy("Role"))
    def role(self, user: User) -> str:
        return role_of(user)

    @display(description=gettext_lazy("Second factor"), boolean=True)
    def has_second_factor(self, user: User) -> bool:
        return second_factor.app_of(user.pk) is not None

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True
        super().save_model(request, obj, form, change)
        if "person" in form.changed_data:
            Person.objects.filter(login=obj).update(login=None)
            if person := form.cleaned_data["person"]:
                Person.objects.filter(pk=person.pk).update(login=obj)
        if form.changed_data:
            invitations.end_links_of(obj)
            assistants.end_outdated(obj, request.user.get_username())
        # On activating too, for a login that was deactivated in some other way.
        if "is_active" in form.changed_data:
            end_sessions(obj)
        # It sees these people anyway, so a view of them could not be taken back.
        (obj.grants.all() if obj.is_superuser else obj.grants.filter(person__login=obj)).delete()
        was_admin = form.initial.get("is_superuser") and form.initial.get("is_active")
        if was_admin and not (obj.is_superuser and obj.is_active) and obj != request.user:
            _warn_of_tokens(request, obj)

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> Any:
        if isinstance(form, AdminPasswordChangeForm):
            return "Set a new password."
        values = form.cleaned_data
        said = {
            "username": f"Renamed from {form.initial.get('username')}.",
            "is_active": "Activated." if values.get("is_active") else "Deactivated.",
            "is_superuser": "Made an admin." if values["is_superuser"] else "No longer an admin.",
            "person": f"Now the login of {values['person']}."
            if values["person"]
            else "No longer anybody's own login.",
        }
        if add:
            return " ".join(["Added.", *(said[name] for name in ("is_superuser", "person") if values[name])])
        return " ".join(said[name] for name in form.changed_data)

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        if obj != request.user or (obj.is_superuser and obj.is_active):
            return super().response_change(request, obj)
        # They may no longer open the Logins pages.
        if obj.is_active:
            messages.success(request, gettext("Saved. Your login is no longer an admin."))
            return redirect("admin:index")
        messages.success(request, gettext("Saved. Your login is no longer active."))
        return redirect("admin:login")

    def response_delete(self, request: HttpRequest, obj_display: str, obj_id: Any) -> HttpResponse:
        if str(obj_id) != str(request.user.pk):
            return super().response_delete(request, obj_display, obj_id)
        messages.success(request, gettext("Your login is deleted."))
        return redirect("admin:login")

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        if obj.is_superuser and obj != request.user:
            _warn_of_tokens(request, obj)
        tokens.revoke(Token.objects.filter(login=obj), request.user.get_username(), "its login was deleted")
        super().delete_model(request, obj)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        person = self._person_of(request, object_id)
        return _offering_to_revoke(person, super().changeform_view(request, object_id, *args, **kwargs))

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        person = self._person_of(request, object_id)
        return _offering_to_revoke(person, super().delete_view(request, object_id, extra_context))

    def _person_of(self, request: HttpRequest, object_id: str | None) -> Person | None:
        user = self.get_object(request, object_id or "")
        return getattr(user, "person", None) if user and user.is_active and user != request.user else None


def _warn_of_tokens(request: HttpRequest, former_admin: User) -> None:
    if Token.objects.live().exists():
        text = gettext(
            "Any token that {login} issued still works. "
            '<a class="ph-link" href="{url}">Review the tokens</a>.'
        )
        url = reverse("admin:accounts_token_changelist")
        messages.warning(request, format_html(text, login=former_admin, url=url))


def _offering_to_revoke(person: Person | None, response: HttpResponse) -> HttpResponse:
    """A read token goes on working when its person's login has ended."""
    if not person or User.objects.filter(pk=person.login_id or 0, person=person, is_active=True).exists():
        return response
    readers = Token.objects.live().filter(person=person, kind=Token.Kind.READ)
    return redirect("admin:revoke_read_tokens", person.pk) if readers.exists() else response
