"""Fits a step or a ramp to a series by least squares. `sign` is 1 for a rise and -1 for a fall."""

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from operator import mul
from statistics import fmean
from typing import NamedTuple

from productapi.analysis.series import Series


class Fit(NamedTuple):
    # The squared error that it explains. Negative if the values move the other way.
    gain: float
    # The indexes of the first value off the old level, and of the first on the new one.
    start: int
    end: int


NO_FIT = Fit(-math.inf, 0, 0)


def best_step(values: list[float], sign: int, least_before: int, least_after: int) -> Fit:
    count, sums = len(values), list(accumulate(values))
    best = NO_FIT
    for split in range(least_before, count - least_after + 1):
        lead = sign * (sums[-1] * split / count - sums[split - 1])
        gain = lead * abs(lead) * count / (split * (count - split))
        if gain > best.gain:
            best = Fit(gain, split, split)
    return best


def best_ramp(series: Series, sign: int, least_before: int, least_after: int) -> Fit:
    """A level, a straight slope, and a new level if the slope ends before the series does."""
    count, centre = len(series.days), fmean(series.values)
    days = [day - series.days[0] for day in series.days]
    values = [sign * (value - centre) for value in series.values]
    day_sums, square_sums, value_sums, product_sums = (
        [0, *accumulate(terms)] for terms in (days, map(mul, days, days), values, map(mul, days, values))
    )

    def gain(start: int, end: int) -> float:
        # The shape is 0 before `start`, grows by 1 a day, and is `height` from `end` on.
        foot, sloped, level = days[start - 1], end - start, count - end
        height, day_sum = days[end] - foot, day_sums[end] - day_sums[start]
        total = day_sum - sloped * foot + level * height
        squares = square_sums[end] - square_sums[start] - foot * (2 * day_sum - sloped * foot)
        covariance = (
            product_sums[end]
            - product_sums[start]
            - foot * (value_sums[end] - value_sums[start])
            - height * value_sums[end]
        )
        return covariance * abs(covariance) / (squares + level * height * height - total * total / count)

    starts = range(least_before, count - least_after + 1)
    if not starts:
        return NO_FIT
    # Each end is moved in turn, since trying every pair would take a hundred times as long.
    start = _best(starts, lambda index: gain(index, count - 1))
    end = _best(range(start, count), partial(gain, start))
    start = _best(starts[: end - least_before + 1], lambda index: gain(index, end))
    end = _best(range(start, count), partial(gain, start))
    return Fit(gain(start, end), start, end)


def _best(indexes: range, gain: Callable[[int], float]) -> int:
    """Tries every few indexes, and then those around the best. A ramp's gain changes smoothly."""
    stride = len(indexes) // 25 + 1
    near = indexes.index(max(indexes[::stride], key=gain))
    return max(indexes[max(near - stride + 1, 0) : near + stride], key=gain)
