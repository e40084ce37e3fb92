"""Small SVG drawings of daily values: a tile's sparkline, and a trend with its before and after.

Their box is WIDTH by HEIGHT, and is stretched to fit.
"""

import math
from collections.abc import Iterable
from typing import Any

from productapi.analysis.series import Series, percentile, usual
from productapi.analysis.trends.locating import Change

WIDTH, HEIGHT = 300, 100
# The line is broken at a gap of this share of the drawn days.
_GAP = 0.4
_FEWEST_FOR_A_BAND = 14
_MOST_SINGLE_DAYS = 35


class _Frame:
    def __init__(self, first: int, last: int, values: Iterable[float]) -> None:
        self.first, self.length = first, max(last - first, 1)
        self.low, *_, self.high = sorted([*values] * 2)

    def x(self, day: int) -> float:
        return round(WIDTH * (day - self.first) / self.length, 1)

    def y(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(HEIGHT * (0.94 - 0.88 * min(max(share, 0), 1)), 1)

    def dots(self, series: Series) -> str:
        return "".join(f"M{self.x(day)} {self.y(value)}h0" for day, value in zip(*series, strict=True))

    def line(self, series: Series, gap: float) -> str:
        steps = zip([-math.inf, *series.days], *series, strict=False)
        return "".join(
            f"{'L' if day - earlier <= max(gap * self.length, 1) else 'M'}{self.x(day)} {self.y(value)}h0"
            for earlier, day, value in steps
        )


def sparkline(
    shown: Series, first: int, last: int, past: Series | None = None, gap: float = _GAP
) -> dict[str, Any] | None:
    """With `past`, over the band in which eight of ten of those days lay."""
    if len(shown.days) < 2:
        return None
    band = usual(past.values) if past and len(past.days) >= _FEWEST_FOR_A_BAND else ()
    frame = _Frame(first, last, [*shown.values, *band])
    edges = [frame.y(edge) for edge in band]
    return {"line": frame.line(shown, gap), "band": edges and f"M0 {edges[0]}H{WIDTH}V{edges[1]}H0Z"}


def weekly_sparkline(shown: Series) -> dict[str, Any] | None:
    """For a very small box. Many days would be a blur there, so each week is drawn as its mean."""
    if len(shown.days) > _MOST_SINGLE_DAYS:
        weeks = Series([], [])
        for last in reversed(range(shown.days[-1], shown.days[0] - 1, -7)):
            if values := shown.between(last - 6, last).values:
                weeks.days.append(last)
                weeks.values.append(sum(values) / len(values))
        shown = weeks
    if not shown.days:
        return None
    return sparkline(shown, shown.days[0], shown.days[-1])


def before_and_after(series: Series, change: Change) -> dict[str, str]:
    shown = series.between(change.before.first, change.after.last)
    ordered, levels = sorted(shown.values), (change.before, change.after)
    # An outlier would flatten the rest, so it is drawn at the edge.
    ends = [percentile(ordered, share) for share in (0.01, 0.99)]
    frame = _Frame(change.before.first, change.after.last, [*ends, *(level.value for level in levels)])
    before, after = (f"M{frame.x(one.first)} {frame.y(one.value)}H{frame.x(one.last)}" for one in levels)
    return {"dots": frame.dots(shown), "before": before, "after": after}
