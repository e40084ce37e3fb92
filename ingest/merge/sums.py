"""How a cumulative type's samples add up when several sources cover the same time."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush

from ingest.instants import HOUR
from ingest.merge.intervals import Cover, Interval
from ingest.merge.rules import Reading

# A longer sample, or one without length, is not spread over its interval. It counts whole on its first day.
LONGEST_SPREAD = 48 * HOUR


def is_spread(reading: Reading) -> bool:
    return 0 < reading[1] - reading[0] <= LONGEST_SPREAD


def shares(by_rank: Sequence[Sequence[Reading]], midnights: Sequence[int]) -> dict[int, list[Reading]]:
    """The pieces that add up between each two neighbouring `midnights`, keyed by the index of the first.

    `by_rank` has the readings of each source, best source first. Each instant counts for one source only.
    """
    parts: dict[int, list[Reading]] = defaultdict(list)
    limits = [*midnights, math.inf]
    for readings, own_time in zip(by_rank, _own_time(by_rank), strict=True):
        for reading in readings:
            start, end, value = reading
            day = bisect_right(midnights, start) - 1
            if not 0 < end - start <= LONGEST_SPREAD or (own_time is None and end <= limits[day + 1]):
                parts[day].append(reading)
                continue
            position = start
            while position < end and day + 1 < len(midnights):
                until = min(end, midnights[day + 1])
                if until > position:
                    counted = own_time.within(position, until) if own_time else until - position
                    parts[day].append((position, until, value * (counted / (end - start))))
                position, day = until, day + 1
    return {day: pieces for day, pieces in parts.items() if 0 <= day < len(midnights) - 1}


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
