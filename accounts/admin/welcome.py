"""The page behind a one-use link, where the visitor chooses a user name and a password."""

from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from unfold.widgets import UnfoldAdminPasswordWidget, UnfoldAdminTextInputWidget

from accounts import invitations
from accounts.admin.scope import page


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
        return username if username == self.instance.username else super().clean_username()


@never_cache
def welcome(request: HttpRequest) -> HttpResponse:
    if invitation := invitations.find(request.GET.get("key", "")):
        person = invitation.person
        form = WelcomeForm(request.POST or None, instance=person.login if person else None)
        if not form.is_valid():
            return page(request, "welcome", "Welcome", form=form, person=person)
        user = form.save(commit=False)
        if invitations.accept(invitation, user):
            login(request, user)
            return redirect("admin:index")
    response = page(request, "welcome", "This link no longer works")
    response.status_code = 404
    return response
