"""Routes and ECG traces, as the points of SVG lines."""

import math
from collections.abc import Sequence
from typing import Any

from productapi.queries.streams import RoutePoint

MAP_WIDTH, MAP_HEIGHT, MAP_MARGIN = 800, 480, 24
MAP_POINTS = 2_000
# ECG paper in millimetres: 25 a second, and 10 a millivolt.
STRIP_SECONDS, STRIP_HEIGHT = 10, 30
MAX_STRIPS = 12
USUAL_HZ = 512
# Anything larger is noise from a loose contact, and may leave the strip.
MAX_MICROVOLTS = 6_000


def route_map(points: Sequence[RoutePoint]) -> dict[str, Any] | None:
    """The route as an SVG line. North is up, and both axes have the same scale."""
    on_earth = [point for point in points if abs(point.lat) <= 90 and abs(point.lon) <= 180]
    if not on_earth:
        return None
    shown = [*on_earth[:: math.ceil(len(on_earth) / MAP_POINTS)], on_earth[-1]]
    first = shown[0]
    # Relative to the start, so that a route across the date line stays in one piece.
    xs = [((p.lon - first.lon + 180) % 360 - 180) * math.cos(math.radians(first.lat)) for p in shown]
    ys = [-p.lat for p in shown]
    width, height = max(max(xs) - min(xs), 1e-4), max(max(ys) - min(ys), 1e-4)
    zoom = min((MAP_WIDTH - 2 * MAP_MARGIN) / width, (MAP_HEIGHT - 2 * MAP_MARGIN) / height)
    x0, y0 = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    line = [
        (f"{MAP_WIDTH / 2 + (x - x0) * zoom:.1f}", f"{MAP_HEIGHT / 2 + (y - y0) * zoom:.1f}")
        for x, y in zip(xs, ys, strict=True)
    ]
    return {"line": " ".join(map(",".join, line)), "start": line[0], "end": line[-1]}


def ecg_frame(microvolts: Sequence[float]) -> tuple[int, int]:
    """The top and the height of a strip, in whole squares around the baseline, so that no peak is clipped."""
    baseline = STRIP_HEIGHT * 2 / 3
    heights = [baseline - min(max(value, -MAX_MICROVOLTS), MAX_MICROVOLTS) / 100 for value in microvolts]
    top = min(5 * math.floor((min(heights, default=baseline) - 1) / 5), 0)
    return top, max(5 * math.ceil((max(heights, default=baseline) + 1) / 5), STRIP_HEIGHT) - top


def ecg_strips(microvolts: Sequence[float], sampling_hz: float | None) -> list[str]:
    hz = sampling_hz if sampling_hz and 1 <= sampling_hz <= 100_000 else USUAL_HZ
    length = round(hz * STRIP_SECONDS)
    baseline = STRIP_HEIGHT * 2 / 3
    return [
        " ".join(
            [
                f"{n * 25 / hz:.2f},{baseline - value / 100:.2f}"
                for n, value in enumerate(microvolts[first : first + length])
            ]
        )
        for first in range(0, len(microvolts), length)[:MAX_STRIPS]
    ]
