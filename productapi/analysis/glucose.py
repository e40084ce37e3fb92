"""A glucose monitor's figures, by the international consensus of 2019 and 2023. In microseconds and mg/dL."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

SECOND = 1_000_000
MINUTE = 60 * SECOND
# The lowest value of each range but the first: low, in range, high and very high.
EDGES = (54, 70, 181, 251)
PERCENTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
SLOT_MINUTES = 30
EPISODE = 15 * MINUTE
EXTENDED = 120 * MINUTE
# Sensors do not report on the dot, so three readings can span a little less than 15 minutes.
_JITTER = 45 * SECOND

# Values, each with the time that it stands for.
Weighted = Sequence[tuple[float, float]]


class Moment(Protocol):
    """A stretch of time, and the values that were read for it."""

    start: int
    end: int
    values: list[float]
    is_continuous: bool


class Low(NamedTuple):
    """An unbroken time under a limit."""

    start: int
    end: int
    lowest: float

    @property
    def length(self) -> int:
        return self.end - self.start

    def joined(self, later: "Low") -> "Low":
        return Low(self.start, max(self.end, later.end), min(self.lowest, later.lowest))


class Episode(NamedTuple):
    low: Low
    # 2 if it has 15 minutes in a row under 54, and otherwise 1.
    level: int
    # Whether it has more than 120 minutes in a row under 70.
    is_extended: bool


def is_monitor(of_one_source: Sequence[Moment]) -> bool:
    """Whether at least half of a source's moments are in a series."""
    continuous = sum(moment.is_continuous for moment in of_one_source)
    return 2 * continuous >= len(of_one_source)


def shares(weighted: Weighted) -> list[float]:
    """The share of the time in each of the five ranges."""
    times = [0.0] * (len(EDGES) + 1)
    for value, length in weighted:
        times[bisect_right(EDGES, _rounded(value))] += length
    return [time / sum(times) for time in times]


def gmi(mean: float) -> float:
    return 3.31 + 0.02392 * mean


def variation(weighted: Weighted, mean: float) -> float:
    """The standard deviation as a share of the mean. With equal weights, it is that of a sample (n - 1)."""
    whole = math.fsum(length for _, length in weighted)
    squares = math.fsum(length * (value - mean) ** 2 for value, length in weighted)
    correction = math.fsum(length**2 for _, length in weighted) / whole
    return math.sqrt(squares / (whole - correction)) / mean


def profile(timeline: Sequence[Moment], minutes_of_day: Iterable[int]) -> list[tuple[int, list[float]]]:
    """For each half hour, the percentiles of the time within half an hour of it."""
    slots: list[list[tuple[float, float]]] = [[] for _ in range(24 * 60 // SLOT_MINUTES)]
    for moment, minute in zip(timeline, minutes_of_day, strict=True):
        length = (moment.end - moment.start) / len(moment.values)
        for value in moment.values:
            slots[minute // SLOT_MINUTES].append((value, length))
    points = []
    for index, slot in enumerate(slots):
        if pooled := slots[index - 1] + slot:
            points.append((index * SLOT_MINUTES, _percentiles(pooled)))
    return points


def low_episodes(monitors: Sequence[Sequence[Moment]]) -> list[Episode]:
    """Find the lows. One begins with 15 minutes under 70, and ends after 15 minutes without such a reading.

    Each monitor is read by itself, so that a second one which reads higher cannot hide a low.
    """
    episodes: list[Episode] = []
    level_2_starts = [low.start for low in _lows(monitors, EDGES[0]) if low.length >= EPISODE - _JITTER]
    for low in _lows(monitors, EDGES[1]):
        level = 1
        if bisect_left(level_2_starts, low.start) < bisect_left(level_2_starts, low.end):
            level = 2
        is_extended = low.length > EXTENDED + _JITTER
        if episodes and low.start - episodes[-1].low.end < EPISODE - _JITTER:
            last = episodes[-1]
            episodes[-1] = Episode(
                last.low.joined(low), max(last.level, level), last.is_extended or is_extended
            )
        elif low.length >= EPISODE - _JITTER:
            episodes.append(Episode(low, level, is_extended))
    return episodes


def _rounded(value: float) -> int:
    """In whole mg/dL. Otherwise 10.0 mmol/L, which is 180.16, would be high."""
    return math.floor(value + 0.5)


def _percentiles(weighted: Weighted) -> list[float]:
    """Interpolate between the values, each of which lies at the middle of its share of the time."""
    values, places, passed = [], [], 0.0
    for value, length in sorted(weighted):
        values.append(value)
        places.append(passed + length / 2)
        passed += length
    if len(values) == 1:
        return values * len(PERCENTILES)
    levels = []
    for share in PERCENTILES:
        place = places[0] + share * (places[-1] - places[0])
        above = bisect_right(places, place)
        fraction = (place - places[above - 1]) / (places[above] - places[above - 1])
        levels.append(values[above - 1] + fraction * (values[above] - values[above - 1]))
    return levels


def _lows(monitors: Sequence[Sequence[Moment]], limit: int) -> list[Low]:
    """The times in which any monitor was under the limit, oldest first."""
    of_each: list[Low] = []
    for timeline in monitors:
        of_each += _lows_of_monitor(timeline, limit)
    lows: list[Low] = []
    for low in sorted(of_each):
        if lows and low.start <= lows[-1].end + _JITTER:
            lows[-1] = lows[-1].joined(low)
        else:
            lows.append(low)
    return lows


def _lows_of_monitor(timeline: Sequence[Moment], limit: int) -> Iterator[Low]:
    """A low goes on over missing readings, if they are missing for less than 15 minutes."""
    low = None
    for moment in timeline:
        lowest = min(moment.values)
        is_low = _rounded(lowest) < limit
        if low and (not is_low or moment.start - low.end >= EPISODE):
            yield low
            low = None
        if is_low:
            latest = Low(moment.start, moment.end, lowest)
            low = low.joined(latest) if low else latest
    if low:
        yield low
