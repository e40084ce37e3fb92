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


def shares(by_rank: Sequence[Sequence[Reading]], edges: Sequence[int]) -> dict[int, list[Reading]]:
    """The pieces that add up between each two neighbouring `edges`, keyed by the index of the first.

    `by_rank` has the readings of each source, best source first. Each instant counts for one source only.
    """
    together: dict[int, list[Reading]] = {}
    for of_source in shares_of_each(by_rank, edges):
        for index, pieces in of_source.items():
            together.setdefault(index, []).extend(pieces)
    return together


def shares_of_each(
    by_rank: Sequence[Sequence[Reading]], edges: Sequence[int]
) -> list[dict[int, list[Reading]]]:
    """Like `shares`, but apart for each source."""
    won_times = _won_times(by_rank)
    return [_cut(readings, won, edges) for readings, won in zip(by_rank, won_times, strict=True)]


def as_one_source(by_rank: Sequence[list[Reading]]) -> list[Reading]:
    """Several sources' readings as a list that adds up. Each loses the time that a better source has."""
    together = by_rank[0]
    for readings in by_rank[1:]:
        taken = Cover(reading[:2] for reading in together if is_spread(reading))
        together = list(together)
        for reading in readings:
            start, end, value = reading
            if not is_spread(reading):
                together.append(reading)
                continue
            for gap_start, gap_end in taken.gaps(start, end):
                together.append((gap_start, gap_end, value * ((gap_end - gap_start) / (end - start))))
    return together


def _cut(readings: Sequence[Reading], won: Cover | None, edges: Sequence[int]) -> dict[int, list[Reading]]:
    """Cut one source's readings at the edges. Each piece keeps the part of its value that lies in `won`."""
    by_interval: dict[int, list[Reading]] = defaultdict(list)
    limits = [*edges, math.inf]
    for reading in readings:
        start, end, value = reading
        index = bisect_right(edges, start) - 1
        # Nearly every sample stays whole. This is `is_spread`, written out because a call costs too much.
        if not 0 < end - start <= LONGEST_SPREAD or (won is None and end <= limits[index + 1]):
            by_interval[index].append(reading)
            continue
        position = start
        while position < end and index + 1 < len(edges):
            until = min(end, edges[index + 1])
            if until > position:
                counted = won.within(position, until) if won else until - position
                by_interval[index].append((position, until, value * (counted / (end - start))))
            position = until
            index += 1
    # What lies before the first edge, and after the last.
    by_interval.pop(-1, None)
    by_interval.pop(len(edges) - 1, None)
    return by_interval


def _won_times(by_rank: Sequence[Sequence[Reading]]) -> list[Cover | None]:
    """For each source, the time in which it is the best one present. None for the first, which always is."""
    if len(by_rank) < 2:
        return [None] * len(by_rank)
    upcoming = []
    for rank, readings in enumerate(by_rank):
        upcoming += [(start, rank, end) for start, end, _ in readings if 0 < end - start <= LONGEST_SPREAD]
    upcoming.sort()
    # A last one, after all others, lets those come to their ends.
    upcoming.append((2**63, 0, 0))

    won: list[list[Interval]] = [[] for _ in by_rank]
    # One sweep through time. The heap holds the rank and end of the samples that have started.
    present: list[tuple[int, int]] = []
    now = 0
    for start, rank, end in upcoming:
        # Hand out the time until this sample starts.
        while present and now < start:
            best_rank, best_end = present[0]
            if best_end <= start:
                heappop(present)
            if best_end > now:
                until = min(best_end, start)
                won[best_rank].append((now, until))
                now = until
        now = start
        heappush(present, (rank, end))
    return [None, *map(Cover, won[1:])]
