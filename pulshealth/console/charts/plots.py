"""Charts with axes as plain SVG, for what is printed. parts/plot.html draws them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ingest import numbers

LEFT, TOP, BELOW = 34, 6, 16
Points = Sequence[tuple[float, float]]


class Plot:
    """Values are in the units that are shown."""

    def __init__(self, length: float, values: Sequence[float], width: int = 700, height: int = 150) -> None:
        self.length, self.width, self.height = max(length, 1), width, height
        low, high = min(values), max(values)
        step = _round_step((high - low) / 4 or abs(high) / 10 or 1)
        self.low, self.high = step * math.floor(low / step), step * (math.floor(high / step) + 1)
        levels = (self.low + n * step for n in range(round((self.high - self.low) / step) + 1))
        self.levels = [
            Label(LEFT - 4, self.y(level), numbers.written(round(level, 6), ",g")) for level in levels
        ]
        self.labels: list[Label] = []
        self.paths: list[tuple[str, str]] = []

    def x(self, place: float) -> float:
        return round(LEFT + (self.width - LEFT - 4) * place / self.length, 1)

    def y(self, value: float) -> float:
        return round(TOP + (self.height - TOP - BELOW) * (self.high - value) / (self.high - self.low), 1)

    def label(self, place: float, text: str) -> None:
        anchor = "start" if place <= 0 else "end" if place >= self.length else "middle"
        self.labels.append(Label(self.x(place), self.height - 3, text, anchor))

    def line(self, look: str, points: Points) -> None:
        self.paths.append((look, "M" + self._joined(points)))

    def dots(self, look: str, points: Points) -> None:
        self.paths.append((look, "".join(f"M{self.x(x)} {self.y(y)}h0" for x, y in points)))

    def area(self, look: str, lower: Points, upper: Points) -> None:
        self.paths.append((look, f"M{self._joined([*lower, *reversed(upper)])}Z"))

    def _joined(self, points: Points) -> str:
        return "L".join(f"{self.x(x)} {self.y(y)}" for x, y in points)


class Label(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "end"


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(least, 1e-6)))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)
