import time
from uuid import uuid4

import pytest
from django.db import OperationalError
from django.test import Client

from accounts import throttle, tokens
from accounts.models import Person, Token
from ingest.models import RefusedBatch
from tests.support import factories as f
from tests.support.clients import Phone, ndjson


def test_revoked_token_is_refused_and_the_admin_can_see_why(phone):
    tokens.revoke(Token.objects.all())
    response = phone.post(ndjson())
    assert (response.status_code, response["WWW-Authenticate"][:6]) == (401, "Bearer")
    assert RefusedBatch.objects.values_list("person", "reason").get() == (
        phone.person.pk,
        "the token is revoked",
    )


def test_token_is_stored_only_as_a_hash(phone):
    assert len(bytes.fromhex(phone.secret)) == 32
    assert phone.secret[:12] not in str(list(Token.objects.values())) + str(phone.token)


def test_read_token_cannot_sync(reader):
    assert reader.post(ndjson()).status_code == 401


def test_missing_token_is_refused_when_no_shared_token_is_set(db):
    assert Client().get("/v1/stats", headers={"Authorization": "Bearer "}).status_code == 401


def test_device_token_is_bound_to_its_person(phone):
    assert phone.post(ndjson(), {"X-User-ID": str(phone.person.uuid).upper()}).status_code == 200
    assert phone.post(ndjson(), {"X-User-ID": str(uuid4())}).status_code == 403
    assert phone.get("/v1/capabilities", {"X-User-ID": str(uuid4())}).status_code == 403
    assert Person.objects.count() == 1


def test_shared_token_creates_people_on_first_sight(db, settings):
    settings.PULS_TOKEN, settings.PULS_USER_ID = "shared", uuid4()
    phone, other = Phone(secret="shared"), uuid4()
    phone.send(f.quantity(1))
    phone.post(ndjson(), {"X-User-ID": str(other)})
    phone.post(b"bad", {"X-User-ID": str(uuid4())})
    assert [str(p.uuid) for p in Person.objects.all()] == ["5ea4d000-0000-4000-8000-000000000001", str(other)]


def test_last_seen_is_set_and_then_throttled(phone):
    phone.get("/v1/capabilities")
    seen = Token.objects.get().last_seen
    phone.send()
    assert seen is not None
    assert Token.objects.get().last_seen == seen


def test_database_fault_is_503_not_401(phone, monkeypatch):
    monkeypatch.setattr(tokens, "find", lambda secret: (_ for _ in ()).throw(OperationalError()))
    assert phone.post(ndjson()).status_code == phone.get("/v1/stats").status_code == 503


def test_ten_failures_at_once_then_one_every_six_seconds(phone, settings, monkeypatch):
    settings.PULS_TOKEN = "shared"
    now, stranger = time.time(), Phone(secret="wrong")
    monkeypatch.setattr(throttle.time, "time", lambda: now)

    assert [stranger.get("/v1/stats").status_code for _ in range(11)] == [401] * 10 + [429]
    assert Phone(secret="shared").get("/v1/stats")["Retry-After"] == "6"
    assert phone.get("/v1/stats").status_code == 200
    now += 6.01
    assert [stranger.get("/v1/stats").status_code for _ in range(2)] == [401, 429]


@pytest.mark.parametrize(("trusted", "status"), [(True, 401), (False, 429)])
def test_client_is_the_last_forwarded_entry_only_if_trusted(db, settings, trusted, status):
    settings.TRUST_PROXY_HEADERS = trusted
    stranger = Phone(secret="wrong")
    for n in range(11):
        last = stranger.get("/v1/stats", {"X-Forwarded-For": f"10.0.0.{n}, 10.9.9.9"})
    assert last.status_code == 429
    assert stranger.get("/v1/stats", {"X-Forwarded-For": "10.9.9.8"}).status_code == status


def test_console_logins_are_limited_but_good_ones_are_free(db):
    good = {"username": f.LoginFactory().username, "password": "made-up pass phrase"}
    assert {Client().post("/admin/login/", good).status_code for _ in range(12)} == {302}
    assert {Client().post("/admin/login/", good | {"password": "x"}).status_code for _ in range(10)} == {200}
    assert Client().post("/admin/login/", good).status_code == 429
