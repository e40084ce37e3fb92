"""Reads dates and times as tables write them. It never guesses between day and month."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from django.utils.translation import gettext

from ingest.errors import Skip

ORDERS = ("dmy", "mdy", "ymd")
_LANGUAGES = ["en", "de", "fr", "es", "nl", "da", "sv", "it", "pt"]
_NUMERIC = re.compile(
    r"(?:[^\W\d]{2,10}\.?,? )?(\d{1,4})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{1,2})(?!\d)\.?[,T ]*(.*)", re.ASCII
)
_WITH_MONTH_NAME = re.compile(r"(?=.*[^\W\d]{3})(\D*\d{1,2}\D+\d{4}|\d{1,2}-[^\W\d]+-\d\d)(?!\d)[, ]*(.*)")
_CLOCK = re.compile(
    r"(?:at |um |à )?(\d{1,2})(?:[:.h](\d\d)(?:[:.](\d\d)(?:[.,]\d+)?)?|(?= ?[ap]))"
    r" ?(?:([ap])\.? ?m\.?|uhr)? ?(z|utc|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?)?"
)
# A spreadsheet's own form: days since its first, here from 1954 to 2064, and the time as a part of a day.
_SERIAL = re.compile(r"[2-5]\d{4}([.,]\d{1,20})?", re.ASCII)
_PART_OF_DAY = re.compile(r"0([.,]\d{1,20})?", re.ASCII)
_SERIAL_START = date(1899, 12, 30)
_DATE_HEADER = re.compile(r"(date|datum|dato|data|fecha|timestamp)\b", re.IGNORECASE)


def is_serial_date(header: str, cell: str) -> bool:
    """Only the header tells such a date from a reading, such as 45000 steps."""
    return bool(_DATE_HEADER.match(header.strip()) and _SERIAL.fullmatch(cell.strip()))


def written_out(date_cell: str, time_cell: str) -> tuple[str, str]:
    """A row's date and time, with a spreadsheet's serial numbers turned into text."""
    if not _SERIAL.fullmatch(date_cell):
        return date_cell, time_cell
    days = float(date_cell.replace(",", "."))
    has_time = not days.is_integer()
    if _PART_OF_DAY.fullmatch(time_cell):
        days, has_time, time_cell = int(days) + float(time_cell.replace(",", ".")), True, ""
    moment = datetime.combine(_SERIAL_START, time()) + timedelta(seconds=round(days * 86_400))
    return (moment if has_time else moment.date()).isoformat(), time_cell


def split(cell: str) -> tuple[str, str]:
    """A cell's date and its time, as text. The date is empty if it has none."""
    text = " ".join(cell[:80].split())
    if match := _NUMERIC.fullmatch(text):
        return f"{match[1]}/{match[2]}/{match[3]}", match[4]
    if match := _WITH_MONTH_NAME.fullmatch(text):
        return match[1], match[2]
    return "", text


def looks_like_date(cell: str) -> bool:
    text = split(cell)[0]
    return bool(text) and any(day_of(text, order) for order in ORDERS)


def looks_like_time(cell: str) -> bool:
    # "7.05" may as well be a reading.
    text = " ".join(cell[:40].lower().split())
    return bool(_CLOCK.fullmatch(text)) and not re.fullmatch(r"[\d.]+", text)


@lru_cache(maxsize=16_384)
def day_of(text: str, order: str) -> int | None:
    """The day of a date from `split`. `order` matters only where the date itself leaves it open."""
    parts = text.split("/")
    if len(parts) != 3 or not all(part.isdecimal() for part in parts):
        return _day_with_month_name(text)
    if len(parts[0]) == 4:
        order = "ymd"
    if not order or len(parts[order.index("y")]) not in (2, 4):
        return None
    year, month, day = (int(parts[order.index(letter)]) for letter in "ymd")
    if len(parts[order.index("y")]) == 2:
        year += 2000 if year < 70 else 1900
    try:
        return date(year, month, day).toordinal() if 1900 <= year < 2200 else None
    except ValueError:
        return None


@lru_cache(maxsize=16_384)
def _day_with_month_name(text: str) -> int | None:
    if not text:
        return None
    # It takes long to load, and most tables do not need it.
    import dateparser

    try:
        moment = dateparser.parse(
            text, languages=_LANGUAGES, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        )
    except (ValueError, OverflowError):
        return None
    return moment.toordinal() if moment and 1900 <= moment.year < 2200 else None


def possible_orders(cells: Iterable[str]) -> tuple[list[str], str]:
    """The orders that fit all these dates, and a date that depends on the order, if there is one."""
    possible, example = list(ORDERS), ""
    seen: set[str] = set()
    for cell in cells:
        start = cell[:10]
        if start in seen or len(seen) > 100_000:
            continue
        seen.add(start)
        text = split(cell)[0]
        if not text[:1].isdecimal() or "/" not in text:
            continue
        days = {order: day_of(text, order) for order in ORDERS}
        if any(days.values()):
            possible = [order for order in possible if days[order]]
            if not example and len({days[order] for order in possible}) != 1:
                example = cell.strip()[:40]
    return possible, example


@lru_cache(maxsize=100_000)
def clock_of(cell: str) -> tuple[int, int | None]:
    """Seconds since midnight, and the offset from UTC in seconds if the time has one. Raises Skip."""
    match = _CLOCK.fullmatch(" ".join(cell.lower().split()))
    if match:
        hour, minute, second = (int(part or 0) for part in match.group(1, 2, 3))
        if match[4] and hour <= 12:
            hour = hour % 12 + (12 if match[4] == "p" else 0)
        if hour < 24 and minute < 60 and second < 60:
            return hour * 3600 + minute * 60 + second, _offset(match[5])
    raise Skip(gettext("the time cannot be read"))


def _offset(text: str | None) -> int | None:
    if not text:
        return None
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    seconds = int(digits[:2]) * 3600 + int(digits[2:]) * 60
    return -seconds if "-" in text else seconds
