"""Whether one daily series differs on, or after, certain days of another. See docs/relations.md."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate
from statistics import fmean, median
from typing import Literal, NamedTuple

from productapi.analysis.series import Series

Verdict = Literal["higher", "lower", "noClearDifference", "tooLittleData"]
# Each of the two groups needs this many days.
LEAST_DAYS = 14
# The mean of the values within this many days counts as slow drift.
DRIFT_DAYS = 14
# Two questions are asked of each pair, so this is stricter than the usual 2.
STANDARD_ERRORS = 2.8
# How many days apart two values may still resemble each other.
_MEMORY_DAYS = 7
# Something that happens on more than this share of days is split by amount, and not by whether it happened.
_NEARLY_DAILY = 0.8
# Less than this share of the largest value is a rounding error.
_ROUNDING = 1e-9


class Split(NamedTuple):
    """A series' days in two groups: 1 for those in question, and 0 for the others."""

    by: Literal["any", "aboveUsual"]
    groups: Series


class Difference(NamedTuple):
    verdict: Verdict
    # In the unit of the values. None unless the verdict is higher or lower.
    amount: float | None
    days: int
    other_days: int


def with_zeros(series: Series) -> Series:
    """Add a 0 for each missing day between the first and last. Outside those, it may not have been logged."""
    if not series.days:
        return series
    by_day = dict(zip(series.days, series.values, strict=True))
    days = list(range(series.days[0], series.days[-1] + 1))
    return Series(days, [by_day.get(day, 0) for day in days])


def split(series: Series, is_occasional: bool) -> Split:
    """Group the days by whether something happened, or else by whether the value was higher than usual."""
    if is_occasional:
        filled = with_zeros(series)
        if len(series.days) < 2 * LEAST_DAYS or len(series.days) <= _NEARLY_DAILY * len(filled.days):
            return Split("any", Series(filled.days, [float(value > 0) for value in filled.values]))
        series = filled
    if not series.days:
        return Split("aboveUsual", series)
    unusual = _without_drift_and_weekday(series)
    usual = median(unusual)
    return Split("aboveUsual", Series(series.days, [float(value > usual) for value in unusual]))


def difference(series: Series, groups: Series, days_later: int) -> Difference:
    """Compare the values that come `days_later` after the days in question with those after the others."""
    group_of = {day + days_later: group for day, group in zip(groups.days, groups.values, strict=True)}
    paired = series.only(lambda day, _: day in group_of)
    membership = [group_of[day] for day in paired.days]
    counts = membership.count(1), membership.count(0)
    if min(counts) < LEAST_DAYS:
        return Difference("tooLittleData", None, *counts)

    contrast = _without_drift_and_weekday(Series(paired.days, membership))
    information = _sum_of_products(contrast, contrast)
    # With drinks on every Friday and no other day, a drink cannot be told from a Friday.
    if information < LEAST_DAYS / 4:
        return Difference("tooLittleData", None, *counts)

    amount = _sum_of_products(contrast, _without_drift_and_weekday(paired)) / information
    # Ranks decide, so that a few extreme days cannot make a relation.
    ranks = _without_drift_and_weekday(Series(paired.days, _ranks(paired.values)))
    score = _standard_score(paired.days, contrast, ranks)
    if score >= STANDARD_ERRORS and amount > 0:
        return Difference("higher", amount, *counts)
    if score <= -STANDARD_ERRORS and amount < 0:
        return Difference("lower", amount, *counts)
    return Difference("noClearDifference", None, *counts)


def _without_drift_and_weekday(series: Series) -> list[float]:
    """Subtract from each value the mean of the weeks around it, and then the mean of its weekday."""
    rest = series.values
    # Where days are missing, each step disturbs the other a little. Repeating them settles that.
    for _ in range(3):
        rest = _without_weekday(series.days, _without_drift(series.days, rest))
    negligible = _ROUNDING * max(map(abs, series.values))
    if max(map(abs, rest)) <= negligible:
        return [0.0] * len(rest)
    return rest


def _without_drift(days: list[int], values: list[float]) -> list[float]:
    totals = list(accumulate(values, initial=0.0))
    rest = []
    for day, value in zip(days, values, strict=True):
        first, end = bisect_left(days, day - DRIFT_DAYS), bisect_right(days, day + DRIFT_DAYS)
        rest.append(value - (totals[end] - totals[first]) / (end - first))
    return rest


def _without_weekday(days: list[int], values: list[float]) -> list[float]:
    by_weekday = defaultdict(list)
    for day, value in zip(days, values, strict=True):
        by_weekday[day % 7].append(value)
    means = {weekday: fmean(of_weekday) for weekday, of_weekday in by_weekday.items()}
    return [value - means[day % 7] for day, value in zip(days, values, strict=True)]


def _ranks(values: list[float]) -> list[float]:
    """Equal values share their mean rank."""
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value)) / 2 for value in values]


def _standard_score(days: list[int], first: list[float], second: list[float]) -> float:
    """How many standard errors the correlation of two lists of residuals is from 0."""
    spread = math.sqrt(_sum_of_products(first, first) * _sum_of_products(second, second))
    if not spread:
        return 0
    # Bartlett's formula: where both have runs of similar days, they line up by chance more often.
    inflation = 1.0
    for apart in range(1, _MEMORY_DAYS + 1):
        inflation += 2 * _autocorrelation(days, first, apart) * _autocorrelation(days, second, apart)
    # The means of the weekdays and of the drift were estimated from the same days.
    free_days = len(days) - 7 - len({day // (2 * DRIFT_DAYS + 1) for day in days})
    return _sum_of_products(first, second) / spread * math.sqrt(max(free_days, 0) / max(inflation, 1))


def _autocorrelation(days: list[int], values: list[float], apart: int) -> float:
    by_day = dict(zip(days, values, strict=True))
    later = [by_day.get(day + apart, 0) for day in days]
    return _sum_of_products(values, later) / _sum_of_products(values, values)


def _sum_of_products(first: list[float], second: list[float]) -> float:
    return sum(left * right for left, right in zip(first, second, strict=True))
