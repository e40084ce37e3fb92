"""ECG traces, as the points of SVG lines."""

import math
from collections.abc import Sequence

# ECG paper in millimetres: 25 a second, and 10 a millivolt.
STRIP_SECONDS, STRIP_HEIGHT = 10, 30
MAX_STRIPS = 12
USUAL_HZ = 512
# Anything larger is noise from a loose contact, and may leave the strip.
MAX_MICROVOLTS = 6_000


def ecg_frame(microvolts: Sequence[float], edges: tuple[int, int] = (0, STRIP_HEIGHT)) -> tuple[int, int]:
    """The top and the height of a strip, in whole squares around the baseline, so that no peak is clipped."""
    baseline = STRIP_HEIGHT * 2 / 3
    extremes = max(microvolts, default=0), min(microvolts, default=0)
    peak, dip = (baseline - min(max(value, -MAX_MICROVOLTS), MAX_MICROVOLTS) / 100 for value in extremes)
    top = min(5 * math.floor((peak - 1) / 5), edges[0])
    return top, max(5 * math.ceil((dip + 1) / 5), edges[1]) - top


def ecg_strips(
    microvolts: Sequence[float], sampling_hz: float | None, seconds: float = STRIP_SECONDS
) -> list[str]:
    hz = sampling_hz if sampling_hz and 1 <= sampling_hz <= 100_000 else USUAL_HZ
    length = round(hz * seconds)
    baseline = STRIP_HEIGHT * 2 / 3
    # Writing numbers is the slow part, so the times, which all strips share, are written once.
    points = [f"{n * 25 / hz:.2f},%.2f" for n in range(min(length, len(microvolts)))]
    strips = []
    for first in range(0, len(microvolts), length)[:MAX_STRIPS]:
        heights = [baseline - value / 100 for value in microvolts[first : first + length]]
        strips.append(" ".join(points[: len(heights)]) % tuple(heights))
    return strips


def ecg_paper(width: float, top: int, height: int, step: int) -> str:
    """Grid lines as an SVG path. A pattern would be printed as a blurred picture."""
    upright = "".join(f"M{x} {top}v{height}" for x in range(0, int(width) + 1, step))
    return upright + "".join(f"M0 {y}h{width}" for y in range(top, top + height + 1, step))
