"""A stored value as text for a person to read."""

from datetime import date, datetime
from typing import Any

from django.db.models import Model

from ingest import display
from ingest.admin import measures
from ingest.admin.imports import state_of
from ingest.instants import from_datetime
from ingest.models import Import
from ingest.models.fields import InstantField, PackedField, RawUUIDField, json_text, unpack, uuid_text

EMPTY = "–"


def heading(field: Any) -> str:
    return measures.HEADINGS.get(field.name) or str(field.verbose_name)


def cell(row: Model, field: Any, zone: str, limit: int) -> str:
    value = getattr(row, field.name)
    if value is None or value == "":
        return EMPTY
    if isinstance(row, Import) and field.name == "state":
        return state_of(row)
    text = measures.text(row, field.name, value) or _text(field, value, zone)
    return text if len(text) <= limit else f"{text[:limit]}…"


def detail_cell(row: Model, field: Any, zone: str, limit: int) -> str:
    """Like `cell`, and with the stored number where that was converted, rounded or given a label."""
    text, value = cell(row, field, zone, limit), getattr(row, field.name)
    if isinstance(value, float) and text.split()[0].replace(",", "") != (stored := _text(field, value, zone)):
        return f"{text} (stored as {stored}{measures.stored_unit(row, field.name)})"
    return text


def local_time(instant: int, zone: str) -> str:
    return display.moment(instant, zone, "{date}, {seconds} T")


def _text(field: Any, value: Any, zone: str) -> str:
    if isinstance(field, InstantField):
        return local_time(value, zone)
    if isinstance(value, datetime):
        return local_time(from_datetime(value), zone)
    if isinstance(value, date):
        return display.day(value)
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
