"""The short rule for weight, which finds a change of a few days that the ranks would take weeks for."""

from statistics import fmean, median

from productapi.analysis.series import Series
from productapi.analysis.trends.ranks import Shift

_RECENT_DAYS, _PAST_DAYS = 7, 21
_LEAST_PAST_VALUES = 3
_KEPT_DAYS = 14


def find(series: Series, last: int, notable: float) -> Shift | None:
    """The newest shift of two weighings from the weeks before them that still holds on the day `last`."""
    for day in range(last, last - _KEPT_DAYS, -1):
        first = day - _RECENT_DAYS + 1
        latest = series.between(first, day)
        past = series.between(first - _PAST_DAYS, first - 1).values
        if len(latest.days) < 2 or len(past) < _LEAST_PAST_VALUES:
            continue
        before = median(past)
        sign = 1 if latest.values[-1] > before else -1
        distances = [sign * (value - before) for value in series.between(latest.days[-2], last).values]
        if fmean(distances[:2]) < notable or min(distances[:2]) < notable * 2 / 3:
            continue
        # One weighing back near the old level ends it, since the next may be a week away.
        if min(distances) >= notable / 3:
            return Shift(sign, first - _PAST_DAYS, latest.days[-2], day)
    return None
