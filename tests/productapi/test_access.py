from uuid import uuid4

import pytest
from django.db import OperationalError
from django.test import Client

from accounts import tokens
from accounts.models import Token
from database.bulk import execute
from productapi.queries import types
from productapi.urls import urlpatterns
from tests.support import factories as f
from tests.support.clients import Phone, Reader
from tests.support.routes import every_route, text_of


@pytest.fixture
def routes(phone):
    lines = f.one_of_everything("Secret source")
    phone.send(*lines)
    return every_route(lines)


def test_the_list_of_routes_is_complete(routes):
    need_more_rights = {"/v1/labs", "/v1/notes"}
    assert len(routes.keys() | need_more_rights) == sum(
        str(route.pattern).startswith("v1/") for route in urlpatterns
    )


def test_own_token_reads_every_route_and_nothing_is_cached(routes, reader):
    for path, params in routes.items():
        response = reader.get(path, {"Accept": "text/html"}, **params)
        assert (response.status_code, response["Cache-Control"]) == (200, "no-store"), path
        assert "json" in response["Content-Type"]
        text_of(response)


def test_another_persons_token_sees_nothing(routes, person):
    stranger = Reader(f.PersonFactory())
    secrets = ["Secret source", str(person.uuid), "running", "2024-06-", "17179", "17180"]
    for path, params in routes.items():
        response = stranger.get(path, **params)
        assert response.status_code == (404 if len(path) > 36 else 200), path
        # An answer may repeat the last day that was asked for.
        text = text_of(response).replace(f'"lastDay":"{params.get("lastDay")}"', "")
        assert not [secret for secret in secrets if secret in text], path
        for named in (person.uuid, uuid4()):
            assert stranger.get(path, **params, user=named).status_code == 403


def test_household_token_reads_anyone(routes, person, settings):
    household = Reader()
    for path, params in routes.items():
        text_of(response := household.get(path, **params, user=str(person.uuid).upper()))
        assert response.status_code == 200, path
    listed = household.json("/v1/users")
    assert [user["userID"] for user in listed["users"]] == [str(settings.PULS_USER_ID), str(person.uuid)]
    assert (listed["default"], listed["multiUser"]) == (str(settings.PULS_USER_ID), True)
    assert household.get("/v1/profile", user=uuid4()).status_code == 404
    assert household.json("/v1/workouts", user=uuid4()) == {"workouts": [], "nextOffset": 0}


def test_shared_token_follows_the_multi_user_setting(person, settings):
    settings.PULS_API_TOKEN = "shared"
    shared = Reader(secret="shared")
    assert len(shared.json("/v1/users")["users"]) == 1
    assert shared.json("/v1/profile")["name"] is None
    assert "PULS_MULTI_USER" in shared.get("/v1/profile", user=person.uuid).json()["error"]
    settings.PULS_MULTI_USER = True
    assert shared.json("/v1/profile", user=person.uuid)["userID"] == str(person.uuid)


def test_wrong_kind_and_revoked_tokens_are_refused(phone, reader):
    assert phone.get("/v1/profile")["WWW-Authenticate"].startswith("Bearer")
    assert Phone(secret=reader.secret).get("/v1/stats").status_code == 401
    tokens.revoke(Token.objects.all())
    assert reader.get("/v1/profile").status_code == 401


def test_after_ten_failures_even_a_good_token_waits(reader):
    assert [Client().get("/v1/profile").status_code for _ in range(10)] == [401] * 10
    response = reader.get("/v1/profile")
    assert response.status_code == 429
    assert 1 <= int(response["Retry-After"]) <= 6


def test_unknown_paths_and_methods_get_json(db, client):
    for path in ("/v1/nothing", "/v1/profile/", "/v1/workouts/a/b/c"):
        assert client.get(path, headers={"Accept": "text/html"}).json() == {"error": "not found"}
    for method in (client.post, client.options, client.delete):
        response = method("/v1/profile")
        assert (response.status_code, response["Allow"]) == (405, "GET, HEAD")
        assert response.json() == {"error": "this route takes GET"}


@pytest.mark.parametrize(("fault", "status"), [(ValueError, 500), (OperationalError, 503)])
def test_a_fault_leaks_nothing(reader, monkeypatch, fault, status):
    def fail(person):
        raise fault("weight 71.5")

    monkeypatch.setattr(types, "with_data", fail)
    client = Client(raise_request_exception=False, headers={"Authorization": f"Bearer {reader.secret}"})
    response = client.get("/v1/catalog/types")
    assert response.status_code == status
    assert "71.5" not in response.json()["error"]


@pytest.mark.django_db(transaction=True)
def test_an_endless_query_is_cancelled(reader, monkeypatch, settings):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT COUNT(*) FROM n"
    monkeypatch.setattr(types, "with_data", lambda person: execute(endless))
    settings.READ_DEADLINE_SECONDS = 0.2
    response = reader.get("/v1/catalog/types")
    assert (response.status_code, response.json()) == (
        504,
        {"error": "query took too long; narrow the range"},
    )
    assert reader.get("/v1/profile").status_code == 200
