"""A workout as distance over active time, and its splits and fastest stretches. In seconds and metres."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

EARTH_RADIUS = 6_371_000
# A longer time without a point is a gap, if it is also several times the usual one.
GAP_SECONDS = 30
# A sample of more metres than this does not say how the pace changed within it.
LONGEST_SAMPLE = 2000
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

    def has_pause_between(self, earlier: float, later: float) -> bool:
        return later - earlier > self.active(later) - self.active(earlier) + 1e-3


class Track(NamedTuple):
    """A workout's progress. Each list has an entry for each point."""

    # The time on the workout's `Clock`, by which heart rates and altitudes are looked up.
    moments: list[float]
    # The same, less any stops that the workout's duration leaves out.
    seconds: list[float]
    metres: list[float]
    # Whether the way to the point is estimated: across a gap, a jump or a very long sample.
    is_bridged: list[bool]

    @property
    def length(self) -> float:
        return self.metres[-1] if self.metres else 0

    @property
    def bridged_share(self) -> float:
        return self.bridged_metres()[-1] / self.length if self.length else 0

    def bridged_metres(self) -> list[float]:
        """Return the estimated metres up to each point."""
        totals = [0.0]
        for index in range(1, len(self.metres)):
            total = totals[-1]
            if self.is_bridged[index]:
                total += self.metres[index] - self.metres[index - 1]
            totals.append(total)
        return totals


class Route(NamedTuple):
    """A route's fixes, with the workout's time and distance at each. Those are empty without a track."""

    fixes: list[Fix]
    seconds: list[float]
    metres: list[float]


class Split(NamedTuple):
    metres: float
    seconds: float
    # Its start and end on the workout's `Clock`.
    start: float
    end: float


def metres_between(start: Fix, end: Fix) -> float:
    """Return the distance along a great circle."""
    north, east = math.radians(end.lat - start.lat), math.radians(end.lon - start.lon)
    across = math.cos(math.radians(start.lat)) * math.cos(math.radians(end.lat)) * math.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS * math.asin(min(math.sqrt(math.sin(north / 2) ** 2 + across), 1))


def spread_out(fixes: Sequence[Fix]) -> list[Fix]:
    """Space fixes that share a time evenly up to the next time, at most a second apart.

    Files give whole seconds, so two fixes can have one time although the person moved between them.
    """
    groups = [list(group) for _, group in groupby(fixes, lambda fix: round(fix.time, 2))]
    result = []
    for index, group in enumerate(groups):
        start = group[0].time
        following = groups[index + 1][0].time if index + 1 < len(groups) else start + 1
        interval = min((following - start) / len(group), 1)
        for number, fix in enumerate(group):
            result.append(Fix(start + number * interval, fix.lat, fix.lon, fix.altitude))
    return result


def from_route(fixes: Sequence[Fix], clock: Clock, top_speed: float) -> Track:
    """Measure a route. A step over `top_speed`, or a gap much faster than usual, gets the usual speed."""
    if len(fixes) < 2:
        return Track([], [], [], [])
    seconds = [clock.active(fix.time) for fix in fixes]
    times = [later - earlier for earlier, later in pairwise(seconds)]
    lengths = [metres_between(earlier, later) for earlier, later in pairwise(fixes)]
    speeds = []
    for time, length in zip(times, lengths, strict=True):
        if time > 0 and length <= top_speed * time:
            speeds.append(length / time)
    usual_speed = median(speeds or [0])
    longest = max(GAP_SECONDS, 3 * median(times))

    track = Track(seconds, seconds, [0.0], [False])
    for time, length, (earlier, later) in zip(times, lengths, pairwise(fixes), strict=True):
        # Over a pause, most of the way was not a part of the workout.
        is_gap = time > longest or clock.has_pause_between(earlier.time, later.time)
        if is_gap:
            is_jump = length > 1.3 * usual_speed * time
        else:
            is_jump = length > top_speed * max(time, 1)
        if is_jump:
            length = usual_speed * time
        track.metres.append(track.length + length)
        track.is_bridged.append(is_gap or is_jump)
    return track


