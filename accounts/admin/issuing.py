"""The pages that issue a token. The secret appears in that one response and is never stored."""

import json
import shlex
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext, gettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget, UnfoldBooleanWidget

from accounts import oauth, pairing, phone_apps, tokens
from accounts.access import allowed_people
from accounts.admin.history import record
from accounts.admin.people import warn_if_taken
from accounts.admin.scope import page, require_manager
from accounts.models import Person, Token
from accounts.people import adopt_zone, default_person_problem, next_user_id
from accounts.phone_apps import App

NEW_PERSON = "new"
HOUSEHOLD = "household"
REPEAT_WITHIN = timedelta(minutes=1)
_LIFETIMES = [
    ("", gettext_lazy("Never")),
    (1, gettext_lazy("After a day")),
    (7, gettext_lazy("After a week")),
    (30, gettext_lazy("After 30 days")),
    (90, gettext_lazy("After 90 days")),
    (365, gettext_lazy("After a year")),
]


class TokenForm(forms.Form):
    admin_choice = (HOUSEHOLD, gettext_lazy("The whole household"))

    person = forms.ChoiceField(label=gettext_lazy("Whose data may it read?"), widget=UnfoldAdminSelectWidget)
    label = forms.CharField(
        label=gettext_lazy("What is it for?"),
        max_length=100,
        widget=UnfoldAdminTextInputWidget({"placeholder": "Home Assistant"}),
    )
    # Random for each showing of the form. See `secret`.
    nonce = forms.CharField(required=False, widget=forms.HiddenInput, initial=tokens.new_secret)

    def __init__(self, request: HttpRequest, **initial: Any) -> None:
        require_manager(request)
        data = request.POST if request.method == "POST" else None
        super().__init__(data, initial={"person": request.GET.get("person"), **initial})
        self.user = request.user
        self.people = {str(person.pk): person for person in allowed_people(request.user)}
        choices: list[tuple[str, Any]] = [(pk, str(person)) for pk, person in self.people.items()]
        if self.must_choose():
            choices.insert(0, ("", gettext("Choose…")))
        if request.user.is_superuser:
            choices.append(self.admin_choice)
        self.fields["person"].choices = choices  # type: ignore[attr-defined]

    def must_choose(self) -> bool:
        """Whether the form starts with nobody chosen."""
        return len(self.people) > 1

    def secret(self) -> str:
        """The same for both requests of a double click, so that the second can show the first one's token."""
        sent = [self.user.pk, *(self.data.get(name) for name in self.fields)]
        return salted_hmac("token form", repr(sent), algorithm="sha256").hexdigest()

    def just_issued(self) -> Token | None:
        recent = Token.objects.live().filter(created_at__gt=timezone.now() - REPEAT_WITHIN)
        return recent.filter(digest=tokens.digest(self.secret())).first() if self.is_bound else None

    @transaction.atomic
    def issue(self, request: HttpRequest, kind: str) -> tuple[Token, str]:
        # Locked, so that the second request of a double click waits for the first.
        User.objects.select_for_update().get(pk=self.user.pk or 0)
        values, secret = self.cleaned_data, self.secret()
        if token := self.just_issued():
            return token, secret
        is_new = values["person"] == NEW_PERSON
        person = _add_person(request, values["name"]) if is_new else self.people.get(values["person"])
        return tokens.issue(
            kind,
            person,
            values["label"],
            household=person is None,
            records=values.get("records", False),
            expires_days=values.get("expires"),
            secret=secret if values["nonce"] and not tokens.find(secret) else "",
            by=self.user.get_username(),
        )


class ReadTokenForm(TokenForm):
    expires = forms.TypedChoiceField(
        label=gettext_lazy("When does it expire?"),
        choices=_LIFETIMES,
        coerce=int,
        required=False,
        widget=UnfoldAdminSelectWidget,
    )
    records = forms.BooleanField(
        label=gettext_lazy("Include lab results, clinical records and notes"),
        required=False,
        widget=UnfoldBooleanWidget,
    )


class PairingForm(TokenForm):
    admin_choice = (NEW_PERSON, gettext_lazy("Somebody new…"))
    field_order = ["person", "name", "app", "label", "address"]

    app = forms.ChoiceField(
        label=gettext_lazy("Which app will send the data?"),
        choices=App,
        required=False,
        widget=UnfoldAdminSelectWidget,
    )
    # The browser's. Unlike the PulsHealth app, the others do not name the phone's zone.
    zone = forms.CharField(required=False, widget=forms.HiddenInput({"data-guess-zone": ""}))
    taken_name = forms.CharField(required=False, widget=forms.HiddenInput)
    person = forms.ChoiceField(label=gettext_lazy("Whose phone is it?"), widget=UnfoldAdminSelectWidget)
    name = forms.CharField(
        label=gettext_lazy("Their name"), max_length=100, required=False, widget=UnfoldAdminTextInputWidget
    )
    label = forms.CharField(
        label=gettext_lazy("Name the phone"),
        max_length=100,
        widget=UnfoldAdminTextInputWidget({"placeholder": gettext_lazy("Blue iPhone")}),
    )
    address = forms.CharField(
        label=gettext_lazy("The address that the phone will use"),
        max_length=300,
        widget=UnfoldAdminTextInputWidget,
    )

    def must_choose(self) -> bool:
        # A second phone is usually somebody else's, whose data would be mixed into the first person's.
        if self.user.is_superuser and any(map(_has_phone, self.people.values())):
            return True
        return super().must_choose()

    def clean_app(self) -> App:
        return App(self.cleaned_data["app"] or App.PULSHEALTH)

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if self.cleaned_data.get("person") == NEW_PERSON and not self.just_issued():
            if not name:
                raise forms.ValidationError(gettext("Give the new person a name."))
            warn_if_taken(self, name)
        return name

    def clean_address(self) -> str:
        typed = self.cleaned_data["address"]
        try:
            return pairing.clean_base_url(typed if "://" in typed else f"http://{typed}")
        except pairing.BadAddress as error:
            raise forms.ValidationError(error.sentence) from None


