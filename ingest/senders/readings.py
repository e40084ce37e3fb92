"""Plain readings from Shortcuts, scales and scripts. Whoever sends them sees the answer, so it is strict."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from django.utils import timezone

from accounts.refusals import Refusal
from ingest import catalog
from ingest.batch import Record
from ingest.catalog import names, units
from ingest.errors import Skip
from ingest.instants import HOUR, from_datetime
from ingest.senders import fields
from ingest.senders.fields import Item
from ingest.senders.records import Records, category_value

MAX_ITEMS = 100_000
_PRESSURE = {catalog.SYSTOLIC: "systolic", catalog.DIASTOLIC: "diastolic"}
_SIGNED_UNITS = ("degC", "K")
_FIELDS = ("type", "unit", "time", "end", "source", "id")
_DOSE_FIELDS = ("medication", "value", "status", "type", "unit", "time", "source", "id")


def translate(body: Any, records: Records) -> Iterator[Record]:
    items = body if fields.is_array(body) else [body]
    if len(items) > MAX_ITEMS:
        raise Refusal(413, f"more than {MAX_ITEMS:,} readings; send them in several requests")
    now, identifiers = from_datetime(timezone.now()), cache(_identifiers)
    for number, item in enumerate(items, 1):
        try:
            if type(item) is not dict:
                raise Skip('not an object such as {"type": "weight", "value": 72.5, "unit": "kg"}')
            name = fields.text(item, "type")
            if name.casefold() == "dose" or identifiers(name) == [catalog.DOSES]:
                yield _dose(records, item, now)
            else:
                yield _reading(records, item, identifiers(name), now)
        except Skip as reason:
            raise Refusal(400, f"item {number}: {reason}") from None


def _identifiers(name: str) -> list[str]:
    if not name:
        raise Skip("type is missing")
    found = names.matching(name)
    if not found:
        nearest = ", ".join(map(catalog.display_name, names.nearest(name)[:3]))
        raise Skip(f"type {name[:60]!r} is not known" + (f"; the nearest are {nearest}" if nearest else ""))
    entry = catalog.entries().get(found[0])
    if entry and entry.kind not in ("quantity", "category", "medicationDose"):
        raise Skip(f"type {entry.name} is more than one value, so it cannot be sent here")
    return found


def _reading(records: Records, item: Item, identifiers: list[str], now: int) -> Record:
    value_names = _PRESSURE if identifiers == list(_PRESSURE) else {identifiers[0]: "value"}
    filled = _filled(item, [*value_names.values(), *_FIELDS])
    if "end" in filled and "time" not in filled:
        raise Skip("time is missing, though end is given")
    span, source = (
        records.span(filled, "time") if "time" in filled else (now, now),
        fields.text(item, "source"),
    )
    return [
        records.sample(
            identifier,
            span,
            _value(filled, identifier, name),
            (source, str(filled["id"])) if "id" in filled else records.numbered(identifier, span[0], source),
            source=source,
            undated="time" not in filled,
        )
        for identifier, name in value_names.items()
    ]


def _dose(records: Records, item: Item, now: int) -> Record:
    """A dose as needed. `care/sent_doses.py` makes it a listed medicine's, if one has its name."""
    filled = _filled(item, _DOSE_FIELDS)
    name = fields.text(filled, "medication").strip()
    if not name:
        raise Skip("medication is missing")
    if len(name) > 100:
        raise Skip("medication is longer than 100 characters")
    status = fields.text(filled, "status").lower() or "taken"
    if status not in ("taken", "skipped"):
        raise Skip("status is not one of: taken, skipped")
    detail: dict[str, Any] = {"medication": name, "status": status}
    if "value" in filled:
        detail["dose_quantity"] = fields.number(filled, "value")
        detail["dose_unit"] = fields.text(filled, "unit")[:100] or "count"
        if detail["dose_quantity"] <= 0:
            raise Skip("value is not above zero")
    elif "unit" in filled:
        raise Skip("value is missing, though unit is given")
    time = records.time(filled, "time") if "time" in filled else now
    if time > now + HOUR:
        raise Skip("time is in the future")
    source = fields.text(item, "source")
    key = (source, str(filled["id"])) if "id" in filled else records.numbered(name.casefold(), time, source)
    undated = "time" not in filled
    return [
        records.sample(catalog.DOSES, (time, time), None, key, source=source, undated=undated, detail=detail)
    ]


def _filled(item: Item, known: Sequence[str]) -> Item:
    """Checks the item's fields, and returns those that have a value."""
    # A misspelt "time" would otherwise mean now.
    if unknown := sorted(item.keys() - set(known)):
        raise Skip(f"{unknown[0][:40]!r} is not a field; they are {', '.join(known)}")
    for name in ("type", "unit", "time", "end", "source", "medication", "status"):
        if item.get(name) is not None and type(item[name]) is not str:
            raise Skip(f"{name} is not text")
    if type(item.get("id")) not in (str, int, type(None)):
        raise Skip("id is not text or a whole number")
    # Shortcuts sends a field that was left blank as empty text.
    return {name: value for name, value in item.items() if value not in ("", None)}


def _value(item: Item, identifier: str, name: str) -> float:
    if labels := catalog.labels(identifier):
        if "unit" in item:
            words = ", ".join(labels.values())
            raise Skip(
                f"unit: this type has none. Its length comes from time and end, and value is one of: {words}"
            )
        value = item.get(name, min(labels) if len(labels) == 1 else "")
        return value if type(value) is int and value in labels else category_value(identifier, str(value))
    value = fields.number(item, name)
    unit = fields.text(item, "unit") or ("mmHg" if identifier in _PRESSURE else "")
    try:
        converted = units.from_written(identifier, unit)(value)
    except units.UnitError as error:
        raise Skip(f"unit: {error}") from None
    own_unit = catalog.entries()[identifier].unit
    if converted < 0 and own_unit not in _SIGNED_UNITS:
        raise Skip(f"{name} is negative")
    if converted > 1 and own_unit == "%":
        raise Skip(f"{name} is over 100%")
    return converted