def from_samples(samples: Iterable[tuple[float, float, float]], clock: Clock, top_speed: float) -> Track:
    """Add up sorted samples of a start, an end and a distance. An instant is the way since the last."""
    track = Track([], [], [], [])

    def add(time: float, length: float, is_bridged: bool) -> None:
        track.moments.append(time)
        track.seconds.append(time)
        track.metres.append(track.length + length)
        track.is_bridged.append(is_bridged)

    for start, end, length in samples:
        first, last = clock.active(start), clock.active(end)
        if not track.seconds:
            add(first, 0, False)
        elif end > start and first > track.seconds[-1]:
            add(first, 0, True)
        if clock.is_paused(start) and first == last:
            continue
        last = max(last, track.seconds[-1])
        is_jump = length > top_speed * max(last - track.seconds[-1], 1)
        add(last, length, is_jump or length > LONGEST_SAMPLE)
    return track


def along(fixes: list[Fix], track: Track | None, clock: Clock) -> Route:
    """Give each fix the track's time and distance, so that a map's marks are where the splits end."""
    route = Route(fixes, [], [])
    if track:
        for fix in fixes:
            moment = clock.active(fix.time)
            route.seconds.append(value_at(track.moments, track.seconds, moment))
            route.metres.append(value_at(track.moments, track.metres, moment))
    return route


def splits(track: Track, length: float) -> list[Split]:
    """Cut the track into splits of this length. The last may be shorter, and ends where the track does."""
    result = []
    # Less than a metre is no split of its own.
    count = math.ceil((track.length - 1) / length)
    metres, seconds, moment = 0.0, track.seconds[0], track.moments[0]
    for number in range(1, count + 1):
        if number == count:
            mark, time, end = track.length, track.seconds[-1], track.moments[-1]
        else:
            mark = number * length
            time = value_at(track.metres, track.seconds, mark)
            end = value_at(track.metres, track.moments, mark)
        result.append(Split(mark - metres, time - seconds, moment, end))
        metres, seconds, moment = mark, time, end
    return result


def fastest(track: Track, length: float) -> float | None:
    """The seconds of the quickest stretch of this length, or None if there is none."""
    seconds, metres, bridged = track.seconds, track.metres, track.bridged_metres()
    if not metres or metres[-1] < length * (1 - MOST_SHORT):
        return None
    whole, best = min(length, metres[-1]), math.inf
    # The quickest one ends at a point or begins at one. The second case is the first, run backwards.
    backwards = [[-value for value in reversed(totals)] for totals in (seconds, metres, bridged)]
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
    """Return the time spent at each heart rate. `beats` are active seconds and heart rates."""
    seconds: dict[float, float] = defaultdict(float)
    for (time, rate), (following, _) in pairwise([*beats, (end, 0)]):
        if following > time:
            seconds[rate] += min(following - time, LONGEST_BEAT)
    return seconds


def mean_rate(beats: Sequence[Interval], start: float, end: float) -> float | None:
    """Return the mean heart rate between two active times, weighted by time."""
    seconds = seconds_by_rate(beats[bisect_left(beats, (start,)) : bisect_left(beats, (end,))], end)
    if not seconds:
        return None
    return sum(rate * time for rate, time in seconds.items()) / sum(seconds.values())


def value_at(known: Sequence[float], wanted: Sequence[float], value: float) -> float:
    """Return `wanted` where `known`, which never falls, first reaches the value."""
    index = min(bisect_left(known, value), len(known) - 1)
    if not index or known[index] <= value:
        return wanted[index]
    share = (value - known[index - 1]) / (known[index] - known[index - 1])
    return wanted[index - 1] + share * (wanted[index] - wanted[index - 1])
