"""Instants are whole microseconds since 1970, and days are date ordinals."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
MIN_MS = -62_135_596_800_000
MAX_MS = 253_402_300_799_999
BEFORE_ALL = MIN_MS * 1000 - 2 * DAY
AFTER_ALL = MAX_MS * 1000 + 2 * DAY

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
EPOCH_DAY = EPOCH.toordinal()
LAST_DAY = date.max.toordinal()
_MICROSECOND = timedelta(microseconds=1)


def from_ms(milliseconds: float) -> int:
    # In two parts: multiplying the whole by 1000 would lose digits after the year 2255.
    whole = int(milliseconds)
    return whole * 1000 + round((milliseconds - whole) * 1000)


def to_ms(instant: int | None) -> int | None:
    return None if instant is None else instant // 1000


def from_datetime(moment: datetime) -> int:
    return (moment - EPOCH) // _MICROSECOND


def datetime_ms(moment: datetime | None) -> int | None:
    return None if moment is None else from_datetime(moment) // 1000


def to_datetime(instant: int, zone: str = "UTC") -> datetime:
    moment = EPOCH + instant * _MICROSECOND
    try:
        return moment.astimezone(ZoneInfo(zone))
    except OverflowError:
        return moment


def local_iso(milliseconds: int, zone: str) -> str:
    """In whole seconds, with the zone's offset."""
    return to_datetime(milliseconds * 1000, zone).isoformat(timespec="seconds")


def utc_day(instant: int) -> int:
    return min(max(instant // DAY + EPOCH_DAY, 1), LAST_DAY)


def utc_midnight(day: int) -> int:
    return (day - EPOCH_DAY) * DAY


@lru_cache(maxsize=16_384)
def midnight(day: int, zone: str) -> int:
    """The day's first instant. The calendar's first and last days also cover all time beyond them."""
    if day <= 1:
        return BEFORE_ALL
    if day > LAST_DAY:
        return AFTER_ALL
    return from_datetime(datetime.fromordinal(day).replace(tzinfo=ZoneInfo(zone)))


def local_day(instant: int, zone: str) -> int:
    day = min(utc_day(instant) + 1, LAST_DAY)
    while day > 1 and midnight(day, zone) > instant:
        day -= 1
    return day


def local_date(instant: int, zone: str) -> date:
    return date.fromordinal(local_day(instant, zone))


def local_days(instants: Iterable[int], zone: str) -> set[int]:
    """The days that the instants fall on, with one zone look-up a day instead of one an instant."""
    ordered, days, position = sorted(instants), set(), 0
    while position < len(ordered):
        day = local_day(ordered[position], zone)
        days.add(day)
        position = bisect_left(ordered, midnight(day + 1, zone), position + 1)
    return days


def minutes_of_day(ordered: Iterable[int], zone: str) -> Iterator[int]:
    """Each instant's minutes since midnight by the clock, with one zone look-up a day."""
    start = end = 0
    for instant in ordered:
        if not start <= instant < end:
            day = local_day(instant, zone)
            start, end = midnight(day, zone), midnight(day + 1, zone)
        if end - start == DAY:
            yield (instant - start) // MINUTE
        else:
            moment = to_datetime(instant, zone)
            yield 60 * moment.hour + moment.minute


def birth_day(instant: int, zone: str) -> int:
    """The phone sends a birth date as local midnight, in whatever zone it was in."""
    day = local_day(instant, zone)
    return day if midnight(day, zone) == instant else utc_day(instant + 12 * HOUR)
