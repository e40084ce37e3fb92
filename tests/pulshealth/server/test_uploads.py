import gzip
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.support import factories as f
from tests.support.clients import AUTH, begin_upload, fetch, ndjson, upload
from tests.support.state import eventually


@pytest.mark.both_engines
def test_eight_overlapping_uploads_at_once_all_succeed(server):
    server.start()
    samples = [f.quantity(1, f.T0 + n * f.MINUTE) for n in range(1800)]
    bodies = [ndjson(*samples[n * 200 : n * 200 + 400][:: (-1) ** n]) for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda body: upload(server, "shared-sync", body), bodies))
    assert [answer.status_code for answer in answers] == [200] * 8
    assert sum(answer.json()["accepted"] for answer in answers) == 1800
    assert fetch(server, "shared-sync", "/v1/stats").json()[0]["rows"] == 1800


def test_chunked_cut_and_refused_bodies(server):
    server.start()
    url, packed = f"{server.url}/v1/batches", gzip.compress(ndjson(f.quantity(1)))
    chunked = requests.post(url, iter([packed[:9], packed[9:]]), headers=AUTH | {"Content-Encoding": "gzip"})
    assert chunked.json()["accepted"] == 1

    whole = ndjson(f.quantity(1))
    with begin_upload(server, len(whole) + 50, whole) as cut:
        cut.shutdown(socket.SHUT_WR)
        assert cut.recv(100).startswith(b"HTTP/1.1 400")
    assert fetch(server, "shared-sync", "/v1/stats").json()[0]["rows"] == 1

    # requests sends the whole body before it reads the answer.
    large = b"not json\n" + os.urandom(30_000_000)
    assert requests.post(url, large, headers=AUTH).status_code == 400
    assert requests.post(url, large).status_code == 401


def test_failure_limit_is_shared_by_all_workers(server):
    server.start()
    with ThreadPoolExecutor(12) as pool:
        statuses = list(pool.map(lambda _: fetch(server, "wrong", "/v1/stats").status_code, range(24)))
    # One more try is regained if this takes six seconds.
    assert statuses.count(401) in (10, 11)
    assert set(statuses) == {401, 429}


def test_sigterm_lets_an_upload_in_flight_finish(server):
    server.start()
    # The master, two web workers and the job worker. It answers before the last of them has started.
    eventually(lambda: len(server.processes()) == 4)
    body = ndjson(f.quantity(1))
    with begin_upload(server, len(body), body[:50]) as client:
        assert fetch(server, "shared-sync", "/v1/stats").ok
        server.process.terminate()
        eventually(lambda: len(server.processes()) < 4)
        client.sendall(body[50:])
        assert client.recv(100).startswith(b"HTTP/1.1 200")
    assert server.process.wait(60) == 0
