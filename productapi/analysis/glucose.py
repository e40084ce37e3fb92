"""A glucose monitor's figures, by the 2019 international consensus. In seconds and mg/dL."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median
from typing import NamedTuple

from productapi.analysis.trends import percentile

# The lowest value of each range but the first: low, in range, high and very high.
EDGES = (54, 70, 181, 251)
PERCENTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
SLOT_MINUTES = 30
EPISODE = 15 * 60
# Sensors report every 1 to 15 minutes.
_LONGEST_INTERVAL, _FEWEST = 16 * 60, 6
_JITTER = 45


class Reading(NamedTuple):
    time: float
    # Since midnight, by the clock.
    minute: int
    value: float
    # Its sensor's usual time between readings.
    interval: float


class Episode(NamedTuple):
    start: float
    end: float
    lowest: float


def interval_of(times: Sequence[float]) -> float | None:
    """The usual time between one source's readings, or None if that is too long for a monitor."""
    gaps = [later - earlier for earlier, later in pairwise(times) if later > earlier]
    return median(gaps) if len(gaps) >= _FEWEST - 1 and median(gaps) <= _LONGEST_INTERVAL else None


def shares(values: Sequence[float]) -> list[float]:
    """Of the five ranges. Values are rounded first, or 10.0 mmol/L, which is 180.16, would be high."""
    ordered = sorted(math.floor(value + 0.5) for value in values)
    splits = [0, *(bisect_left(ordered, edge) for edge in EDGES), len(ordered)]
    return [(end - first) / len(ordered) for first, end in pairwise(splits)]


def gmi(mean: float) -> float:
    return 3.31 + 0.02392 * mean


def variation(values: Sequence[float]) -> float:
    mean = fmean(values)
    return math.sqrt(math.fsum((value - mean) ** 2 for value in values) / (len(values) - 1)) / mean


def covered_seconds(readings: Sequence[Reading], end: float) -> float:
    """Each reading covers the time to the next, unless one is missing in between."""
    followers = [*(one.time for one in readings[1:]), end]
    return sum(
        gap if (gap := max(following - one.time, 0)) <= 1.5 * one.interval else one.interval
        for one, following in zip(readings, followers, strict=True)
    )


def profile(readings: Sequence[Reading]) -> list[tuple[int, list[float]]]:
    """For each half hour, the percentiles of the readings within half an hour of it."""
    count = 24 * 60 // SLOT_MINUTES
    slots: list[list[float]] = [[] for _ in range(count)]
    for one in readings:
        slots[one.minute // SLOT_MINUTES].append(one.value)
    pooled = (sorted(slots[n - 1] + slots[n]) for n in range(count))
    return [
        (n * SLOT_MINUTES, [percentile(values, share) for share in PERCENTILES])
        for n, values in enumerate(pooled)
        if values
    ]


def low_episodes(readings: Sequence[Reading]) -> list[Episode]:
    """One begins with 15 minutes under 70, and ends when 15 minutes have passed without such a reading."""
    found: list[Episode] = []
    for run in _low_runs(readings):
        if found and run.start - found[-1].end < EPISODE - _JITTER:
            found[-1] = Episode(found[-1].start, run.end, min(found[-1].lowest, run.lowest))
        elif run.end - run.start >= EPISODE - _JITTER:
            found.append(run)
    return found


def _low_runs(readings: Sequence[Reading]) -> Iterator[Episode]:
    run = None
    for one in readings:
        is_low = one.value < EDGES[1] - 0.5
        if run and (not is_low or one.time - run.end >= EPISODE):
            yield run._replace(end=min(run.end, one.time))
            run = None
        if is_low:
            start, lowest = (run.start, min(run.lowest, one.value)) if run else (one.time, one.value)
            run = Episode(start, one.time + one.interval, lowest)
    if run:
        yield run
