"""How far a route climbs, once the noise of its altitudes is taken out. In seconds and metres."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from productapi.analysis.track import Clock, Fix

# An altitude is the median of those within this many seconds on each side.
SMOOTHING_SECONDS = 10
# A rise counts once it passes these metres, plus this many times the usual noise. That is about 2 m
# for a barometer, and 10 m for a GPS.
LEAST_RISE, TIMES_THE_NOISE = 2, 10
# A change of more metres a second than this is the device correcting itself.
TOP_RATE = 5
HIGHEST = 20_000
# Bounds the work for a route with many points in a second.
_MOST_NEIGHBOURS = 60


class Profile(NamedTuple):
    # With smoothed altitudes.
    fixes: list[Fix]
    # The active time of each fix that has an altitude, and the climb up to it.
    times: list[float]
    totals: list[float]


def profile(fixes: Sequence[Fix], clock: Clock) -> Profile:
    """Smooth the altitudes and add up the rises. A rise counts, all of it, once it passes the threshold."""
    result = Profile(_smoothed(fixes), [], [])
    noises = []
    for recorded, fix in zip(fixes, result.fixes, strict=True):
        if recorded.altitude is not None and fix.altitude is not None:
            noises.append(abs(recorded.altitude - fix.altitude))
    threshold = LEAST_RISE + TIMES_THE_NOISE * median(noises or [0])

    # `turn` is the highest point of a rise, or the lowest of a fall.
    total, turn, is_rising = 0.0, 0.0, False
    last_time, last_altitude = 0.0, 0.0
    for time, _, _, altitude in result.fixes:
        if altitude is None:
            continue
        is_jump = abs(altitude - last_altitude) > TOP_RATE * max(time - last_time, 1)
        if not result.times or is_jump or clock.has_pause_between(last_time, time):
            turn, is_rising = altitude, False
        elif altitude > turn + threshold or (is_rising and altitude > turn):
            total += altitude - turn
            turn, is_rising = altitude, True
        elif altitude < turn - threshold or (not is_rising and altitude < turn):
            turn, is_rising = altitude, False
        last_time, last_altitude = time, altitude
        result.times.append(clock.active(time))
        result.totals.append(total)
    return result


def _smoothed(fixes: Sequence[Fix]) -> list[Fix]:
    """Return the fixes with steadier altitudes, and with None where the device had no altitude."""
    times, altitudes, positions = [], [], []
    for position, fix in enumerate(fixes):
        # Devices write exactly 0 when they have no altitude.
        if fix.altitude and abs(fix.altitude) < HIGHEST:
            times.append(fix.time)
            altitudes.append(fix.altitude)
            positions.append(position)
    steady: dict[int, float] = {}
    for index, time in enumerate(times):
        before = index - bisect_left(times, time - SMOOTHING_SECONDS)
        after = bisect_right(times, time + SMOOTHING_SECONDS) - index - 1
        # As many on each side, so that a slope keeps its height at the ends of the route.
        reach = min(before, after, _MOST_NEIGHBOURS)
        steady[positions[index]] = median(altitudes[index - reach : index + reach + 1])
    return [Fix(fix.time, fix.lat, fix.lon, steady.get(position)) for position, fix in enumerate(fixes)]
