"""A person's Sharing tab: who can see them, and giving or taking back a view."""

from functools import partial
from typing import TYPE_CHECKING

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext, gettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from accounts import history, invitations
from accounts.access import widen_view
from accounts.admin.history import record
from accounts.logins import active_logins
from accounts.models import INTIMATE_HELP, INTIMATE_LABEL, Grant, Invitation, Person, Token
from pulshealth.console.access import of_person, person_page
from pulshealth.console.manage import login_links
from pulshealth.models import Subscription

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def _box(label: "StrOrPromise", help_text: "StrOrPromise") -> forms.BooleanField:
    return forms.BooleanField(label=label, help_text=help_text, required=False, widget=UnfoldBooleanWidget)


class ViewForm(forms.Form):
    routes = _box(
        gettext_lazy("Include the routes of workouts"), gettext_lazy("They show where someone lives.")
    )
    records = _box(
        gettext_lazy("Include lab results, clinical records and notes"),
        gettext_lazy("These may tell of intimate things too."),
    )
    intimate = _box(INTIMATE_LABEL, INTIMATE_HELP)
    carer = _box(
        gettext_lazy("As a carer"),
        gettext_lazy(
            "They may add readings and notes, keep the medicine list, log doses, and change the alert rules."
        ),
    )


class ChangeForm(ViewForm):
    """Changes an existing view. Only the boxes that were changed count, since the page may be an old one."""

    def __init__(self, grant: Grant, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=grant.options, auto_id=f"view_{grant.pk}_%s")
        for field in self.fields.values():
            field.show_hidden_initial = True

    @property
    def changes(self) -> dict[str, bool]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class GrantForm(ViewForm):
    field_order = ["login"]
    login = forms.ModelChoiceField(
        User.objects.none(),
        label=gettext_lazy("Login"),
        empty_label=gettext_lazy("Choose…"),
        widget=UnfoldAdminSelectWidget,
        error_messages={
            "invalid_choice": gettext_lazy("Nothing was changed. Choose a login that has no view yet.")
        },
    )

    def __init__(self, request: HttpRequest, person: Person) -> None:
        super().__init__(request.POST if "login" in request.POST else None)
        # A member is not told which logins there are, and shares by a link.
        self.offered = User.objects.none()
        if request.user.is_superuser:
            others = active_logins().filter(is_superuser=False).exclude(pk=person.login_id or 0)
            self.offered = others.exclude(grants__person=person)
        self.fields["login"].queryset = self.offered  # type: ignore[attr-defined]


class InviteForm(ViewForm):
    field_order = ["recipient"]
    recipient = forms.CharField(
        label=gettext_lazy("Their name"), max_length=100, widget=UnfoldAdminTextInputWidget
    )


@of_person
def sharing(request: HttpRequest, person: Person) -> HttpResponse:
    grants = list(person.grants.select_related("login"))
    waiting = invitations.working(person=person)
    if person.login:
        waiting += invitations.working(login=person.login)
    grant_form = GrantForm(request, person)
    invite_form = InviteForm(request.POST if "recipient" in request.POST else None, auto_id="invite_%s")
    if invite_form.is_valid():
        return _invite(request, person, **invite_form.cleaned_data)
    if grant_form.is_valid():
        _grant(request, person, **grant_form.cleaned_data)
        return redirect(request.path)
    if request.method == "POST" and not (grant_form.is_bound or invite_form.is_bound):
        _change(request, grants)
        _take_back(request, grants)
        login_links.cancel(request, waiting)
        return redirect(request.path)
    return person_page(
        request,
        person,
        "sharing",
        admins=User.objects.filter(is_superuser=True, is_active=True).order_by("username"),
        grants=[(grant, ChangeForm(grant)) for grant in grants],
        links=waiting,
        readers=Token.objects.live()
        .filter(Q(person=person) | Q(household=True) | Q(people=person))
        .exclude(kind=Token.Kind.DEVICE)
        .count(),
        grant_form=grant_form,
        invite_form=invite_form,
    )


def _invite(request: HttpRequest, person: Person, recipient: str, **options: bool) -> HttpResponse:
    make = partial(invitations.invite_viewer, person, recipient, request.user.pk, **options)
    purpose = Invitation(kind=Invitation.Kind.VIEWER, person=person, recipient=recipient)
    return login_links.link_page(request, purpose, recipient, make, person=person)


@transaction.atomic
def _grant(request: HttpRequest, person: Person, login: User, **options: bool) -> None:
    grant = widen_view(login, person, options)
    with history.in_english():
        record(request, [person], f"Gave {login} a view, {grant.extent}.")
    messages.success(request, gettext("%(login)s can now view %(person)s, %(extent)s.") % _facts(grant))


@transaction.atomic
def _change(request: HttpRequest, grants: list[Grant]) -> None:
    if "change" not in request.POST:
        return
    grant = next((grant for grant in grants if request.POST["change"] == str(grant.pk)), None)
    if grant is None:
        messages.error(request, gettext("Nothing was changed, since that view has been taken back."))
        return
    form = ChangeForm(grant, request.POST)
    if form.is_valid() and form.changes:
        Grant.objects.filter(pk=grant.pk).update(**form.changes)
        grant.refresh_from_db()
        with history.in_english():
            record(request, [grant.person], f"Changed the view of {grant.login}: {grant.extent}.")
    messages.success(request, gettext("%(login)s can view %(person)s, %(extent)s.") % _facts(grant))


@transaction.atomic
def _take_back(request: HttpRequest, grants: list[Grant]) -> None:
    for grant in grants:
        if request.POST.get("take_back") == str(grant.pk):
            grant.delete()
            Subscription.objects.filter(login=grant.login, person=grant.person).delete()
            record(request, [grant.person], f"Took back the view of {grant.login}.")
            messages.success(request, gettext("%(login)s can no longer view %(person)s.") % _facts(grant))


def _facts(grant: Grant) -> dict[str, object]:
    return {"login": grant.login, "person": grant.person, "extent": grant.extent}
