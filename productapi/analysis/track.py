"""A workout as distance over active time, and its splits and fastest stretches. In seconds and metres."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

EARTH_RADIUS = 6_371_000
# A longer time without a point is a gap, if it is also several times the usual one.
GAP_SECONDS = 30
# Altitude wobbles by about this much, so less is no climb.
CLIMB_THRESHOLD = 3
# At most this share of a best may be bridged, and it may be this much too short.
MOST_BRIDGED, MOST_SHORT = 0.05, 0.005
# A heart rate counts until the next one, for at most this long.
LONGEST_BEAT = 120
Interval = tuple[float, float]


class Fix(NamedTuple):
    time: float
    lat: float
    lon: float
    altitude: float | None = None


class Clock:
    """Turns times into active seconds. `pauses` are sorted, and do not overlap."""

    def __init__(self, pauses: Sequence[Interval] = ()) -> None:
        self.pauses, self.starts = pauses, [start for start, _ in pauses]
        self.before = [0.0]
        for start, end in pauses:
            self.before.append(self.before[-1] + end - start)

    def active(self, time: float) -> float:
        count = bisect_right(self.starts, time)
        return time - self.before[count] + (max(self.pauses[count - 1][1] - time, 0) if count else 0)

    def is_paused(self, time: float) -> bool:
        count = bisect_left(self.starts, time)
        return bool(count) and time < self.pauses[count - 1][1]


class Track(NamedTuple):
    """At each point: the active time, and the totals so far."""

    seconds: list[float]
    metres: list[float]
    # Of the metres, those across a gap or a jump.
    bridged: list[float]
    # Empty without altitudes.
    climb: list[float]
    # Empty without a route.
    fixes: list[Fix]


class Split(NamedTuple):
    metres: float
    seconds: float
    climb: float | None
    heart_rate: float | None


def metres_between(one: Fix, other: Fix) -> float:
    """Along a great circle."""
    north, east = math.radians(other.lat - one.lat), math.radians(other.lon - one.lon)
    across = math.cos(math.radians(one.lat)) * math.cos(math.radians(other.lat)) * math.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS * math.asin(min(math.sqrt(math.sin(north / 2) ** 2 + across), 1))


def from_route(route: Iterable[Fix], clock: Clock, top_speed: float) -> Track:
    """A step faster than `top_speed`, or a gap much faster than usual, gets the usual speed."""
    fixes = [
        fix for fix in route if abs(fix.lat) <= 90 and abs(fix.lon) <= 180 and not clock.is_paused(fix.time)
    ]
    if len(fixes) < 2:
        return Track([], [], [], [], [])
    seconds = [clock.active(fix.time) for fix in fixes]
    steps = [
        (later - earlier, metres_between(*pair))
        for (earlier, later), pair in zip(pairwise(seconds), pairwise(fixes), strict=True)
    ]
    usual = median(
        [length / time for time, length in steps if time > 0 and length <= top_speed * time] or [0]
    )
    longest = max(GAP_SECONDS, 3 * median(time for time, _ in steps))
    metres, bridged = [0.0], [0.0]
    for (time, length), (one, other) in zip(steps, pairwise(fixes), strict=True):
        # Over a pause, most of the way was not a part of the workout.
        is_gap = time > longest or other.time - one.time > time + 1e-3
        is_jump = length > (1.3 * usual if is_gap else top_speed) * time
        step = usual * time if is_jump else length
        metres.append(metres[-1] + step)
        bridged.append(bridged[-1] + step * (is_gap or is_jump))
    return Track(seconds, metres, bridged, _climb(fixes, clock), fixes)


def from_samples(samples: Iterable[tuple[float, float, float]], clock: Clock, top_speed: float) -> Track:
    """From sorted samples of a start, an end and a distance. One without length is the way since the last."""
    track = Track([], [], [], [], [])

    def add(time: float, length: float) -> None:
        is_jump = bool(track.seconds) and length > top_speed * (time - track.seconds[-1])
        track.seconds.append(time)
        track.metres.append(length + sum(track.metres[-1:]))
        track.bridged.append(length * is_jump + sum(track.bridged[-1:]))

    for start, end, length in samples:
        first, last = clock.active(start), clock.active(end)
        if not track.seconds or (end > start and first > track.seconds[-1]):
            add(first, 0)
        if not (clock.is_paused(start) and first == last):
            add(max(last, track.seconds[-1]), length)
    return track


def splits(track: Track, length: float, beats: Sequence[Interval]) -> list[Split]:
    """The last may be shorter. `beats` are active seconds and heart rates."""
    total = track.metres[-1] if track.metres else 0
    marks = [length * number for number in range(math.ceil((total - 1) / length))] + [total]
    times = (
        [track.seconds[0], *(_at(track.metres, track.seconds, mark) for mark in marks[1:])]
        if total > 1
        else []
    )
    found = []
    for (first, last), (start, end) in zip(pairwise(marks), pairwise(times), strict=False):
        climb = (
            _at(track.seconds, track.climb, end) - _at(track.seconds, track.climb, start)
            if track.climb
            else None
        )
        own = beats[bisect_left(beats, (start,)) : bisect_left(beats, (end,))]
        weights = seconds_by_rate(own, end)
        mean = sum(rate * time for rate, time in weights.items()) / sum(weights.values()) if weights else None
        found.append(Split(last - first, end - start, climb, mean))
    return found


def fastest(track: Track, length: float) -> float | None:
    """The seconds of the quickest stretch of this length, or None if there is none."""
    seconds, metres, bridged = track[:3]
    if not metres or metres[-1] < length * (1 - MOST_SHORT):
        return None
    whole, best = min(length, metres[-1]), math.inf
    # The quickest one ends at a point or begins at one. The second case is the first, run backwards.
    backwards = [[-value for value in reversed(own)] for own in (seconds, metres, bridged)]
    for times, places, gaps in ((seconds, metres, bridged), backwards):
        first = 0
        for last in range(bisect_left(places, places[0] + whole - 1e-6), len(places)):
            start = max(places[last] - whole, places[0])
            while places[first + 1] <= start:
                first += 1
            share = (start - places[first]) / (places[first + 1] - places[first])
            time = times[last] - times[first] - share * (times[first + 1] - times[first])
            if (
                time < best
                and gaps[last] - gaps[first] - share * (gaps[first + 1] - gaps[first]) <= MOST_BRIDGED * whole
            ):
                best = time
    return best * length / whole if 0 < best < math.inf else None


def seconds_by_rate(beats: Sequence[Interval], end: float) -> dict[float, float]:
    found: dict[float, float] = defaultdict(float)
    for (time, rate), (following, _) in pairwise([*beats, (end, 0)]):
        if following > time:
            found[rate] += min(following - time, LONGEST_BEAT)
    return found


def _at(known: Sequence[float], wanted: Sequence[float], value: float) -> float:
    """`wanted` where `known`, which never falls, first reaches the value."""
    index = min(bisect_left(known, value), len(known) - 1)
    if not index or known[index] <= value:
        return wanted[index]
    share = (value - known[index - 1]) / (known[index] - known[index - 1])
    return wanted[index - 1] + share * (wanted[index] - wanted[index - 1])


def _climb(fixes: Sequence[Fix], clock: Clock) -> list[float]:
    """A rise counts, all of it, once it is more than the threshold above the last low."""
    totals, total, turn, is_rising = [], 0.0, None, False
    for earlier, fix in pairwise([fixes[0], *fixes]):
        if fix.altitude is not None and abs(fix.altitude) < 20_000:
            if turn is None or clock.is_paused((earlier.time + fix.time) / 2):
                turn, is_rising = fix.altitude, False
            elif fix.altitude > turn + (0 if is_rising else CLIMB_THRESHOLD):
                total, turn, is_rising = total + fix.altitude - turn, fix.altitude, True
            elif fix.altitude < turn - (CLIMB_THRESHOLD if is_rising else 0):
                turn, is_rising = fix.altitude, False
        totals.append(total)
    return [] if turn is None else totals
