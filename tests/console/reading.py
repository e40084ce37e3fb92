"""Reads the console's pages as a person would."""

import html
import json
import re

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
