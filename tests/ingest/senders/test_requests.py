"""Tokens, limits and bodies that are not what a route takes."""

import gzip
import json
from contextlib import closing

import pytest
from django.db import OperationalError, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from accounts.models import Token
from ingest.models import RefusedBatch
from ingest.senders import document
from ingest.store import deliveries
from ingest.sync import senders
from ingest.takeout.archive import takeout
from tests.support import bodies as b
from tests.support import factories as f
from tests.support import fuzzing
from tests.support.bodies import AUTO_EXPORT, EVERYTHING
from tests.support.clients import Phone, Reader, ndjson
from tests.support.engines import any_engine
from tests.support.fuzzing import VALUES, damaged, places
from tests.support.state import assert_equals_rebuild, days, row_counts
from tests.support.takeouts import import_takeout

BODIES = {route: json.dumps(body, indent=1).encode() for route, body in fuzzing.BODIES.items()}
BODIES["/v1/batches"] = ndjson(f.quantity(1))


@pytest.mark.parametrize("route", EVERYTHING)
def test_it_takes_a_device_token_and_marks_it_seen(phone, reader, route):
    assert b.post(reader, route, EVERYTHING[route]).status_code == 401
    assert "cannot sync" in RefusedBatch.objects.get().reason
    b.deliver(phone, route, gzip.compress(b"\xef\xbb\xbf" + BODIES[route]), **{"Content-Encoding": "gzip"})
    assert Token.objects.get(pk=phone.token.pk).last_seen


@pytest.mark.parametrize("meant", BODIES)
def test_a_body_at_the_wrong_route_is_told_the_right_one(phone, meant):
    for route in BODIES.keys() - {meant}:
        response = b.post(phone, route, BODIES[meant])
        assert response.status_code == 400 and response.json()["error"].endswith(f"the URL to {meant}")
    assert row_counts() == {"RefusedBatch": 3}


def test_csv_mode_is_told_what_to_change(phone):
    response = b.post(
        phone, AUTO_EXPORT, b"--x\r\n\r\nDate,Steps\r\n--x--", "multipart/form-data; boundary=x"
    )
    assert "set Export Format to JSON" in response.json()["error"]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b" ", 400, "not valid JSON"),
        (BODIES[AUTO_EXPORT][:-9], 400, "not valid JSON"),
        (b"[]", 400, "not what Health Auto Export sends"),
        (b'{"data": ' + b"[" * 10**5, 400, "nested deeper than 32"),
        (b'{"data": "' + b"x" * 2**21 + b'"}', 413, "over 1 MiB"),
        (b'{"data": "\xff"}', 400, "not valid JSON"),
    ],
    ids=range(6),
)
def test_a_body_that_cannot_be_read(phone, body, status, message):
    response = b.post(phone, AUTO_EXPORT, body)
    assert response.status_code == status and message in response.json()["error"]
    assert row_counts() == {"RefusedBatch": 1}


def test_too_many_fields_and_too_much_inflated_are_refused(phone, monkeypatch):
    monkeypatch.setattr(document, "_MAX_VALUES", 50)
    assert b.post(phone, AUTO_EXPORT, {"data": dict.fromkeys(map(str, range(60)))}).status_code == 413
    monkeypatch.setattr(senders, "MAX_BODY_BYTES", 1000)
    padded = gzip.compress(b'{"data": {}}' + b" " * 1000)
    assert b.post(phone, AUTO_EXPORT, padded, **{"Content-Encoding": "gzip"}).status_code == 413


@any_engine
def test_a_body_over_200_mb_is_refused_before_it_is_sent(server):
    with closing(server.start().connect()) as connection:
        headers = {"Authorization": "Bearer shared-sync", "Content-Length": str(200 * 2**20 + 1)}
        connection.request("POST", AUTO_EXPORT, headers=headers)
        response = connection.getresponse()
        assert response.status == 413 and b"Batch Requests" in response.read()


def test_a_failure_says_how_far_it_got_and_the_same_body_then_adds_the_rest(phone, person, monkeypatch):
    def failing(write, parcel, incoming):
        if parcel.receipt.accepted:
            raise OperationalError
        put(write, parcel, incoming)

    put, body = deliveries._put, {"metrics": [b.steps({"10:01": 1, "10:02": 2, "10:03": 4})]}
    monkeypatch.setattr(deliveries, "SLICE", 2)
    with monkeypatch.context() as patch:
        patch.setattr(deliveries, "_put", failing)
        assert "(2 samples were stored first)" in b.post(phone, AUTO_EXPORT, body).json()["error"]
    assert b.deliver(phone, AUTO_EXPORT, body) == {"accepted": 1, "duplicates": 2}
    assert days(person) == {"2024-06-10": 7}


def assert_stored_or_refused(route, body):
    with transaction.atomic():
        phone = Phone(person := f.PersonFactory())
        response = b.post(phone, route, body)
        if response.status_code == 200:
            assert_equals_rebuild(person)
            for path in ("workouts", "sleep/daily", "state-of-mind", "medications", "ecg"):
                Reader(person).json(f"/v1/{path}", **b.RANGE)
            import_takeout(f.PersonFactory(), b"".join(takeout(person)))
        else:
            assert response.status_code == 400 and row_counts() == {"RefusedBatch": 1}
        transaction.set_rollback(True)
    return response


@pytest.mark.parametrize("route", EVERYTHING)
@settings(max_examples=12)
@given(data=st.data())
def test_odd_values_never_cost_an_app_its_body(db, route, data):
    body, chance = json.loads(BODIES[route]), data.draw(st.randoms(use_true_random=True))
    for holder, key in chance.sample(list(places(body))[1:], 4):
        holder[key] = data.draw(VALUES.filter(lambda value: value not in (float("inf"), float("-inf"))))
    assert assert_stored_or_refused(route, body).status_code == 200 or route == b.READINGS


@pytest.mark.parametrize("route", EVERYTHING)
@settings(max_examples=12)
@given(data=st.data())
def test_damaged_bytes(db, route, data):
    assert_stored_or_refused(route, damaged(data, BODIES[route]))
