"""A person's Sharing tab: who can see them, and giving or taking back a view."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from accounts import invitations
from accounts.admin.history import record
from accounts.admin.scope import require_admin
from accounts.models import Grant, Invitation, Person, Token
from pulshealth.console.access import of_person, person_page
from pulshealth.console.manage import login_links


class ViewForm(forms.Form):
    routes = forms.BooleanField(
        label="Include the routes of workouts, which show where someone lives",
        required=False,
        widget=UnfoldBooleanWidget,
    )


class GrantForm(ViewForm):
    field_order = ["login"]
    # Typed, since a list would show a member every login.
    login = forms.CharField(
        label="Their user name", max_length=150, widget=UnfoldAdminTextInputWidget({"autocapitalize": "none"})
    )

    def __init__(self, request: HttpRequest, person: Person) -> None:
        super().__init__(request.POST if "login" in request.POST else None)
        self.person = person

    def clean_login(self) -> User:
        name, active = self.cleaned_data["login"], User.objects.filter(is_active=True)
        user = active.filter(username=name).first() or active.filter(username__iexact=name).first()
        if not user:
            raise forms.ValidationError(
                "No active login has that user name. An admin can invite somebody new."
            )
        if user.is_superuser or user.pk == self.person.login_id:
            raise forms.ValidationError(f"{user} can see all of this already.")
        return user


class InviteForm(ViewForm):
    field_order = ["recipient"]
    recipient = forms.CharField(label="Their name", max_length=100, widget=UnfoldAdminTextInputWidget)


@of_person
def sharing(request: HttpRequest, person: Person) -> HttpResponse:
    grants = list(person.grants.select_related("login"))
    waiting = invitations.working(person=person, kind=Invitation.Kind.VIEWER)
    grant_form = GrantForm(request, person)
    invite_form = InviteForm(request.POST if "recipient" in request.POST else None, auto_id="invite_%s")
    if invite_form.is_bound:
        require_admin(request)
        if invite_form.is_valid():
            return _invite(request, person, **invite_form.cleaned_data)
    elif grant_form.is_valid():
        _grant(request, person, **grant_form.cleaned_data)
        return redirect(request.path)
    elif request.method == "POST" and not grant_form.is_bound:
        _take_back(request, grants)
        login_links.cancel(request, waiting)
        return redirect(request.path)
    return person_page(
        request,
        person,
        "sharing",
        admins=User.objects.filter(is_superuser=True, is_active=True).order_by("username"),
        grants=grants,
        links=waiting,
        readers=Token.objects.live()
        .filter(Q(person=person) | Q(household=True), kind=Token.Kind.READ)
        .count(),
        grant_form=grant_form,
        invite_form=invite_form,
    )


def _invite(request: HttpRequest, person: Person, recipient: str, routes: bool) -> HttpResponse:
    title = f"A login for {recipient}, to view {person}"
    make = partial(invitations.invite_viewer, person, recipient, routes, request.user.pk)
    return login_links.link_page(request, title, recipient, make, person=person)


@transaction.atomic
def _grant(request: HttpRequest, person: Person, login: User, routes: bool) -> None:
    Grant.objects.update_or_create(login=login, person=person, defaults={"routes": routes})
    extent = f"{'with' if routes else 'without'} routes"
    record(request, [person], f"Gave {login} a view, {extent}.")
    messages.success(request, f"{login} can now view {person}, {extent}.")


@transaction.atomic
def _take_back(request: HttpRequest, grants: list[Grant]) -> None:
    for grant in grants:
        if request.POST.get("take_back") == str(grant.pk):
            grant.delete()
            record(request, [grant.person], f"Took back the view of {grant.login}.")
            messages.success(request, f"{grant.login} can no longer view {grant.person}.")
