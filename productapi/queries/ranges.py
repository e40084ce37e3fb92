"""Which part of a history is asked for."""

import builtins
from datetime import date, timedelta
from typing import NamedTuple

from django.utils import timezone

from accounts.models import Person
from ingest.instants import (
    AFTER_ALL,
    BEFORE_ALL,
    DAY,
    from_datetime,
    local_date,
    midnight,
    to_datetime,
    utc_day,
    utc_midnight,
)


class Days(NamedTuple):
    """Local dates, both included."""

    first: date
    last: date

    def span(self, zone: str) -> "Span":
        return Span(midnight(self.first.toordinal(), zone), midnight(self.last.toordinal() + 1, zone))


class Span(NamedTuple):
    """Instants from `start` up to `end`."""

    start: int = BEFORE_ALL
    end: int = AFTER_ALL

    @classmethod
    def from_ms(cls, start: int | None, end: int | None) -> "Span":
        return cls(_clamped(start, BEFORE_ALL), _clamped(end, AFTER_ALL))

    def days(self, zone: str) -> Days:
        return Days(local_date(self.start, zone), local_date(self.end - 1, zone))

    def longer_than(self, days: int, zone: str) -> bool:
        """A range that fits by the local clock passes, even if a clock change makes it an hour longer."""
        length = self.end - self.start
        by_the_wall = length + _offset(self.end, zone) - _offset(self.start, zone)
        return min(length, by_the_wall) > days * DAY


class Page(NamedTuple):
    limit: int
    offset: int = 0

    @property
    def slice(self) -> builtins.slice:
        return slice(self.offset, self.offset + self.limit)


EVERYTHING = Page(2**62)


def now() -> int:
    return from_datetime(timezone.now())


def today(person: Person) -> date:
    return local_date(now(), person.zone)


def last_days(person: Person, length: int) -> Days:
    """They end today."""
    return Days(today(person) - timedelta(length - 1), today(person))


def days_until(last: date, length: int) -> Days:
    """They end on `last`. There are fewer where the calendar begins."""
    return Days(date.fromordinal(max(last.toordinal() - length + 1, 1)), last)


def _clamped(milliseconds: int | None, default: int) -> int:
    return default if milliseconds is None else min(max(milliseconds * 1000, BEFORE_ALL), AFTER_ALL)


def _offset(instant: int, zone: str) -> int:
    on_the_calendar = utc_midnight(utc_day(instant)) + instant % DAY
    offset = to_datetime(on_the_calendar, zone).utcoffset()
    return int(offset.total_seconds()) * 1_000_000 if offset else 0
