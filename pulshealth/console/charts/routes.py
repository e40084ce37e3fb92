"""A route as SVG: coloured by pace, with distance marks and a scale. North is up."""

import math
from bisect import bisect_left
from itertools import groupby, pairwise
from typing import Any

from ingest import numbers
from productapi.analysis.series import percentile
from productapi.analysis.track import EARTH_RADIUS, Route
from pulshealth import wording

WIDTH, HEIGHT, MARGIN = 800, 480, 36
MAX_POINTS, MAX_MARKS = 1_500, 12
# From slow to fast. They also get darker, so that colour is not the only sign.
COLOURS = ("#fcd34d", "#fb923c", "#f43f5e", "#a21caf", "#4c1d95")
# A step's speed is that over this many seconds on each side of it.
_SMOOTHING = 15
_METRES_IN_A_DEGREE = math.radians(EARTH_RADIUS)


def route_map(route: Route, activity_type: str) -> dict[str, Any] | None:
    """Lay out the route. If the workout has no splits, it is a plain line without marks or paces."""
    if not route.fixes:
        return None
    # Relative to the start, so that a route across the date line stays in one piece.
    start, narrowing = route.fixes[0], math.cos(math.radians(route.fixes[0].lat))
    xs, ys = (
        [((fix.lon - start.lon + 180) % 360 - 180) * narrowing for fix in route.fixes],
        [-fix.lat for fix in route.fixes],
    )
    zoom = min(
        (size - 2 * MARGIN) / max(max(own) - min(own), 1e-4) for size, own in ((WIDTH, xs), (HEIGHT, ys))
    )
    x0, y0 = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2

    def place(index: int) -> tuple[str, str]:
        return f"{WIDTH / 2 + (xs[index] - x0) * zoom:.1f}", f"{HEIGHT / 2 + (ys[index] - y0) * zoom:.1f}"

    shown = [*range(0, len(xs) - 1, math.ceil(len(xs) / MAX_POINTS)), len(xs) - 1]
    line = " ".join(",".join(place(index)) for index in shown)
    drawn = {"start": place(0), "end": place(-1), "lines": [(COLOURS[2], line)]}
    if len(route.metres) < 2:
        return drawn
    steps = list(pairwise(shown))
    speeds = [_speed(route, first, last) for first, last in steps]
    slow, fast = (percentile(sorted(speeds), share) for share in (0.05, 0.95))
    # An even pace must not be painted as if its noise were a change.
    slow, fast = min(slow, 0.95 * (slow + fast) / 2), max(fast, 1.05 * (slow + fast) / 2)
    shades = [
        min(max(int(len(COLOURS) * (speed - slow) / (fast - slow or 1)), 0), len(COLOURS) - 1)
        for speed in speeds
    ]
    lines = []
    for shade, run in groupby(zip(shades, steps, strict=True), lambda pair: pair[0]):
        own = [step for _, step in run]
        lines.append(
            (COLOURS[shade], " ".join(",".join(place(n)) for n in (own[0][0], *(last for _, last in own))))
        )
    length, unit = wording.split_length()
    whole = int(route.metres[-1] // length)
    marked = range(0, whole + 1, math.ceil(max(whole, 1) / MAX_MARKS))[1:]
    bar = 10 ** math.floor(math.log10(WIDTH / 3 / zoom * _METRES_IN_A_DEGREE / length))
    return drawn | {
        "lines": lines,
        "marks": [
            (number, *place(min(bisect_left(route.metres, number * length), len(xs) - 1)))
            for number in marked
            if number * length >= route.metres[0]
        ],
        "scale": (f"{bar * length / _METRES_IN_A_DEGREE * zoom:.1f}", f"{numbers.written(bar, 'g')} {unit}"),
        "key": (
            wording.pace(activity_type, 100 * slow, 100),
            COLOURS,
            wording.pace(activity_type, 100 * fast, 100),
        ),
    }


def _speed(route: Route, first: int, last: int) -> float:
    first = min(bisect_left(route.seconds, route.seconds[first] - _SMOOTHING), first)
    last = max(bisect_left(route.seconds, route.seconds[last] + _SMOOTHING) - 1, last)
    return (route.metres[last] - route.metres[first]) / max(route.seconds[last] - route.seconds[first], 1e-3)
