"""The page behind a one-use link, where the visitor chooses a login, or uses the one they have."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget

from accounts import invitations, second_factor
from accounts.admin.logging_in import limiting_failures
from accounts.admin.scope import page, use_own_language
from accounts.models import Invitation


class WelcomeForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget = UnfoldAdminTextInputWidget(
            {"autocapitalize": "none", "autofocus": True}
        )
        for name in ("password1", "password2"):
            self.fields[name].widget = UnfoldAdminPasswordWidget({"autocomplete": "new-password"})
        self.fields["username"].help_text = self.fields["password2"].help_text = ""
        self.fields["password1"].help_text = gettext("At least 8 characters, and not a common one.")

    def clean_username(self) -> str:
        # A member who sets a new password may keep their name.
        username = self.cleaned_data["username"]
        return username if username.lower() == self.instance.username.lower() else super().clean_username()


@never_cache
def welcome(request: HttpRequest) -> HttpResponse:
    invitation = invitations.find(request.GET.get("key", ""))
    if not invitation:
        return _ended(request)
    if "log_out" in request.POST:
        logout(request)
        return redirect(request.get_full_path())
    if request.user.is_authenticated and request.user != invitation.login:
        return _while_logged_in(request, invitation)
    return _choose_login(request, invitation)


def _while_logged_in(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    assert isinstance(request.user, User)
    use_own_language(request)
    can_add = invitations.can_add_to(invitation, request.user)
    if can_add and not second_factor.is_passed(request):
        return redirect_to_login(request.get_full_path(), reverse("admin:second_step"))
    if not (can_add and "add" in request.POST):
        return page(
            request, "welcome", gettext("You are logged in already"), invitation=invitation, can_add=can_add
        )
    if not invitations.accept(invitation, request.user):
        return _ended(request)
    messages.success(request, gettext("You can now see %(person)s.") % {"person": invitation.person})
    return redirect("admin:index")


@limiting_failures
def _choose_login(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    """Limited, since the form tells whether a user name is taken."""
    form = WelcomeForm(request.POST or None, instance=invitation.login)
    if not form.is_valid():
        shown = page(request, "welcome", gettext("Welcome"), form=form, invitation=invitation)
        return shown if invitations.working(pk=invitation.pk) else _ended(request)
    user = form.save(commit=False)
    if not invitations.accept(invitation, user):
        return _ended(request)
    login(request, user)
    return redirect("admin:index")


def _ended(request: HttpRequest) -> HttpResponse:
    """After a double click, the browser shows the answer to the second request."""
    made = invitations.login_made_by(request.GET.get("key", ""))
    if made and made == request.user:
        return redirect("admin:index")
    if made and made.username == request.POST.get("username", "").strip():
        text = gettext("The login %(login)s is ready. Log in with its password.")
        messages.success(request, text % {"login": made.username})
        return redirect("admin:login")
    response = page(request, "welcome", gettext("This link no longer works"))
    response.status_code = 404
    return response
