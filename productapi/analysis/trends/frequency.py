"""Finds a change in how often something happens, such as a symptom or a ride."""

import math
from collections.abc import Collection
from statistics import fmean

from productapi.analysis.series import Series
from productapi.analysis.trends.fits import best_step
from productapi.analysis.trends.locating import Change, Level
from productapi.analysis.trends.ranks import LEAST_PAST_DAYS, LEAST_PAST_VALUES, LOOK_BACK

_WINDOWS = (14, 28, 91)


def change_of_frequency(series: Series, watched: Collection[int], last: int) -> Change | None:
    """For what happens now and then. On the `watched` days, no value means that it did not happen."""
    amounts = dict(zip(*series, strict=True))
    days = sorted(day for day in {*watched, *amounts} if last - LOOK_BACK < day <= last)
    happened = Series(days, [float(amounts.get(day, 0) > 0) for day in days])
    for length in _WINDOWS:
        recent, past = happened.between(last - length + 1, last), happened.between(0, last - length)
        if len(recent.days) >= length / 2 and _is_enough(past) and _differ_in_frequency(past, recent):
            break
    else:
        return None
    is_up = fmean(recent.values) > fmean(past.values)
    split = best_step(happened.values, 1 if is_up else -1, 7, 7).start
    before, after = (
        Level(fmean([amounts.get(day, 0) for day in part]), part[0], part[-1])
        for part in (days[:split], days[split:])
    )
    # A cold's few days of coughing are no lasting change.
    times = [day for day in days[split:] if amounts.get(day)]
    if after.value > before.value and (times[-1] - times[0] < 7 or times[-1] <= last - 14):
        return None
    return Change(days[split], before, after) if after.value != before.value else None


def _is_enough(past: Series) -> bool:
    return len(past.days) >= LEAST_PAST_VALUES and past.days[-1] - past.days[0] >= LEAST_PAST_DAYS


def _differ_in_frequency(past: Series, recent: Series) -> bool:
    """By a factor of two, on at least four days, and by a likelihood ratio test."""

    def log_likelihood(values: list[float]) -> float:
        counts = sum(values), len(values) - sum(values)
        return sum(count * math.log(count / len(values)) for count in counts if count)

    rarer, commoner = sorted((past.values, recent.values), key=fmean)
    gain = log_likelihood(rarer) + log_likelihood(commoner) - log_likelihood(rarer + commoner)
    return sum(commoner) >= 4 and fmean(commoner) >= 2 * fmean(rarer) and 2 * gain >= 3.5**2
