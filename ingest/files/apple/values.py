"""Parses an export's times and numbers."""

import math
import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from django.utils.translation import gettext

from ingest.errors import Skip
from ingest.instants import DAY, HOUR, MAX_MS, MIN_MS, SECOND, from_datetime

# The offset is the one that the phone had when exporting. It gives the right instant, but not the local time
# at which the record was made.
_TIME = re.compile(
    r"\s*(\d{4}-\d\d-\d\d)[\sT]+(\d\d?):(\d\d:\d\d(?:\.\d+)?)\s*(?:([ap])\.?\s*m\.?)?\s*([+-]\d\d:?\d\d|Z)\s*",
    re.IGNORECASE,
)
# The exports of iOS 8, such as 20140114084347-0800.
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(?=[+-])")
_IN_THE_HOUR = {f":{s // 60:02}:{s % 60:02} ": s * SECOND for s in range(3600)}
_IN_THE_DAY = {f" {hour:02}": hour * HOUR for hour in range(24)}


def instant(text: str | None) -> int:
    """Parse a time. This runs twice for each record, so the usual format has a fast path."""
    if text and len(text) == 25:
        hour, rest = _IN_THE_DAY.get(text[10:13]), _IN_THE_HOUR.get(text[13:20])
        if hour is not None and rest is not None:
            return _midnight(text[:10] + text[19:]) + hour + rest
    return _parsed(text or "")


@lru_cache(maxsize=10_000)
def _midnight(date_and_offset: str) -> int:
    return _parsed(date_and_offset.replace(" ", " 00:00:00 ", 1))


def _parsed(text: str) -> int:
    """Parse any of the formats. A phone set to a 12-hour clock writes AM and PM."""
    if match := _TIME.fullmatch(_COMPACT.sub(r"\1-\2-\3 \4:\5:\6 ", text)):
        day, hour, rest, half, offset = match.groups()
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        with suppress(ValueError):
            found = from_datetime(datetime.fromisoformat(f"{day}T{hours:02}:{rest}{offset}"))
            if MIN_MS * 1000 <= found <= MAX_MS * 1000 - DAY:
                return found
    raise Skip(gettext("a date is missing or unreadable"))


def number(text: str | None) -> float:
    try:
        return finite(float(text or ""))
    except ValueError:
        raise Skip(gettext("a value is missing or not a number")) from None


def finite(value: float) -> float:
    if math.isfinite(value):
        return value
    raise Skip(gettext("a value is missing or not a number"))


def optional_number(text: str | None) -> float | None:
    return number(text) if text else None
