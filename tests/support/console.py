"""Finds the console's pages, and reads and uses them as a person would."""

import base64
import hmac
import html
import json
import re
import time

from django.test import Client
from django.urls import get_resolver

from ingest.models import SampleType


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def in_order(page, *parts):
    position = 0
    for part in parts:
        assert part in page[position:], (part, page[position:])
        position = page.index(part, position) + len(part)


def logged_in(login):
    (client := Client()).force_login(login)
    return client


def totp_code(key, steps_ahead=0):
    """RFC 6238, without the library under test."""
    counter = int(time.time()) // 30 + steps_ahead
    mac = hmac.digest(base64.b32decode(key.replace(" ", "")), counter.to_bytes(8), "sha1")
    return f"{int.from_bytes(mac[mac[-1] & 15 :][:4]) % 2**31 % 10**6:06}"


def type_path(person, identifier):
    return (
        f"/admin/people/{person.pk}/types/{SampleType.objects.get(person=person, identifier=identifier).pk}/"
    )


def chart(console, person, identifier, **params):
    return console.get(f"{type_path(person, identifier)}chart/", params).json()


def charts_in(response):
    """Those whose data is in the page, by the name of their first series."""
    found = [json.loads(html.unescape(data)) for data in re.findall(r'data-chart="([^"]+)"', response.text)]
    return {one["series"][0]["name"]: one for one in found}


def upload(client, person, path, **fields):
    with path.open("rb") as file:
        return client.post(f"/admin/people/{person.pk}/import/", {"file": file, **fields})


def routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        if hasattr(entry, "url_patterns"):
            yield from routes(entry, prefix + str(entry.pattern))
        else:
            yield entry.name, prefix + str(entry.pattern)


def console_routes():
    return [(name, route) for name, route in routes(get_resolver()) if route.startswith("admin/")]
