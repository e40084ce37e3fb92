"""The page behind a one-use link, where the visitor chooses a user name and a password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import login, logout
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget

from accounts import invitations
from accounts.admin.scope import page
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
        self.fields["password1"].help_text = "At least 8 characters, and not a common one."

    def clean_username(self) -> str:
        # A member who sets a new password may keep their name.
        username = self.cleaned_data["username"]
        return username if username.lower() == self.instance.username.lower() else super().clean_username()


@never_cache
def welcome(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("key", "")
    invitation = invitations.find(key)
    if not invitation:
        return _ended(request, key)
    if "log_out" in request.POST:
        logout(request)
        return redirect(request.get_full_path())
    if request.user.is_authenticated and request.user != invitation.login:
        return page(request, "welcome", "You are logged in already", invitation=invitation)
    return _choose_login(request, invitation) or _ended(request, key)


def _choose_login(request: HttpRequest, invitation: Invitation) -> HttpResponse | None:
    """None if another request has used the link meanwhile."""
    form = WelcomeForm(request.POST or None, instance=invitation.login)
    if not form.is_valid():
        shown = page(request, "welcome", "Welcome", form=form, invitation=invitation)
        return shown if invitations.working(pk=invitation.pk) else None
    user = form.save(commit=False)
    if not invitations.accept(invitation, user):
        return None
    login(request, user)
    return redirect("admin:index")


def _ended(request: HttpRequest, key: str) -> HttpResponse:
    """After a double click, the browser shows the answer to the second request."""
    made = invitations.login_made_by(key)
    if made and made == request.user:
        return redirect("admin:index")
    if made and made.username == request.POST.get("username", "").strip():
        messages.success(request, f"The login {made.username} is ready. Log in with its password.")
        return redirect("admin:login")
    response = page(request, "welcome", "This link no longer works")
    response.status_code = 404
    return response
