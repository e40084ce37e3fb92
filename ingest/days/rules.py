"""How a day's samples become one number. Pure functions over plain tuples."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from ingest.instants import HOUR, MINUTE

# Start, end, value.
Reading = tuple[int, int, float]
Interval = tuple[int, int]

LONGEST_SPREAD = 48 * HOUR
SLOT = 5 * MINUTE


def total(values: Iterable[float]) -> float:
    """An exact sum, so that the result does not depend on the order of the rows."""
    try:
        return math.fsum(values)
    except OverflowError:
        return math.inf


def average(values: Sequence[float]) -> float:
    whole = total(values)
    return whole / len(values) if math.isfinite(whole) else total(value / len(values) for value in values)


def mean(readings: Sequence[Reading]) -> float:
    return average([value for _, _, value in readings])


def mean_of_slots(readings: Sequence[Reading]) -> float:
    """The mean of five-minute means, so that a densely sampled workout does not outweigh the day."""
    slots = defaultdict(list)
    for start, _, value in readings:
        slots[start // SLOT].append(value)
    return average([values[0] if len(values) == 1 else average(values) for values in slots.values()])


def energy_mean(readings: Sequence[Reading]) -> float:
    """Decibels, weighted by duration. If no sample has a duration they weigh the same."""
    weighted = [(end - start, level) for start, end, level in readings if end > start]
    weighted = weighted or [(1, level) for _, _, level in readings]
    loudest = max(level for _, level in weighted)
    energy = total(weight * 10 ** ((level - loudest) / 10) for weight, level in weighted)
    return loudest + 10 * math.log10(energy / sum(weight for weight, _ in weighted))


DISCRETE: dict[str, Callable[[Sequence[Reading]], float]] = {
    "mean": mean,
    "timed": mean_of_slots,
    "sound": energy_mean,
}


def merged(intervals: Iterable[Interval]) -> list[Interval]:
    union: list[Interval] = []
    for start, end in sorted(intervals):
        if not union or start > union[-1][1]:
            union.append((start, end))
        elif end > union[-1][1]:
            union[-1] = (union[-1][0], end)
    return union


class Cover:
    """The time that the samples of higher-ranked sources already cover."""

    def __init__(self, intervals: Iterable[Interval]) -> None:
        self.intervals = merged(intervals)
        self.starts = [start for start, _ in self.intervals]
        self.lengths = list(accumulate(end - start for start, end in self.intervals))

    def before(self, instant: int) -> int:
        """How much of the covered time is before this instant."""
        index = bisect_right(self.starts, instant) - 1
        return self.lengths[index] - max(0, self.intervals[index][1] - instant) if index >= 0 else 0


def daily_sums(by_rank: Sequence[Sequence[Reading]], midnights: Sequence[int]) -> dict[int, float]:
    """The total of each day between `midnights`, keyed by the day's index.

    `by_rank` has the readings of each source, best source first. Each instant counts for one source only.
    """
    parts: dict[int, list[float]] = defaultdict(list)
    cover, limits = Cover([]), [*midnights, math.inf]
    for rank, readings in enumerate(by_rank, 1):
        for start, end, value in readings:
            day = bisect_right(midnights, start) - 1
            if not 0 < end - start <= LONGEST_SPREAD or (rank == 1 and end <= limits[day + 1]):
                parts[day].append(value)
            else:
                _spread(parts, midnights, cover, day, start, end, value)
        if rank < len(by_rank):
            spans = [(start, end) for start, end, _ in readings if 0 < end - start <= LONGEST_SPREAD]
            cover = Cover(cover.intervals + spans)
    return {day: total(values) for day, values in parts.items() if 0 <= day < len(midnights) - 1}


def _spread(
    parts: dict[int, list[float]],
    midnights: Sequence[int],
    cover: Cover,
    day: int,
    start: int,
    end: int,
    value: float,
) -> None:
    position = start
    while position < end and day + 1 < len(midnights):
        until = min(end, midnights[day + 1])
        own = until - position
        if own:
            if cover.starts:
                own -= cover.before(until) - cover.before(position)
            parts[day].append(value * (own / (end - start)))
        position, day = until, day + 1
