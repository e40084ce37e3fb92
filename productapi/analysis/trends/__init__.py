"""Finds a lasting change in a series of daily values. docs/trends.md has the method and its rates.

`ranks` and `quick` say whether the level changed, and `locating` says when and by how much.
"""

from itertools import groupby
from statistics import median
from typing import NamedTuple

from productapi.analysis.series import Series
from productapi.analysis.trends import locating, quick, ranks

NOTABLE_SHARE = 0.15
_LEAST_VALUES = 15
_STALE_DAYS = 28
# So many very low totals in a row count, since the person may be in bed.
LOW_DAYS_THAT_COUNT = 7


class Criteria(NamedTuple):
    """What the catalog says about one type's trends."""

    notable: float = 0
    carried_from: float = 0
    has_quick_rule: bool = False

    def smallest(self, level: float) -> float:
        """The least change from this level that is worth a mention."""
        return max(self.notable or NOTABLE_SHARE * abs(level), 1e-9)


def change_of_level(series: Series, last: int, criteria: Criteria) -> locating.Change | None:
    """The change that holds on the day `last`, if there is one."""
    series = series.between(last - ranks.LOOK_BACK + 1, last)
    if left_at_home := days_not_carried(series, criteria.carried_from):
        series = series.only(lambda day, _: day not in left_at_home)
    if len(series.days) < _LEAST_VALUES or series.days[-1] <= last - _STALE_DAYS:
        return None
    sudden = lasting = None
    if criteria.has_quick_rule and (shift := quick.find(series, last, criteria.notable)):
        sudden = locating.locate_quick(series, shift)
    if sudden and sudden.size > 0:
        return sudden
    if shift := ranks.find(series, last, criteria.smallest):
        lasting = locating.locate(series, shift, criteria.smallest)
    # The last days of a long loss must not hide the whole of it.
    if sudden and lasting and lasting.size < 2 * sudden.size:
        return lasting
    return sudden or lasting


def days_not_carried(series: Series, carried_from: float) -> set[int]:
    """The days whose total is so low that the phone probably stayed at home."""
    # For someone who hardly walks, such a total is an ordinary day.
    if not carried_from or not series.days or median(series.values) < carried_from * 10 / 3:
        return set()
    days: set[int] = set()
    for is_low, pairs in groupby(zip(*series, strict=True), lambda pair: pair[1] < carried_from):
        run = [day for day, _ in pairs]
        if is_low and len(run) < LOW_DAYS_THAT_COUNT:
            days.update(run)
    return days


def is_too_short(series: Series, last: int) -> bool:
    """Whether it began too recently to have both a past and a last fortnight."""
    return not series.between(0, last - ranks.LEAST_PAST_DAYS - ranks.FORTNIGHT + 1).days
