"""Checks what a row of the database holds. SQLite lets any column hold anything."""

from typing import Any
from uuid import UUID

from django.utils.translation import gettext

from ingest import catalog
from ingest.errors import Skip
from ingest.feeds.health_connect_types import label_of
from ingest.wire.values import storable

# The years 1900 to 2199, in milliseconds.
_TIMES = range(-2_208_988_800_000, 7_258_118_400_000)


def instant(milliseconds: Any) -> int:
    if type(milliseconds) is not int or milliseconds not in _TIMES:
        raise Skip(gettext("the time cannot be read"))
    return milliseconds * 1000


def span(start: Any, end: Any) -> tuple[int, int]:
    times = instant(start), instant(end)
    if times[1] < times[0]:
        raise Skip(gettext("it ends before it starts"))
    return times


def number(value: Any) -> float:
    if type(value) not in (int, float) or not abs(value) < 1e15:
        raise Skip(gettext("the value is not a number"))
    return float(value)


def is_absent(value: Any) -> bool:
    """Android writes the smallest float above 0 for a nutrient or an altitude that was not given."""
    return value is None or value == 5e-324


def text(value: Any) -> str:
    return storable(value.strip())[:500] if type(value) is str else ""


def record_id(value: Any) -> str:
    """A record's id as the webhook writes it, or nothing if the column has none."""
    if type(value) is not bytes or len(value) != 16:
        return ""
    return str(UUID(bytes=value))


def coded(identifier: str, labels: dict[str, list[str]], code: Any) -> int:
    """The category's value for one of Android's codes."""
    label = label_of(labels, str(code or 0)) or ""
    for value, known in catalog.labels(identifier).items():
        if known.lower() == label.lower():
            return value
    raise Skip(gettext("its code is not known"))
