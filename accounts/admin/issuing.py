"""The pages that issue a token. The secret appears in that one response and is never stored."""

import json
import shlex
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib.admin.models import ADDITION
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts import pairing, tokens
from accounts.admin.history import record
from accounts.admin.scope import page
from accounts.models import Person, Token
from accounts.people import next_user_id, visible_to

NEW_PERSON = "new"
HOUSEHOLD = "household"


class TokenForm(forms.Form):
    admin_choice = (HOUSEHOLD, "The whole household")

    person = forms.ChoiceField(label="Whose data may it read?", widget=UnfoldAdminSelectWidget)
    label = forms.CharField(
        label="What is it for?",
        max_length=100,
        widget=UnfoldAdminTextInputWidget({"placeholder": "Home Assistant"}),
    )

    def __init__(self, request: HttpRequest, **initial: Any) -> None:
        data = request.POST if request.method == "POST" else None
        super().__init__(data, initial={"person": request.GET.get("person"), **initial})
        self.people = {str(person.pk): person for person in visible_to(request.user)}
        choices = [(pk, str(person)) for pk, person in self.people.items()]
        if request.user.is_superuser:
            choices.append(self.admin_choice)
        self.fields["person"].choices = choices  # type: ignore[attr-defined]


class PairingForm(TokenForm):
    admin_choice = (NEW_PERSON, "Somebody new…")
    field_order = ["person", "name", "label", "address"]

    person = forms.ChoiceField(label="Whose phone is it?", widget=UnfoldAdminSelectWidget)
    name = forms.CharField(
        label="Their name", max_length=100, required=False, widget=UnfoldAdminTextInputWidget
    )
    label = forms.CharField(
        label="Name the phone",
        max_length=100,
        widget=UnfoldAdminTextInputWidget({"placeholder": "Blue iPhone"}),
    )
    address = forms.CharField(
        label="The address that the phone will use", max_length=300, widget=UnfoldAdminTextInputWidget
    )

    def clean_name(self) -> str:
        if self.cleaned_data.get("person") == NEW_PERSON and not self.cleaned_data["name"]:
            raise forms.ValidationError("Give the new person a name.")
        return self.cleaned_data["name"]

    def clean_address(self) -> str:
        typed = self.cleaned_data["address"]
        try:
            return pairing.clean_base_url(typed if "://" in typed else f"http://{typed}")
        except ValueError as error:
            raise forms.ValidationError(f"This {error}.") from None


def issue_read_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request)
    if not form.is_valid():
        return page(request, "read_token", "New read token", form=form)
    choice = form.cleaned_data["person"]
    token, secret = _issue(request, Token.Kind.READ, form.people.get(choice), form.cleaned_data["label"])
    return page(
        request, "read_token", "New read token", token=token, **_ways_to_use(token, secret, _here(request))
    )


def _ways_to_use(token: Token, secret: str, base_url: str) -> dict[str, str]:
    bearer, route = f"Bearer {secret}", "users" if token.household else "summary"
    server = {"type": "http", "url": f"{base_url}/mcp", "headers": {"Authorization": bearer}}
    return {
        "secret": secret,
        "base_url": base_url,
        "curl": shlex.join(["curl", "-H", f"Authorization: {bearer}", f"{base_url}/v1/{route}"]),
        "mcp_configuration": json.dumps({"mcpServers": {"pulshealth": server}}, indent=2),
    }


def pair(request: HttpRequest) -> HttpResponse:
    form = PairingForm(request, address=suggested_address(request))
    valid = form.is_valid()
    address = getattr(form, "cleaned_data", {}).get("address") or form.initial["address"]
    problem = _problem(request, address)
    # If no phone can use the address, show the warning first. Submitting the form again shows the code.
    if not valid or (problem and request.POST.get("warned_of") != address):
        return page(request, "pair", "Pair a phone", form=form, address=address, problem=problem)
    with transaction.atomic():
        person = form.people.get(form.cleaned_data["person"]) or _add_person(
            request, form.cleaned_data["name"]
        )
        token, secret = _issue(request, Token.Kind.DEVICE, person, form.cleaned_data["label"])
    link = pairing.pairing_link(address, secret, person.uuid)
    shown = {"token": token, "secret": secret, "address": address, "link": link, "qr": pairing.qr_svg(link)}
    return page(request, "paired", "Pair a phone", problem=problem, **shown)


def pairing_status(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk, person__in=visible_to(request.user))
    return JsonResponse({"connected": token.last_seen is not None})


@transaction.atomic
def _issue(request: HttpRequest, kind: str, person: Person | None, label: str) -> tuple[Token, str]:
    token, secret = tokens.issue(kind, person, label, household=person is None)
    record(request, [token], f"Issued a {kind} token for {token.owner}.", ADDITION)
    return token, secret


def _add_person(request: HttpRequest, name: str) -> Person:
    person = Person.objects.create(uuid=next_user_id(), label=name)
    record(request, [person], "Added.", ADDITION)
    return person


def _here(request: HttpRequest) -> str:
    return settings.PULS_PUBLIC_URL or f"{request.scheme}://{request.get_host()}"


def suggested_address(request: HttpRequest) -> str:
    here, guess = _here(request), pairing.default_base_url(settings.PULS_BIND)
    return guess if pairing.address_problem(here) and not pairing.address_problem(guess) else here


def _problem(request: HttpRequest, address: str) -> str | None:
    host, _, port = settings.PULS_BIND.rpartition(":")
    direct = urlsplit(address).scheme == "http" and urlsplit(address).netloc.endswith(f":{port}")
    unreachable = direct and pairing.is_this_machine(host) and not pairing.listens_everywhere(host)
    if problem := pairing.address_problem(address):
        return problem
    if unreachable and address != _here(request):
        return (
            f"The server listens on this machine only, so no phone can reach {address}. {pairing.LAN_ADVICE}"
        )
    return None
