"""An assistant logs in, reads what was chosen, and is cut off."""

import base64
import hashlib
import html
import re
from copy import copy
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django_mcpz.oauth import models as oauth_models

from accounts import assistants, throttle
from accounts.models import INTIMATE_HELP, Grant, HistoryEntry, Person, Token
from tests.support import factories as f
from tests.support.clients import Reader
from tests.support.console import logged_in, totp_code, words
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


def shown_state(console):
    """What the list of tokens says of the only token."""
    rows = console.get("/admin/accounts/token/").text
    cell = re.search(r'<td class="field-state.*?</td>', rows, re.DOTALL)[0]
    return re.findall(r">\s*(\w+)\s*<", cell)[0]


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
    assert HistoryEntry.objects.last().what == "Connected an assistant, without intimate data."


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


def test_a_refresh_token_works_again_for_two_minutes_and_both_answers_are_usable(console, person, later):
    first = connected(console, person)
    second = copy(first)
    assert first.refresh() is None
    later(seconds=110)
    assert second.refresh() is None and second.refresh_token != first.refresh_token
    later(minutes=30)
    for helper in (first, second):
        assert helper.gets_in() and helper.refresh() is None and helper.gets_in()


def test_later_reuse_ends_the_connection_however_often_it_was_reused_before(console, person, later):
    helper = connected(console, person)
    second, third = copy(helper), copy(helper)
    helper.refresh()
    later(seconds=70)
    assert second.refresh() is None
    later(seconds=51)
    assert third.refresh() == "invalid_grant"
    assert not helper.gets_in() and not second.gets_in() and helper.refresh() == "invalid_grant"
    assert shown_state(console) == "revoked" and "was used again" in HistoryEntry.objects.first().what


def test_reuse_is_only_for_the_same_client_and_resource_while_connected(console, person):
    helper = connected(console, person)
    again = {"grant_type": "refresh_token", "refresh_token": helper.refresh_token}
    helper.refresh()
    assert Assistant().ask(**again) == "invalid_grant"
    assert helper.ask(**again, resource="https://other.example/mcp") == "invalid_target"
    assert helper.gets_in()
    Client().post("/oauth/revoke", {"client_id": helper.client_id, "token": helper.refresh_token})
    assert helper.ask(**again) == "invalid_grant"


def test_no_token_and_an_expired_one_are_not_failures(console, person, later):
    helper = connected(console, person)
    later(minutes=61)
    for _ in range(12):
        for refused in (Client().post("/mcp", {}, "application/json"), post(helper, "tools/list", {})):
            assert refused.status_code == 401 and "resource_metadata" in refused["WWW-Authenticate"]
    assert helper.refresh() is None and helper.gets_in()


def test_guesses_are_limited_and_a_right_one_is_then_not_told_apart(console, person, monkeypatch):
    helper = connected(console, person)
    monkeypatch.setattr(throttle, "SECONDS_PER_TRY", 600)
    guesses = [post(SimpleNamespace(secret=f"guess{n}"), "tools/list", {}).status_code for n in range(11)]
    assert guesses == [401] * 10 + [429]
    assert post(helper, "tools/list", {}).status_code == 429
    assert Client().post("/mcp", {}, "application/json").status_code == 401


def test_an_address_that_is_not_allowed_is_dropped_from_a_registration(console, person):
    cursor = "cursor://anysphere.cursor-mcp/oauth/callback"
    registered = register({"redirect_uris": [cursor, BACK, "http://other.example/", 5]})
    assert (registered.status_code, registered.json().get("redirect_uris")) == (201, [BACK])
    helper = Assistant()
    helper.client_id = registered.json()["client_id"]
    assert console.get(helper.address()).status_code == 200
    assert console.get(helper.address(redirect_uri=cursor)).status_code == 400
    refused = register({"redirect_uris": [cursor]})
    assert refused.status_code == 400 and cursor in refused.json()["error_description"]
    for body in ("[1]", {"redirect_uris": BACK}, {"redirect_uris": [BACK], "client_name": 5}):
        assert register(body).status_code == 400


