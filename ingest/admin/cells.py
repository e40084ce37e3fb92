"""A stored value as text for a person to read."""

from datetime import datetime
from typing import Any

from django.db.models import Model

from ingest.instants import from_datetime, to_datetime
from ingest.models.fields import InstantField, PackedField, RawUUIDField, json_text, unpack, uuid_text

EMPTY = "–"


def cell(row: Model, field: Any, zone: str, limit: int) -> str:
    value = getattr(row, field.name)
    if value is None or value == "":
        return EMPTY
    text = _text(field, value, zone)
    return text if len(text) <= limit else f"{text[:limit]}…"


def local_time(instant: int, zone: str) -> str:
    moment = to_datetime(instant, zone)
    return f"{moment.date()} {moment:%H:%M:%S %Z}"


def _text(field: Any, value: Any, zone: str) -> str:
    if isinstance(field, InstantField):
        return local_time(value, zone)
    if isinstance(value, datetime):
        return local_time(from_datetime(value), zone)
    if isinstance(field, RawUUIDField):
        return uuid_text(value)
    if isinstance(field, PackedField):
        return json_text(unpack(value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, list | dict):
        return json_text(value)
    return str(dict(field.flatchoices).get(value, value) if field.choices else value)
