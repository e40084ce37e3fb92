"""A phone and an API reader, over Django's test client or over HTTP."""

import gzip
import json

import requests
from django.test import Client

from accounts import tokens
from tests.factories import Header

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
