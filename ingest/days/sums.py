"""How a cumulative type's samples add up when several sources cover the same time. Pure functions."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import accumulate

from ingest.days.rules import Interval, Reading, merged, total
from ingest.instants import HOUR, SECOND

# A longer sample, or one without length, is not spread over its interval. It counts whole on its first day.
LONGEST_SPREAD = 48 * HOUR


class Cover:
    """A set of intervals that can say how much of any stretch of time it covers."""

    def __init__(self, intervals: Iterable[Interval]) -> None:
        self.intervals = merged(intervals)
        self.starts = [start for start, _ in self.intervals]
        self.lengths = list(accumulate(end - start for start, end in self.intervals))

    def before(self, instant: int) -> int:
        """How much of the covered time is before this instant."""
        index = bisect_right(self.starts, instant) - 1
        return self.lengths[index] - max(0, self.intervals[index][1] - instant) if index >= 0 else 0


def daily_sums(by_rank: Sequence[Sequence[Reading]], midnights: Sequence[int]) -> dict[int, float]:
    """The total between each two neighbouring `midnights`, keyed by the index of the first.

    `by_rank` has the readings of each source, best source first. Each instant counts for one source only.
    """
    parts: dict[int, list[float]] = defaultdict(list)
    limits = [*midnights, math.inf]
    for readings, own_time in zip(by_rank, _own_time(by_rank), strict=True):
        for start, end, value in readings:
            day = bisect_right(midnights, start) - 1
            if not 0 < end - start <= LONGEST_SPREAD or (own_time is None and end <= limits[day + 1]):
                parts[day].append(value)
                continue
            position = start
            while position < end and day + 1 < len(midnights):
                until = min(end, midnights[day + 1])
                if until > position:
                    counted = (
                        own_time.before(until) - own_time.before(position) if own_time else until - position
                    )
                    parts[day].append(value * (counted / (end - start)))
                position, day = until, day + 1
    return {day: total(values) for day, values in parts.items() if 0 <= day < len(midnights) - 1}


def _own_time(by_rank: Sequence[Sequence[Reading]]) -> list[Cover | None]:
    """For each source, the time in which it is the best one present. None for the first, which always is."""
    if len(by_rank) < 2:
        return [None] * len(by_rank)
    upcoming = sorted(
        (start, rank, end)
        for rank, readings in enumerate(by_rank)
        for start, end, _ in readings
        if 0 < end - start <= LONGEST_SPREAD
    )
    owned: list[list[Interval]] = [[] for _ in by_rank]
    # One sweep through time. The heap holds the rank and end of the samples that have started.
    present: list[tuple[int, int]] = []
    now = 0
    for start, rank, end in [*upcoming, (2**63, 0, 0)]:
        while present and now < start:
            best, best_end = present[0]
            if best_end <= start:
                heappop(present)
            if best_end > now:
                until = min(best_end, start)
                owned[best].append((now, until))
                now = until
        now = start
        heappush(present, (rank, end))
    return [None, *map(Cover, owned[1:])]


class Containers:
    """One source's samples, to find those that lie inside a longer one which came another way.

    HealthKit later condenses a workout's short samples into long ones, so an old export and the phone can
    hold the same energy in different pieces. A `way` is the phone, or one import.
    """

    def __init__(self, by_way: Mapping[Hashable, Iterable[Reading]]) -> None:
        spans = [
            (start, end, way)
            for way, readings in by_way.items()
            for start, end, _ in readings
            if 0 < end - start <= LONGEST_SPREAD
        ]
        spans.sort(key=lambda span: span[0])
        self.starts = [start for start, _, _ in spans]
        # Among the first n spans: the latest end, its way, and the latest end of any other way.
        self.latest: list[tuple[float, Hashable, float]] = [(-math.inf, None, -math.inf)]
        for _, end, way in spans:
            best, best_way, other = self.latest[-1]
            if way == best_way:
                self.latest.append((max(best, end), way, other))
            else:
                self.latest.append((end, way, best) if end > best else (best, best_way, max(other, end)))

    def contain(self, reading: Reading, way: Hashable) -> bool:
        """An export has whole seconds, so times less than a second apart count as the same."""
        start, end, _ = reading
        if not 0 < end - start <= LONGEST_SPREAD:
            return False
        starts_earlier = self._latest_end(bisect_right(self.starts, start - SECOND), way)
        starts_no_later = self._latest_end(bisect_left(self.starts, start + SECOND), way)
        return starts_earlier > max(end - SECOND, start) or starts_no_later >= end + SECOND

    def _latest_end(self, count: int, not_of_way: Hashable) -> float:
        best, best_way, other = self.latest[count]
        return other if best_way == not_of_way else best
