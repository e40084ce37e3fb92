"""A phone and an API reader, over Django's test client or over HTTP."""

import gzip
import json
import socket

import requests
from django.test import Client

from accounts import tokens
from tests.support.factories import DAY, STEPS, T0, Header, new_uuid

COUNTS = {
    "uuid": "sampleCount",
    "deleted": "deletionCount",
    "route": "routeCount",
    "series": "seriesCount",
    "aggregate": "aggregateCount",
    "activitySummary": "activitySummaryCount",
    "profile": "profileCount",
}


def ndjson(*lines, **header):
    counts = {count: sum(key in line for line in lines) for key, count in COUNTS.items()}
    return "".join(json.dumps(line) + "\n" for line in [Header(**counts | header), *lines]).encode()


class Phone:
    def __init__(self, person=None, secret=None):
        self.person = person
        self.token, self.secret = (None, secret) if secret else tokens.issue("device", person)

    def post(self, body, headers=None, **extra):
        headers = {"Authorization": f"Bearer {self.secret}", **(headers or {})}
        if "Content-Encoding" not in headers:
            body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
        return Client().post("/v1/batches", body, "application/x-ndjson", headers=headers, **extra)

    def send(self, *lines, **header):
        response = self.post(ndjson(*lines, **header))
        assert response.status_code == 200, response.content
        return {name: count for name, count in response.json().items() if count}

    def get(self, path, headers=None, **params):
        return Client().get(
            path, params, headers={"Authorization": f"Bearer {self.secret}", **(headers or {})}
        )


class Reader(Phone):
    def __init__(self, person=None, secret=None):
        super().__init__(person, secret or tokens.issue("read", person, household=person is None)[1])

    def json(self, path, **params):
        response = self.get(path, **params)
        assert response.status_code == 200, response.content
        return response.json()

    def download(self, path, **params):
        response = self.get(path, **params)
        assert response.status_code == 200, response.content
        return b"".join(response.streaming_content).decode()


def upload(server, token, body, **options):
    headers = {"Authorization": f"Bearer {token}", "Content-Encoding": "gzip"}
    return requests.post(f"{server.url}/v1/batches", gzip.compress(body, 1), headers=headers, **options)


def fetch(server, token, path, **params):
    return requests.get(server.url + path, params, headers={"Authorization": f"Bearer {token}"})


def fill_for_export(server):
    """More than any socket buffer holds, in several slices."""
    source = "s" * 1500
    for first in range(0, 16_000, 2_000):
        samples = [
            {"uuid": new_uuid(), "type": STEPS, "kind": "quantity", "start": T0 + n, "sourceName": source}
            for n in range(first, first + 2_000)
        ]
        assert upload(server, "shared-sync", ndjson(*samples)).ok


def begin_export(server):
    """The connection and its response, of which only the headers have been read."""
    connection = server.connect()
    path = f"/v1/export?dataset=samples&format=csv&type={STEPS}&start={T0}&end={T0 + DAY}"
    connection.request("GET", path, headers={"Authorization": "Bearer shared-read"})
    response = connection.getresponse()
    assert response.status == 200
    return connection, response


AUTH = {"Authorization": "Bearer shared-sync"}


def begin_upload(server, length, first_part):
    client = socket.create_connection(("127.0.0.1", server.port))
    head = (
        "POST /v1/batches HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer shared-sync\r\nContent-Length: {length}"
    )
    client.sendall(head.encode() + b"\r\n\r\n" + first_part)
    return client
