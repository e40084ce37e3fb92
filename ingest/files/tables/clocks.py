"""Turns local times into instants, also in the hour that comes twice when clocks go back."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from ingest.batch import NewSample
from ingest.instants import HOUR, SECOND, from_datetime, midnight


def instant_of(day: int, seconds: int, zone: str) -> tuple[int, int]:
    """The first instant at which the clock read this, and how much later it did so again, or 0."""
    if (start := _start_of_plain_day(day, zone)) is not None:
        return start + seconds * SECOND, 0
    local = (datetime.fromordinal(day) + timedelta(seconds=seconds)).replace(tzinfo=ZoneInfo(zone))
    first = from_datetime(local)
    return first, max(from_datetime(local.replace(fold=1)) - first, 0)


@lru_cache(maxsize=4096)
def _start_of_plain_day(day: int, zone: str) -> int | None:
    """None for a day on which the clocks change."""
    start = midnight(day, zone)
    return start if midnight(day + 1, zone) - start == 24 * HOUR else None


class _Waiting(NamedTuple):
    sample: NewSample
    repeat_after: int
    counter: int | None


class RepeatedHours:
    """Holds the samples of repeated hours, until the order of the rows tells which of the two each is in."""

    def __init__(self, is_monitor: bool) -> None:
        # A monitor never reads twice in a minute, so an equal time is that of the second hour.
        self.is_monitor = is_monitor
        self.waiting: dict[Hashable, list[_Waiting]] = defaultdict(list)
        self.count = 0

    def hold(self, series: Hashable, sample: NewSample, repeat_after: int, counter: str) -> None:
        number = int(counter) if counter.isdecimal() and len(counter) < 20 else None
        self.waiting[series].append(_Waiting(sample, repeat_after, number))
        self.count += 1

    def release(self, newest_first: bool) -> Iterator[NewSample]:
        for rows in self.waiting.values():
            if all(row.counter is not None for row in rows):
                rows.sort(key=lambda row: row.counter or 0)
            elif newest_first:
                rows.reverse()
            for row in self._of_second_hour(rows):
                row.sample.start += row.repeat_after
                row.sample.end += row.repeat_after
            for row in rows:
                yield row.sample
        self.waiting.clear()
        self.count = 0

    def _of_second_hour(self, oldest_first: list[_Waiting]) -> list[_Waiting]:
        for index, (before, row) in enumerate(pairwise(oldest_first), 1):
            if row.sample.start < before.sample.start:
                return oldest_first[index:]
        repeats = []
        if self.is_monitor:
            seen: Counter[int] = Counter()
            for row in oldest_first:
                seen[row.sample.start] += 1
                if seen[row.sample.start] == 2:
                    repeats.append(row)
        return repeats
