"""An assistant logs in, reads what was chosen, and is cut off."""

import base64
import hashlib
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django_mcpz.oauth import models as oauth_models

from accounts import assistants
from accounts.models import Grant, HistoryEntry, Person, Token
from tests.support import factories as f
from tests.support.clients import Reader
from tests.support.console import logged_in, words
from tests.support.mcp import call, post

PUBLIC, BACK, VERIFIER = "https://health.example.net", "https://assistant.example/back", "v" * 43


@pytest.fixture(autouse=True)
def public(settings, db):
    settings.PULS_PUBLIC_URL = settings.PULS_CONSOLE_URL = PUBLIC


def register(body=None):
    return Client().post(
        "/oauth/register", body or {"client_name": "<b>Helper", "redirect_uris": [BACK]}, "application/json"
    )


class Assistant:
    def __init__(self):
        self.client_id = register().json()["client_id"]

    def address(self, **changes):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
        asked = {"client_id": self.client_id, "redirect_uri": BACK, "response_type": "code", "state": "s"}
        asked |= {"code_challenge": challenge, "code_challenge_method": "S256", "resource": f"{PUBLIC}/mcp"}
        return f"/admin/authorize/?{urlencode(asked | changes)}"

    def allow(self, browser, *people, **form):
        sent_back = browser.post(
            self.address(), {"decision": "allow", "people": [one.pk for one in people], **form}
        )
        self.code = dict(parse_qsl(urlsplit(sent_back.url).query))["code"]
        return self

    def ask(self, **form):
        answer = Client().post("/oauth/token", {"client_id": self.client_id, **form}).json()
        if "access_token" in answer:
            self.secret, self.refresh_token = answer["access_token"], answer["refresh_token"]
        return answer.get("error")

    def exchange(self, verifier=VERIFIER):
        return self.ask(grant_type="authorization_code", code=self.code, code_verifier=verifier)

    def refresh(self):
        return self.ask(grant_type="refresh_token", refresh_token=self.refresh_token)

    def gets_in(self):
        return post(self, "tools/list", {}).status_code == 200


def connected(browser, *people, **form):
    assistant = Assistant().allow(browser, *people, **form)
    assert assistant.exchange() is None
    return assistant


def test_it_reads_only_the_chosen_people_and_only_by_mcp(console, person):
    second, third = f.PersonFactory.create_batch(2)
    page = words(console.get(Assistant().address()))
    assert "“<b>Helper” asks" in page and BACK in page
    helper = connected(console, person, second)
    assert [one["id"] for one in call(helper, "list_people")["people"]] == [
        str(person.uuid),
        str(second.uuid),
    ]
    assert "reads nobody of that name" in call(helper, "get_summary", person=str(third.uuid))
    assert "may not read lab results" in call(helper, "get_labs", person=str(person.uuid))
    assert call(connected(console, third, records="on"), "get_labs")["results"] == []
    assert [Reader(secret=one).get("/v1/profile").status_code for one in (helper.secret, helper.code)] == [
        401,
        401,
    ]
    assert post(SimpleNamespace(secret=helper.code), "tools/list", {}).status_code == 401
    assert "<b>Helper" in words(console.get("/admin/accounts/token/")) and Token.objects.last().last_seen
    assert HistoryEntry.objects.last().what == "Connected an assistant."


def test_a_member_offers_only_themselves_and_a_viewer_nobody(person):
    member = f.PersonFactory(login=f.LoginFactory()).login
    for login in (member, viewer := f.LoginFactory()):
        Grant.objects.create(login=login, person=person)
    form, address = {"decision": "allow", "people": person.pk}, Assistant().address()
    assert [logged_in(one).post(address, form).status_code for one in (member, viewer)] == [200, 403]
    assert Client().get(address).url.startswith("/admin/login/") and not Token.objects.exists()
    connected(logged_in(member), member.person)
    assert "Helper" in words(logged_in(member).get("/admin/accounts/token/"))


def test_the_second_factor_comes_first(console, settings):
    settings.PULS_REQUIRE_2FA = True
    assert console.get(Assistant().address()).url.startswith("/admin/login/")


def test_wrong_requests(console, person):
    helper = Assistant()
    for wrong in (
        {"redirect_uri": f"{BACK}/other"},
        {"redirect_uri": "https://other.example/"},
        {"client_id": "x\0"},
    ):
        assert console.get(helper.address(**wrong)).status_code == 400
    assert "error=invalid_request" in console.get(helper.address(code_challenge="")).url
    assert "error=invalid_target" in console.get(helper.address(resource="https://other.example/mcp")).url
    assert "error=access_denied" in console.post(helper.address(), {"decision": "deny"}).url
    helper.allow(console, person)
    assert [helper.exchange(""), helper.exchange("w" * 43), helper.exchange()] == ["invalid_grant"] * 2 + [
        None
    ]
    assert helper.gets_in() and helper.exchange() == "invalid_grant" and not helper.gets_in()


@pytest.mark.parametrize("ending", ["revoke", "deactivate", "demote", "delete", "erase"])
def test_an_ending_holds_at_once_for_refresh_too_and_for_good(console, person, ending):
    login = f.LoginFactory(username="other", is_superuser=True)
    helper, page = connected(logged_in(login), person), f"/admin/auth/user/{login.pk}"
    assert helper.refresh() is None and helper.gets_in()
    path, form = {
        "revoke": (f"/admin/accounts/token/{Token.objects.get().pk}/revoke/", {"confirmed": "yes"}),
        "deactivate": (f"{page}/change/", {"username": "other", "is_superuser": "on"}),
        "demote": (f"{page}/change/", {"username": "other", "is_active": "on"}),
        "delete": (f"{page}/delete/", {"post": "yes"}),
        "erase": (f"/admin/people/{person.pk}/delete/", {"name": str(person)}),
    }[ending]
    assert console.post(path, form).status_code == 302
    User.objects.update(is_active=True, is_superuser=True)
    assert not helper.gets_in() and helper.refresh() == "invalid_grant"


def test_discovery_leads_to_the_console_and_needs_https_or_localhost(client, settings):
    settings.PULS_CONSOLE_URL = "http://nas.local:8081"
    challenge = client.post("/mcp", {}, "application/json")["WWW-Authenticate"]
    assert challenge == f'Bearer resource_metadata="{PUBLIC}/.well-known/oauth-protected-resource/mcp"'
    found = client.get("/.well-known/oauth-authorization-server/oauth").json()
    assert found["authorization_endpoint"] == "http://nas.local:8081/admin/authorize/"
    settings.PULS_PUBLIC_URL = "http://nas.local:8080"
    statuses = [
        client.get("/.well-known/oauth-protected-resource", headers={"Host": host}).status_code
        for host in ("nas.local:8080", "localhost:8080")
    ]
    assert statuses == [404, 200] and register().status_code == 404


def test_registration_is_limited_and_what_is_unused_is_cleared(console, person, later):
    connected(console, person)
    bad = ["[" * 9000, '"\\u0000"', '{"client_name": "\\udc00"}', " " * 20_000]
    assert [register(body).status_code for body in bad] == [400, 400, 400, 413]
    assert [register().status_code for _ in range(9)][-3:] == [201, 429, 429]
    later(days=31)
    assistants.tidy()
    assert oauth_models.Client.objects.count() == 1 and not Token.objects.live() and Person.objects.exists()
