"""Tests whether the latest days lie higher or lower than those before them.

Ranks stand in for the values, since real days are skewed and a few are far off.
"""

import math
from collections.abc import Callable
from itertools import accumulate
from statistics import fmean, pstdev
from typing import NamedTuple

from productapi.analysis.series import Series

LOOK_BACK = 364
FORTNIGHT = 14
# The last so many days are compared with so many before them.
_WINDOWS = ((14, 182), (28, 182), (56, 182), (91, 273))
LEAST_PAST_DAYS, LEAST_PAST_VALUES = 42, 10
LEAST_RECENT_VALUES = 5
STANDARD_ERRORS = 3.15
_ERRORS_WITHOUT_A_FORTNIGHT = 2.3
# A shift found on one of so many last days holds for as long as this share of it is left.
_KEPT_DAYS, _KEPT_SHARE = 28, 0.4


class Shift(NamedTuple):
    """The days from `first` to `last` lay above (sign 1) or below (-1) those from `past_first` on."""

    sign: int
    past_first: int
    first: int
    last: int


class Totals:
    """Running totals by day, which give the count and sum of any run of days at once."""

    def __init__(self, series: Series, last: int) -> None:
        self._series, self._first = series, series.days[0]
        counts, sums = [0] * (last - self._first + 1), [0.0] * (last - self._first + 1)
        for day, value in zip(*series, strict=True):
            counts[day - self._first] = 1
            sums[day - self._first] = value
        self._counts, self._sums = [0, *accumulate(counts)], [0.0, *accumulate(sums)]

    def between(self, first: int, last: int) -> tuple[int, float]:
        start, end = first - self._first, last - self._first + 1
        if end <= 0:
            return 0, 0
        if start <= 0:
            return self._counts[end], self._sums[end]
        return self._counts[end] - self._counts[start], self._sums[end] - self._sums[start]

    def noise(self) -> float:
        """The deviation of one day, judged by how much a week differs from the next.

        Unlike the spread of the days, it allows for one day predicting the next, and a change adds little.
        """
        counts = [later - earlier for earlier, later in zip(self._counts, self._counts[7:], strict=False)]
        sums = [later - earlier for earlier, later in zip(self._sums, self._sums[7:], strict=False)]
        squares = []
        for count, total, next_count, next_total in zip(counts, sums, counts[7:], sums[7:], strict=False):
            if count and next_count:
                squares.append((total / count - next_total / next_count) ** 2 / (1 / count + 1 / next_count))
        if len(squares) < FORTNIGHT:
            # The readings are weeks apart.
            return pstdev(self._series.values)
        return math.sqrt(fmean(squares))


def find(series: Series, last: int, smallest: Callable[[float], float]) -> Shift | None:
    """The newest shift that still holds on the day `last`. Of one day's, that of the shortest window."""
    totals = Totals(Series(series.days, _ranks(series.values)), last)
    noise = totals.noise()
    if not noise:
        return None
    for day in range(last, last - _KEPT_DAYS, -1):
        for length, past_length in _WINDOWS:
            first = day - length + 1
            if first - series.days[0] < LEAST_PAST_DAYS:
                break
            past, recent = totals.between(first - past_length, first - 1), totals.between(first, day)
            if past[0] < LEAST_PAST_VALUES or recent[0] < LEAST_RECENT_VALUES:
                continue
            errors = _difference(past, recent) / noise
            if abs(errors) < STANDARD_ERRORS:
                continue
            shift = Shift(1 if errors > 0 else -1, first - past_length, first, day)
            if (
                _is_large_enough(series, shift, smallest)
                and _holds_without_any_fortnight(totals, shift, noise)
                and _has_lasted(totals, shift, last)
            ):
                return shift
    return None


def _ranks(values: list[float]) -> list[float]:
    """Equal values share their mean rank."""
    ordered = sorted(values)
    highest = dict(zip(ordered, range(len(ordered)), strict=True))
    lowest = dict(zip(reversed(ordered), reversed(range(len(ordered))), strict=True))
    return [(lowest[value] + highest[value]) / 2 for value in values]


def _difference(past: tuple[int, float], recent: tuple[int, float]) -> float:
    """How far apart the means of two counts and sums are, in standard errors at a noise of 1."""
    (past_count, past_sum), (count, total) = past, recent
    return (total / count - past_sum / past_count) / math.sqrt(1 / count + 1 / past_count)


def _is_large_enough(series: Series, shift: Shift, smallest: Callable[[float], float]) -> bool:
    before = _mean_of_middle_half(series.between(shift.past_first, shift.first - 1).values)
    after = _mean_of_middle_half(series.between(shift.first, shift.last).values)
    return shift.sign * (after - before) >= smallest(before)


def _mean_of_middle_half(values: list[float]) -> float:
    quarter = len(values) // 4
    return fmean(sorted(values)[quarter : len(values) - quarter])


def _holds_without_any_fortnight(totals: Totals, shift: Shift, noise: float) -> bool:
    """A holiday alone must not carry a longer window."""
    past = totals.between(shift.past_first, shift.first - 1)
    count, total = totals.between(shift.first, shift.last)
    if shift.last - shift.first < FORTNIGHT:
        return True
    for first in range(shift.first, shift.last - FORTNIGHT + 2):
        count_out, total_out = totals.between(first, first + FORTNIGHT - 1)
        if count_out == count:
            return False
        errors = _difference(past, (count - count_out, total - total_out)) / noise
        if shift.sign * errors < _ERRORS_WITHOUT_A_FORTNIGHT:
            return False
    return True


def _has_lasted(totals: Totals, shift: Shift, last: int) -> bool:
    """Whether the latest half window kept enough of the shift, on every day since it was found."""
    past_count, past_sum = totals.between(shift.past_first, shift.first - 1)
    count, total = totals.between(shift.first, shift.last)
    before = past_sum / past_count
    size = total / count - before
    half = min((shift.last - shift.first + 1) // 2, _KEPT_DAYS)
    for day in range(shift.last, last + 1):
        count, total = totals.between(day - half + 1, day)
        if count and (total / count - before) / size < _KEPT_SHARE:
            return False
    return True
