"""Finds a lasting change in a series of daily values. docs/trends.md has the method and its rates.

Days are date ordinals.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from itertools import accumulate
from operator import mul
from typing import NamedTuple

# The last so many days are compared with so many before them, if they have so many values.
WINDOWS = ((7, 91, 4), (14, 91, 5), (28, 182, 6), (91, 273, 8))
LOOK_BACK = 364
# What a change is measured against must cover this many days, and have this many values.
LEAST_PAST_DAYS, LEAST_PAST_VALUES = 42, 10
STALE_DAYS = 28
STANDARD_ERRORS = 3.3
# One day predicts the next, so a mean is less certain than that of as many independent days.
CORRELATED = 1.5
_CLIP = 2
# The distance from the 10th to the 90th percentile of a normal distribution, in deviations.
_DECILES_APART = 2.563


class Series(NamedTuple):
    days: list[int]
    values: list[float]

    def between(self, first: int, last: int) -> "Series":
        inside = slice(bisect_left(self.days, first), bisect_left(self.days, last + 1))
        return Series(self.days[inside], self.values[inside])

    def only(self, keep: Callable[[int, float], object]) -> "Series":
        pairs = [pair for pair in zip(self.days, self.values, strict=True) if keep(*pair)]
        return Series([day for day, _ in pairs], [value for _, value in pairs])


class Level(NamedTuple):
    """A mean, and the first and last day that it was taken over."""

    value: float
    first: int
    last: int


class Change(NamedTuple):
    since: int
    before: Level
    after: Level
    is_gradual: bool = False

    @property
    def size(self) -> float:
        return self.after.value - self.before.value


def usual(values: Sequence[float]) -> tuple[float, float]:
    """The 10th and the 90th percentile."""
    ordered = sorted(values)
    return percentile(ordered, 0.1), percentile(ordered, 0.9)


def percentile(ordered: Sequence[float], share: float) -> float:
    index, rest = divmod(share * (len(ordered) - 1), 1)
    low, high = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
    return low + (high - low) * rest


def is_too_short(series: Series, last: int) -> bool:
    """Whether it began too recently to have both a past and a last week."""
    return not series.between(0, last - LEAST_PAST_DAYS - WINDOWS[0][0]).days


def change_of_level(series: Series, last: int, smallest: Callable[[float], float]) -> Change | None:
    """`smallest` gives the least change worth a mention, from a level."""
    series = series.between(last - LOOK_BACK + 1, last)
    if len(series.days) < LEAST_PAST_VALUES or series.days[-1] <= last - STALE_DAYS:
        return None
    found = []
    for length, past_length, least in WINDOWS:
        recent = series.between(last - length + 1, last)
        past = series.between(last - length - past_length + 1, last - length)
        if len(recent.days) < least or not _is_enough(past):
            continue
        ordered = sorted(past.values)
        deviation = _deviation(ordered, smallest)
        before, after = _clipped_mean(ordered, deviation), _clipped_mean(sorted(recent.values), deviation)
        errors = abs(after - before) / _standard_error(deviation, len(ordered), len(recent.days))
        if errors >= STANDARD_ERRORS:
            found.append((errors, after > before, past.days[0], deviation))
    if not found:
        return None
    _, is_up, first, deviation = max(found)
    change = _located(series.between(first, last), deviation, is_up)
    if not change or abs(change.size) < max(smallest(change.before.value), 1e-9):
        return None
    # An episode that is over is no lasting change.
    lately = _clipped_mean(sorted(series.between(change.since, last).values[-7:]), deviation)
    return change if (lately - change.before.value) / change.size > 0.4 else None


def change_of_frequency(series: Series, watched: Collection[int], last: int) -> Change | None:
    """For what happens now and then. On the `watched` days, no value means that it did not happen."""
    amounts = dict(zip(*series, strict=True))
    days = sorted(day for day in {*watched, *amounts} if last - LOOK_BACK < day <= last)
    happened = Series(days, [float(amounts.get(day, 0) > 0) for day in days])
    for length, _, _ in WINDOWS[1:]:
        recent, past = happened.between(last - length + 1, last), happened.between(0, last - length)
        if len(recent.days) >= length / 2 and _is_enough(past) and _differ_in_frequency(past, recent):
            break
    else:
        return None
    split = _best_step(happened.values, _mean(recent.values) > _mean(past.values), 7)[1]
    before, after = (
        Level(_mean([amounts.get(day, 0) for day in part]), part[0], part[-1])
        for part in (days[:split], days[split:])
    )
    # A cold's few days of coughing are no lasting change.
    times = [day for day in days[split:] if amounts.get(day)]
    if after.value > before.value and (times[-1] - times[0] < 7 or times[-1] <= last - 14):
        return None
    return Change(days[split], before, after) if after.value != before.value else None


def beyond_chance(before: Sequence[float], after: Sequence[float]) -> bool:
    """Whether two runs of daily values differ by over two standard errors. Each needs two values."""
    squares = sum((value - mean) ** 2 for part in (before, after) for mean in [_mean(part)] for value in part)
    deviation = math.sqrt(squares / (len(before) + len(after) - 2))
    return abs(_mean(after) - _mean(before)) > 2 * _standard_error(deviation, len(before), len(after))


def _is_enough(past: Series) -> bool:
    return len(past.days) >= LEAST_PAST_VALUES and past.days[-1] - past.days[0] >= LEAST_PAST_DAYS


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def _standard_error(deviation: float, one: int, other: int) -> float:
    return CORRELATED * deviation * math.sqrt(1 / one + 1 / other)


def _deviation(ordered: Sequence[float], smallest: Callable[[float], float]) -> float:
    """Outliers do not widen it. It is never 0, which the rounded readings of a steady person can give."""
    spread = (percentile(ordered, 0.9) - percentile(ordered, 0.1)) / _DECILES_APART
    return max(spread, smallest(percentile(ordered, 0.5)) / 10, 1e-9)


def _clipped_mean(ordered: Sequence[float], deviation: float) -> float:
    middle = percentile(ordered, 0.5)
    low, high = middle - _CLIP * deviation, middle + _CLIP * deviation
    first, end = bisect_left(ordered, low), bisect_left(ordered, high)
    return (first * low + sum(ordered[first:end]) + (len(ordered) - end) * high) / len(ordered)


def _differ_in_frequency(past: Series, recent: Series) -> bool:
    """By a factor of two, on at least four days, and by a likelihood ratio test."""

    def log_likelihood(values: list[float]) -> float:
        counts = sum(values), len(values) - sum(values)
        return sum(count * math.log(count / len(values)) for count in counts if count)

    rarer, commoner = sorted((past.values, recent.values), key=_mean)
    gain = log_likelihood(rarer) + log_likelihood(commoner) - log_likelihood(rarer + commoner)
    return sum(commoner) >= 4 and _mean(commoner) >= 2 * _mean(rarer) and 2 * gain >= 3.5**2


def _located(series: Series, deviation: float, is_up: bool) -> Change | None:
    """When it began, and the levels on both sides: by a step or a ramp, whichever fits better."""
    days, values = series.days, _without_outliers(series.values, deviation)
    centre = _mean(values)
    centred = [value - centre for value in values]
    (step_gain, step), (ramp_gain, ramp) = _best_step(centred, is_up, 3), _best_ramp(days, centred, is_up)
    # A ramp must fit clearly better, since noise makes many a step look like one.
    is_gradual = ramp_gain > step_gain + 4 * deviation**2
    if is_gradual:
        start = ramp
        latest = min(bisect_left(days, days[-1] - min((days[-1] - days[start]) // 4, 27)), len(days) - 2)
        # Where it was moving from the first day on, the first weeks are what there is.
        end_of_before = min(max(start, bisect_left(days, days[0] + 28)), latest)
    else:
        start = latest = end_of_before = step
    before, after = (
        Level(_mean(values[part]), days[part][0], days[part][-1])
        for part in (slice(end_of_before), slice(latest, None))
    )
    return Change(days[start], before, after, is_gradual) if (after.value > before.value) == is_up else None


def _without_outliers(values: list[float], deviation: float) -> list[float]:
    """A value far from the median of its neighbours is replaced by that. A step stays as sharp as it is."""
    medians = (sorted(values[max(n - 2, 0) : n + 3]) for n in range(len(values)))
    pairs = zip(values, (near[len(near) // 2] for near in medians), strict=True)
    # The newest values of a steep rise have no later neighbours to vouch for them.
    slack = max(4 * deviation, 1.5 * abs(values[-3] - values[-5]) if _is_monotonic(values[-4:]) else 0)
    return [
        value if abs(value - median) <= (slack if n >= len(values) - 2 else 4 * deviation) else median
        for n, (value, median) in enumerate(pairs)
    ]


def _is_monotonic(values: list[float]) -> bool:
    return sorted(values) in (values, values[::-1])


def _best_step(values: list[float], is_up: bool, least: int) -> tuple[float, int]:
    """The squared error that the best step explains, and the index of its first value."""
    count, sums, sign = len(values), list(accumulate(values)), 1 if is_up else -1

    def gain(split: int) -> float:
        lead = sign * (sums[-1] * split / count - sums[split - 1])
        return lead * abs(lead) * count / (split * (count - split))

    return max((gain(split), split) for split in range(least, count - least + 1))


def _best_ramp(days: list[int], centred: list[float], is_up: bool) -> tuple[float, int]:
    """The same for a level that turns into a slope. The sums run from the newest value backwards."""
    ages, values = [day - days[-1] for day in reversed(days)], centred[::-1]
    sums = (ages, map(mul, ages, ages), values, map(mul, ages, values))
    fits, sign = [], 1 if is_up else -1
    for count, (age, square, value, product) in enumerate(zip(*map(accumulate, sums), strict=True), 1):
        if 3 <= count < len(days):
            knee = ages[count]
            rise, covariance = age - count * knee, sign * (product - knee * value)
            variance = square - 2 * knee * age + count * knee**2 - rise**2 / len(days)
            fits.append((covariance * abs(covariance) / variance, len(days) - count))
    return max(fits)
