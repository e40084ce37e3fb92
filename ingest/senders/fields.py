"""Reads one field of a sender's record. A field that cannot be used raises Skip, with its name."""

import math
import re
import tomllib
from datetime import UTC, datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils.translation import gettext_noop

from ingest.errors import Skip
from ingest.senders.pieces import Array, LongArray
from ingest.wire.values import storable

Item = dict[str, Any]

# Other years are those of another calendar, or a mistake.
_YEARS = range(1900, 2200)
_MORNING, _AFTERNOON = r"a\.? ?m\.?|上午|午前|오전", r"p\.? ?m\.?|下午|午後|오후"
_HALF = rf"(?: ?(?:({_MORNING})|({_AFTERNOON})))?"
_TIME = re.compile(
    rf"(\d{{4}})-(\d\d)-(\d\d){_HALF}[ T]?(\d\d?)[:.](\d\d)(?:[:.](\d\d))?{_HALF} ?(Z|[+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
# One or two digits after a comma are decimals. Three could be thousands.
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+|,[0-9]{1,2}|,[0-9]{4,})?")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((settings.FIXTURES_DIR / "senders" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def known(sender: str, record: str) -> frozenset[str]:
    """The fields of such a record that are stored, or that only repeat what is."""
    listed = table(sender)["fields"]
    return frozenset([*listed["all"], *listed.get(record, ())])


def optional_number(item: Item, name: str) -> float | None:
    return None if item.get(name) is None else number(item, name)


def number(item: Item, name: str) -> float:
    value = item.get(name)
    if type(value) is str and _DECIMAL.fullmatch(value.strip()):
        value = float(value.replace(",", "."))
    if type(value) is float and math.isfinite(value):
        return value
    if type(value) is int and value.bit_length() < 1000:
        return float(value)
    if value is None:
        raise Skip(gettext_noop("%(field)s is missing") % {"field": name})
    raise Skip(gettext_noop("%(field)s is not a number such as 1234.5") % {"field": name})


def text(item: Item, name: str) -> str:
    """Empty if the field is missing or not text."""
    value = item.get(name)
    return storable(value.strip()) if type(value) is str else ""


def plain(words: str) -> str:
    """For looking a name up in a table: lower case, with single spaces for spaces and underscores."""
    return " ".join(words[:200].replace("_", " ").lower().split())


def inner(item: Item, name: str) -> Item:
    value = item.get(name)
    return value if type(value) is dict else {}


def is_array(value: Any) -> bool:
    return isinstance(value, list | LongArray)


def array(item: Item, name: str) -> Array:
    value = item.get(name)
    if value is not None and not is_array(value):
        raise Skip(gettext_noop("%(field)s is not a list") % {"field": name})
    return value or []


def moment(item: Item, name: str, zone: str) -> datetime:
    """With the offset that it was written with. Without one it is in `zone`."""
    return moment_from(item.get(name), name, zone)


def moment_from(value: Any, name: str, zone: str) -> datetime:
    """The same for the value of the field `name`."""
    try:
        if type(value) is str:
            try:
                found = datetime.fromisoformat(value)
            except ValueError:
                found = _from_local_format(value)
        else:
            found = datetime.fromtimestamp(number({name: value}, name), UTC)
    except (ValueError, OverflowError, OSError):
        reason = gettext_noop("%(field)s is not a time such as 2024-06-10T08:30:00+02:00")
        raise Skip(reason % {"field": name}) from None
    if found.year not in _YEARS:
        reason = gettext_noop("%(field)s is not between the years %(first)s and %(last)s")
        raise Skip(reason % {"field": name, "first": _YEARS[0], "last": _YEARS[-1]})
    return found if found.tzinfo else found.replace(tzinfo=ZoneInfo(zone))


def _from_local_format(written: str) -> datetime:
    """A phone with a 12-hour clock writes "7:57:00 am", with a narrow space."""
    match = _TIME.fullmatch(" ".join(written[:100].split()))
    if not match:
        raise ValueError("not a time")
    year, month, day, early, late, hour, minute, second, am, pm, offset = match.groups()
    is_morning, is_afternoon = early or am, late or pm
    hours = int(hour) % 12 + (12 if is_afternoon else 0) if is_morning or is_afternoon else int(hour)
    zone = datetime.strptime(offset.upper(), "%z").tzinfo if offset else None
    return datetime(int(year), int(month), int(day), hours, int(minute), int(second or 0), tzinfo=zone)
