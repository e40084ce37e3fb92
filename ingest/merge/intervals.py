"""Arithmetic on stretches of time."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")
Interval = tuple[int, int]


def merged(intervals: Iterable[Interval]) -> list[Interval]:
    """The same time as sorted intervals that neither overlap nor touch."""
    union: list[Interval] = []
    for start, end in sorted(intervals):
        if not union or start > union[-1][1]:
            union.append((start, end))
        elif end > union[-1][1]:
            union[-1] = (union[-1][0], end)
    return union


def stretches(items: Iterable[T], interval: Callable[[T], Interval]) -> Iterator[list[T]]:
    """Groups of items that overlap, directly or through others. Merely touching is no overlap."""
    group: list[T] = []
    until = 0
    for item in sorted(items, key=interval):
        start, end = interval(item)
        if group and start >= until:
            yield group
            group = []
        if not group or end > until:
            until = end
        group.append(item)
    if group:
        yield group


class Cover:
    """A set of intervals that can say how much of any stretch of time it covers."""

    def __init__(self, intervals: Iterable[Interval]) -> None:
        self.intervals = merged(intervals)
        self.starts = [start for start, _ in self.intervals]
        # The covered time up to the end of each interval.
        self.lengths = list(accumulate(end - start for start, end in self.intervals))

    def before(self, instant: int) -> int:
        """How much of the covered time is before this instant."""
        index = bisect_right(self.starts, instant) - 1
        if index < 0:
            return 0
        _, end = self.intervals[index]
        return self.lengths[index] - max(0, end - instant)

    def gaps(self, start: int, end: int) -> Iterator[Interval]:
        """The parts of the time from `start` to `end` that are not covered."""
        first = max(bisect_right(self.starts, start) - 1, 0)
        last = bisect_left(self.starts, end)
        for covered_start, covered_end in self.intervals[first:last]:
            if covered_start > start:
                yield start, covered_start
            start = max(start, covered_end)
        if start < end:
            yield start, end

    def within(self, start: int, end: int) -> int:
        """How much of the time from `start` to `end` is covered."""
        return self.before(end) - self.before(start)
