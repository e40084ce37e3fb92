"""A series of daily values, and plain statistics of it. Days are date ordinals."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import NamedTuple

# One day predicts the next, so a mean is less certain than that of as many independent days.
_CORRELATED = 1.5


class Series(NamedTuple):
    days: list[int]
    values: list[float]

    def between(self, first: int, last: int) -> "Series":
        inside = slice(bisect_left(self.days, first), bisect_left(self.days, last + 1))
        return Series(self.days[inside], self.values[inside])

    def only(self, keep: Callable[[int, float], object]) -> "Series":
        pairs = [pair for pair in zip(self.days, self.values, strict=True) if keep(*pair)]
        return Series([day for day, _ in pairs], [value for _, value in pairs])


def usual(values: Sequence[float]) -> tuple[float, float]:
    """The 10th and the 90th percentile."""
    ordered = sorted(values)
    return percentile(ordered, 0.1), percentile(ordered, 0.9)


def percentile(ordered: Sequence[float], share: float) -> float:
    index, rest = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return low + (high - low) * rest


def beyond_chance(before: Sequence[float], after: Sequence[float]) -> bool:
    """Whether two runs of daily values differ by over two standard errors. Each needs two values."""
    squares = 0.0
    for values in (before, after):
        mean = fmean(values)
        squares += sum((value - mean) ** 2 for value in values)
    deviation = math.sqrt(squares / (len(before) + len(after) - 2))
    standard_error = _CORRELATED * deviation * math.sqrt(1 / len(before) + 1 / len(after))
    return abs(fmean(after) - fmean(before)) > 2 * standard_error
