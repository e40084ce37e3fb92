"""Issuing and revoking tokens in the console."""

import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from accounts import tokens
from accounts.models import HistoryEntry, Person, Token
from ingest.models import RefusedBatch
from tests.support import factories as f
from tests.support.clients import Phone, Reader
from tests.support.console import words

PAIR, READ = "/admin/accounts/token/pair/", "/admin/accounts/token/add/"
NEW_PHONE = {"person": "new", "name": "Ada", "label": "Blue", "address": "https://health.example.net"}


def secret_in(response):
    return re.search(r'id="secret">([^<]+)', response.text)[1]


def chosen(response):
    menu = re.search(r'<select name="person".*?</select>', response.text, re.DOTALL)[0]
    return (re.search(r'value="(\w*)"\s+selected', menu) or re.search(r'value="(\w*)"', menu))[1]


@pytest.mark.parametrize("path", [PAIR, READ])
def test_the_form_starts_with_the_tabs_person_or_with_nobody(console, person, path):
    assert chosen(console.get(path)) == str(person.pk)
    second = f.PersonFactory()
    assert chosen(console.get(path)) == ""
    tab = console.get(f"/admin/accounts/token/?person={second.pk}").text
    link = re.search(rf'class="ph-button[^"]*" href="({path}[^"]*)"', tab)[1]
    assert chosen(console.get(link)) == str(second.pk)


@pytest.mark.parametrize(("path", "form"), [(PAIR, NEW_PHONE), (READ, {"person": "household", "label": "A"})])
def test_a_form_sent_twice_issues_one_token(console, path, form):
    form = form | {"nonce": re.search(r'name="nonce" value="(\w+)"', console.get(path).text)[1]}
    first = secret_in(console.post(path, form))
    assert secret_in(console.post(path, form)) == first
    assert (Token.objects.count(), Person.objects.count()) == (1, path == PAIR)
    Token.objects.update(created_at=timezone.now() - timedelta(minutes=2))
    assert first not in console.post(path, form).text


@pytest.mark.parametrize(
    ("path", "form"), [(PAIR, NEW_PHONE), ("/admin/accounts/person/add/", {"label": "Ada"})]
)
def test_a_taken_name_is_warned_of_once(console, path, form):
    f.PersonFactory(label="ADA")
    warned = console.post(path, form)
    assert "already a person called Ada" in words(warned) and Person.objects.count() == 1
    console.post(path, form | {"taken_name": re.search(r'name="taken_name" value="(\w+)"', warned.text)[1]})
    assert Person.objects.count() == 2


def test_a_read_token_expires(console, person, capsys):
    reader = Reader(secret=secret_in(console.post(READ, {"person": person.pk, "label": "A", "expires": 7})))
    call_command("token", "issue", "--kind", "read", "--household", "--expires-days", "2")
    lifetimes = [token.expires_at - token.created_at for token in Token.objects.all()]
    assert [round(lifetime / timedelta(days=1), 3) for lifetime in lifetimes] == [2, 7]
    assert reader.get("/v1/profile").status_code == 200

    Token.objects.update(expires_at="2025-03-04T05:06Z")
    refused = reader.get("/v1/profile")
    assert (refused.status_code, refused.json()["error"]) == (401, "this token has expired; issue a new one")
    call_command("token", "list")
    assert "expired  2025-03-04 05:06 UTC" in capsys.readouterr().out
    assert "4 Mar 2025, 05:06 UTC" in words(console.get("/admin/accounts/token/"))


@pytest.mark.parametrize(("kind", "days"), [("device", 1), ("read", 0), ("read", 10**9)])
def test_a_bad_expiry_is_refused(person, kind, days):
    with pytest.raises(CommandError, match="--expires-days"):
        call_command("token", "issue", "--kind", kind, "--user", str(person.uuid), f"--expires-days={days}")


def test_the_list_and_the_history_say_who_revoked(console, person):
    token, _ = tokens.issue("device", person, "Blue")
    call_command("token", "revoke", token.pk)
    Token.objects.update(revoked_at="2025-03-04T05:06Z")
    assert "The token command, 4 Mar 2025, 05:06 UTC" in words(console.get("/admin/accounts/token/"))
    entry = HistoryEntry.objects.first()
    assert (entry.who, entry.subject, entry.what) == (
        "The token command",
        f"Blue ({token.prefix}…), of {person}",
        "Revoked.",
    )


def test_the_pairing_page_shows_a_refusal(console, phone):
    def status():
        return console.get(f"/admin/accounts/token/{phone.token.pk}/status/").json()

    phone.get("/v1/capabilities")
    assert status()["text"] == "The phone has connected. Waiting for its first data…"
    reason = phone.post(b"{}\n").json()["error"]
    assert reason in status()["text"] and status()["tone"] == "bad"
    phone.send(f.quantity(1))
    assert status()["tone"] == "good"


def test_refused_batches_says_that_a_read_token_cannot_sync_and_keeps_to_one_zone(console):
    Reader(f.PersonFactory(time_zone="Asia/Tokyo")).post(b"")
    Phone(secret="unknown").post(b"")
    RefusedBatch.objects.update(received_us=f.T0 * 1000)
    page = words(console.get("/admin/ingest/refusedbatch/"))
    assert "read token, which cannot sync" in page and page.count("10 Jun 2024, 09:00:00 JST") == 2


def test_pairing_does_not_start_with_the_only_person_once_they_have_a_phone(console, person):
    tokens.issue("device", person, "Blue")
    assert chosen(console.get(PAIR)) == ""
    assert chosen(console.get(f"{PAIR}?person={person.pk}")) == chosen(console.get(READ)) == str(person.pk)


def test_a_phone_that_syncs_with_the_shared_token_counts_as_theirs(console, settings):
    settings.PULS_TOKEN = "shared"
    Phone(secret="shared").send(f.quantity(1))
    assert Person.objects.count() == 1 and chosen(console.get(PAIR)) == ""


def test_the_steps_go_on_until_the_app_starts_to_sync(console):
    page = words(console.post(PAIR, NEW_PHONE))
    assert re.search("Scan Pairing Code.*Add Database.*Apply.*Apply & Start Sync", page)