def test_the_resource_may_end_with_a_slash(console, person):
    helper, resource = Assistant(), f"{PUBLIC}/mcp/"
    back = console.post(helper.address(resource=resource), {"decision": "allow", "people": person.pk}).url
    code = dict(parse_qsl(urlsplit(back).query)).get("code", "")
    exchange = {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
    assert helper.ask(**exchange, resource=resource) is None
    assert (
        helper.ask(grant_type="refresh_token", refresh_token=helper.refresh_token, resource=resource) is None
    )
    assert helper.gets_in()


def test_enrolling_a_second_factor_leads_back_to_the_consent_page(console, person, settings):
    settings.PULS_REQUIRE_2FA = True
    enrolling = console.get(Assistant().address(), follow=True)
    key = re.search(r'id="key">([^<]+)', enrolling.text)[1]
    codes = console.post(enrolling.redirect_chain[-1][0], {"code": totp_code(key)})
    onward = re.search(r'href="([^"]+)">Done<', codes.text)[1]
    assert "asks to read health data" in words(console.get(html.unescape(onward)))


def test_a_connection_that_the_assistant_gave_up_is_shown_as_revoked(console, person):
    helper = connected(console, person)
    Client().post("/oauth/revoke", {"client_id": helper.client_id, "token": helper.secret})
    assert shown_state(console) == "live" and helper.refresh() is None
    Client().post("/oauth/revoke", {"client_id": helper.client_id, "token": helper.refresh_token})
    assert shown_state(console) == "revoked"


def test_a_connection_whose_code_was_replayed_is_shown_as_revoked(console, person):
    connected(console, person).exchange()
    assert shown_state(console) == "revoked"


def test_a_connection_that_was_never_completed_is_shown_as_expired(console, person, later):
    Assistant().allow(console, person)
    later(minutes=6)
    assert shown_state(console) == "expired"


def test_a_connection_expires_30_days_after_its_last_refresh(console, person, later):
    helper = connected(console, person)
    later(days=29)
    assert helper.refresh() is None
    later(days=29)
    assert Token.objects.get().state == "live"
    later(days=2)
    assert Token.objects.get().state == "expired" and helper.refresh() == "invalid_grant"


def test_a_connection_that_reaches_nobody_is_shown_as_ended_and_then_revoked(console, person):
    connected(console, person)
    console.post(f"/admin/people/{person.pk}/delete/", {"name": str(person)})
    assert shown_state(console) == "ended"
    assistants.tidy()
    assert shown_state(console) == "revoked"


def test_the_openid_document_has_the_fields_that_openid_requires(client):
    document = client.get("/oauth/.well-known/openid-configuration").json()
    assert document["subject_types_supported"] == ["public"]
    assert document["id_token_signing_alg_values_supported"] == ["RS256"]
    assert document["token_endpoint"] == f"{PUBLIC}/oauth/token"
    assert client.get(document["jwks_uri"].removeprefix(PUBLIC)).json() == {"keys": []}


def test_the_box_for_intimate_data_starts_unticked(console, person):
    page = console.get(Assistant().address())
    assert str(INTIMATE_HELP) in words(page)
    assert "checked" not in re.search(r'<input type="checkbox" name="intimate"[^>]*>', page.text)[0]


@pytest.mark.parametrize(
    ("form", "is_allowed", "entry", "shown"),
    [
        ({}, False, "Connected an assistant, without intimate data.", "No"),
        ({"intimate": "on"}, True, "Connected an assistant, with intimate data.", "Yes"),
        (
            {"records": "on"},
            False,
            "Connected an assistant, with records and notes, without intimate data.",
            "No",
        ),
    ],
)
def test_the_connection_gets_the_choice_of_intimate_data(console, phone, form, is_allowed, entry, shown):
    phone.send(f.quantity(2, type="HKQuantityTypeIdentifierNumberOfAlcoholicBeverages", unit="count"))
    helper, token = connected(console, phone.person, **form), Token.objects.get(kind="assistant")
    assert (token.intimate, HistoryEntry.objects.first().what) == (is_allowed, entry)
    assert ("Alcoholic Drinks" in str(call(helper, "list_types"))) == is_allowed
    related = call(helper, "get_relation", type="steps", with_type="alcoholic drinks")
    assert ("There is too little data" in str(related)) == is_allowed
    for tool in ("list_types", "get_summary", "get_trends"):
        assert ("any such entries are left out" in str(call(helper, tool))) != is_allowed
    # An empty answer would say that there are none.
    for answer in (call(helper, "get_moods"), call(helper, "get_samples", type="menstrual flow")):
        assert ("was not allowed intimate data" in answer) != is_allowed
    page = f"/admin/accounts/token/{token.pk}/change/"
    assert console.post(page, {"label": "Renamed"}).status_code == 302
    assert f"Reads intimate data {shown}" in words(console.get(page))


@pytest.mark.parametrize(
    ("changes", "german", "detail"),
    [
        ({"client_id": "gone"}, "Dieser Server kennt den Assistenten nicht", "Unknown client_id."),
        ({"redirect_uri": f"{BACK}/2"}, "Starten Sie die Verbindung", "Unregistered redirect_uri."),
    ],
)
def test_refused_request_is_explained_in_the_users_language(console, person, changes, german, detail):
    answer = console.get(Assistant().address(**changes), HTTP_ACCEPT_LANGUAGE="de")
    assert answer.status_code == 400
    assert german in answer.text
    assert f'lang="en">{detail}</code>' in answer.text
