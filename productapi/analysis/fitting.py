"""Makes a recorded track add up to the workout's own distance and duration, or finds that it cannot."""

from dataclasses import dataclass
from itertools import accumulate

from productapi.analysis.track import Track

# The factors by which a track's distance may be multiplied. Samples get more room than a route, since
# a treadmill's or a person's total often replaces what the wrist estimated.
ROUTE_FACTORS = (0.85, 1.15)
SAMPLE_FACTORS = (0.5, 2.0)
# The share of the duration by which a track's time may be stretched, and the seconds that rounding explains.
MOST_STRETCHED, ROUNDING_SECONDS = 0.02, 2
# A track of which more than this share is bridged says too little about the workout.
MOST_BRIDGED = 0.25


@dataclass(slots=True)
class _Step:
    """The way from one point to the next."""

    seconds: float
    metres: float
    is_bridged: bool


def fitted(
    track: Track, end: float, duration: float, distance: float | None, factors: tuple[float, float]
) -> Track | None:
    """Return the track from the workout's start to its end, with the workout's totals. None if they disagree.

    `end` is the workout's end on the track's clock. Without a distance, the track's own length stands.
    """
    if track.length < 1 or track.bridged_share > MOST_BRIDGED:
        return None
    if distance:
        return _with_totals(track, end, duration, distance, factors)
    unrecorded = track.moments[0] + end - track.moments[-1]
    if unrecorded > MOST_BRIDGED * end:
        # Nothing says how far the person went in that time.
        return track
    return _with_totals(track, end, duration, track.length, factors) or track


def _with_totals(
    track: Track, end: float, duration: float, distance: float, factors: tuple[float, float]
) -> Track | None:
    if duration <= 0 or distance < 1:
        return None
    moments = [min(0, track.moments[0]), *track.moments, max(end, track.moments[-1])]
    steps = [_Step(moments[1] - moments[0], 0, True)]
    for index in range(1, len(track.metres)):
        seconds = track.seconds[index] - track.seconds[index - 1]
        steps.append(_Step(seconds, track.metres[index] - track.metres[index - 1], track.is_bridged[index]))
    steps.append(_Step(moments[-1] - moments[-2], 0, True))

    mean_speed = distance / duration
    _shorten_stops(steps, moments[-1] - moments[0] - duration, mean_speed)
    _fill_gaps(steps, distance - track.length, mean_speed)

    times = list(accumulate((step.seconds for step in steps), initial=0.0))
    places = list(accumulate((step.metres for step in steps), initial=0.0))
    if not times[-1] or abs(times[-1] - duration) > MOST_STRETCHED * duration + ROUNDING_SECONDS:
        return None
    if not factors[0] <= distance / places[-1] <= factors[1]:
        return None
    result = Track(
        moments=moments,
        seconds=[time / times[-1] * duration for time in times],
        metres=[place / places[-1] * distance for place in places],
        is_bridged=[False, *(step.is_bridged for step in steps)],
    )
    if result.bridged_share > MOST_BRIDGED:
        return None
    return result


def _shorten_stops(steps: list[_Step], surplus: float, mean_speed: float) -> None:
    """Take the seconds that the duration leaves out from the slowest steps.

    Many apps leave pauses out without saying when they were. Shortening all steps would invent records.
    """
    stops = [step for step in steps if step.metres < step.seconds * mean_speed / 2]
    for step in sorted(stops, key=lambda step: (step.metres / step.seconds, -step.seconds)):
        if surplus <= 0:
            return
        removed = min(surplus, step.seconds - step.metres / mean_speed)
        step.seconds -= removed
        surplus -= removed


def _fill_gaps(steps: list[_Step], shortfall: float, mean_speed: float) -> None:
    """Put missing metres where nothing was recorded, but never at more than the workout's mean speed."""
    gaps = [step for step in steps if step.is_bridged and step.metres < step.seconds * mean_speed]
    room = sum(step.seconds * mean_speed - step.metres for step in gaps)
    if shortfall <= 0 or room <= 0:
        return
    share = min(shortfall / room, 1)
    for step in gaps:
        step.metres += share * (step.seconds * mean_speed - step.metres)