def issue_read_token(request: HttpRequest) -> HttpResponse:
    form = ReadTokenForm(request)
    if not form.is_valid():
        return page(
            request, "read_token", gettext("New read token"), form=form, login_url=oauth.resource(request)
        )
    token, secret = form.issue(request, Token.Kind.READ)
    return page(
        request,
        "read_token",
        gettext("New read token"),
        token=token,
        **_ways_to_use(token, secret, _here(request)),
    )


def _ways_to_use(token: Token, secret: str, base_url: str) -> dict[str, str]:
    bearer, route = f"Bearer {secret}", "users" if token.household else "summary"
    server = {"type": "http", "url": f"{base_url}/mcp", "headers": {"Authorization": bearer}}
    # Claude Desktop splits an argument at its spaces on Windows, so the header's value goes by a variable.
    arguments = ["-y", "mcp-remote", server["url"], "--header", "Authorization:${AUTHORIZATION}"]
    arguments += ["--allow-http"] * base_url.startswith("http:")
    bridge = {"command": "npx", "args": arguments, "env": {"AUTHORIZATION": bearer}}
    return {
        "secret": secret,
        "problem": default_person_problem() if token.household else "",
        "base_url": base_url,
        "curl": shlex.join(["curl", "-H", f"Authorization: {bearer}", f"{base_url}/v1/{route}"]),
        "mcp_configuration": json.dumps({"mcpServers": {"pulshealth": server}}, indent=2),
        "desktop_configuration": json.dumps({"mcpServers": {"pulshealth": bridge}}, indent=2),
        "claude_code": shlex.join(
            [
                "claude",
                "mcp",
                "add",
                "--transport",
                "http",
                "pulshealth",
                f"{base_url}/mcp",
                "--header",
                f"Authorization: {bearer}",
            ]
        ),
    }


def pair(request: HttpRequest) -> HttpResponse:
    form = PairingForm(request, address=suggested_address(request))
    valid = form.is_valid()
    chosen = getattr(form, "cleaned_data", {})
    address, app = chosen.get("address") or form.initial["address"], chosen.get("app", App.PULSHEALTH)
    problem = _problem(request, address, app)
    # If no phone can use the address, show the warning first. Submitting the form again shows the code.
    if not valid or (problem and request.POST.get("warned_of") != address):
        return page(request, "pair", gettext("Pair a phone"), form=form, address=address, problem=problem)
    token, secret = form.issue(request, Token.Kind.DEVICE)
    assert token.person
    if app != App.PULSHEALTH:
        adopt_zone(token.person, chosen["zone"])
    shown = {"token": token, "secret": secret, "address": address, "steps": f"console/apps/{app}.html"}
    shown |= phone_apps.set_up(app, address, secret, token.person)
    return page(request, "paired", gettext("Pair a phone"), problem=problem, **shown)


def _has_phone(person: Person) -> bool:
    # A phone with the shared PULS_TOKEN has no token of its own.
    return person.last_sync is not None or person.tokens.filter(kind=Token.Kind.DEVICE).exists()


def _add_person(request: HttpRequest, name: str) -> Person:
    person = Person.objects.create(uuid=next_user_id(), label=name)
    record(request, [person], "Added.")
    return person


def _here(request: HttpRequest) -> str:
    return settings.PULS_PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def suggested_address(request: HttpRequest) -> str:
    here, guess = _here(request), pairing.default_base_url(settings.PULS_BIND)
    return guess if pairing.address_problem(here) and not pairing.address_problem(guess) else here


def _problem(request: HttpRequest, address: str, app: App) -> str | None:
    host, _, port = settings.PULS_BIND.rpartition(":")
    direct = urlsplit(address).scheme == "http" and urlsplit(address).netloc.endswith(f":{port}")
    unreachable = direct and pairing.is_this_machine(host) and not pairing.listens_everywhere(host)
    # The Android apps can be told to allow plain http, and their page says how.
    is_checked = app == App.PULSHEALTH or pairing.is_this_machine(urlsplit(address).hostname or "")
    if is_checked and (problem := pairing.address_problem(address)):
        return problem
    if unreachable and address != _here(request):
        problem = gettext("The server listens on this machine only, so no phone can reach %(address)s.")
        return f"{problem % {'address': address}} {pairing.LAN_ADVICE}"
    return None
