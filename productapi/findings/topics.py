"""Which topic a type belongs to."""

from typing import cast

from ingest import catalog
from productapi.findings.shapes import Topic

_BY_GROUP: dict[str, Topic] = {
    "activity": "activity",
    "workouts": "activity",
    "heart": "heartRate",
    "sleep": "sleep",
    "respiratory": "breathing",
    "symptoms": "symptoms",
}


def topic_of(identifier: str) -> Topic:
    entry = catalog.entry_of(identifier)
    return cast(Topic, entry.topic) or _BY_GROUP.get(entry.group, "other")
