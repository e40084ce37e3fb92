"""Finds the console's pages, and reads and uses them as a person would."""

import html
import json
import re

from django.urls import get_resolver

from ingest.models import SampleType


def words(response):
    assert response.status_code == 200
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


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
