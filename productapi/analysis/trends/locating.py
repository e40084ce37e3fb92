"""Gives a shift the date and the two levels that a reader sees in its chart."""

from bisect import bisect_left
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from productapi.analysis.series import Series, usual
from productapi.analysis.trends.fits import Fit, best_ramp, best_step
from productapi.analysis.trends.ranks import FORTNIGHT, LEAST_RECENT_VALUES, STANDARD_ERRORS, Shift, Totals

_MONTH = 28
# Noise makes many a step look like a ramp, so a ramp must explain this many variances more.
_RAMP_MARGIN = 3


class Level(NamedTuple):
    """The plain mean of the values from its first day to its last."""

    value: float
    first: int
    last: int


class Change(NamedTuple):
    since: int
    before: Level
    # From `since` on, or for a gradual change only its last days.
    after: Level
    is_gradual: bool = False
    # Whether the short rule for weight found it.
    is_quick: bool = False

    @property
    def size(self) -> float:
        return self.after.value - self.before.value


def locate(series: Series, shift: Shift, smallest: Callable[[float], float]) -> Change | None:
    """None if a few extreme days make the plain means contradict the shift."""
    clipped = _clipped(series, shift)
    variance = Totals(clipped, series.days[-1]).noise() ** 2
    clear_gain = STANDARD_ERRORS**2 * variance

    def fitted_from(first: int) -> Change | None:
        stretch = clipped.between(first, series.days[-1])
        least_before = max(bisect_left(stretch.days, stretch.days[0] + FORTNIGHT), LEAST_RECENT_VALUES)
        step = best_step(stretch.values, shift.sign, least_before, LEAST_RECENT_VALUES)
        if step.gain <= 0:
            return None
        ramp = best_ramp(stretch, shift.sign, least_before, LEAST_RECENT_VALUES)
        plain = series.between(first, series.days[-1])
        # Of two clear steps, the newer is the news.
        newer = best_step(stretch.values[step.start :], shift.sign, least_before, LEAST_RECENT_VALUES)
        if newer.gain > clear_gain and step.gain + newer.gain > ramp.gain:
            change = _change(plain.between(plain.days[step.start], plain.days[-1]), newer)
            if is_notable(change):
                return change
        older = best_step(stretch.values[: step.start], shift.sign, least_before, least_before)
        # A ramp must also beat two steps, less what the second would gain by chance.
        margin = max(_RAMP_MARGIN * variance, older.gain - clear_gain)
        fit = ramp if ramp.gain > step.gain + margin else step
        change = _change(plain, fit, LEAST_RECENT_VALUES)
        return change if is_notable(change) else None

    def is_notable(change: Change) -> bool:
        return shift.sign * change.size >= smallest(change.before.value)

    def fitted_from_the_turn() -> Change | None:
        """A rise after a fall may be small against both together, so the fall is left out."""
        past = clipped.between(shift.past_first, shift.first - 1)
        turn = best_step(past.values, -shift.sign, LEAST_RECENT_VALUES, LEAST_RECENT_VALUES)
        return fitted_from(past.days[turn.start]) if turn.gain > clear_gain else None

    change = fitted_from(shift.past_first) or fitted_from_the_turn() or _between_the_windows(series, shift)
    if not change:
        return None
    if series.days[0] < shift.past_first > change.since - _MONTH:
        # It may have begun before the days that were compared.
        change = fitted_from(series.days[0]) or change
    # The level before must not reach back over another change.
    earlier = clipped.between(change.before.first, change.before.last)
    least = max(len(earlier.between(change.since - _MONTH, change.since).days), LEAST_RECENT_VALUES)
    other = max(best_step(earlier.values, sign, LEAST_RECENT_VALUES, least) for sign in (1, -1))
    if other.gain > clear_gain:
        change = fitted_from(earlier.days[other.start]) or change
    return change


def locate_quick(series: Series, shift: Shift) -> Change | None:
    """The same for the short rule, which has few values to go by."""
    clipped = _clipped(series, shift).between(shift.past_first, series.days[-1])
    step, ramp = best_step(clipped.values, shift.sign, 3, 2), best_ramp(clipped, shift.sign, 3, 2)
    # A slope needs a few weighings to be seen.
    fit = ramp if ramp.gain > step.gain and ramp.end - ramp.start >= 3 else step
    change = _change(series.between(shift.past_first, series.days[-1]), fit)
    return change._replace(is_quick=True) if shift.sign * change.size > 0 else None


def _clipped(series: Series, shift: Shift) -> Series:
    """Holds the values to what is usual on either side, so that no extreme day sets the date."""
    past = series.between(shift.past_first, shift.first - 1)
    recent = series.between(shift.first, series.days[-1])
    low, _, _, high = sorted([*usual(past.values), *usual(recent.values)])
    margin = (high - low) / 4
    low, high = low - margin, high + margin
    values = [low if value < low else high if value > high else value for value in series.values]
    return Series(series.days, values)


def _change(series: Series, fit: Fit, least_after: int = 2) -> Change:
    days, after_start = series.days, fit.start
    if fit.end > fit.start:
        # The new level is where the slope ended. If it goes on, its last quarter must do.
        last_quarter = bisect_left(days, days[-1] - min((days[-1] - days[fit.start]) // 4, _MONTH - 1))
        after_start = min(fit.end, last_quarter, len(days) - least_after)
    before = Level(fmean(series.values[: fit.start]), days[0], days[fit.start - 1])
    after = Level(fmean(series.values[after_start:]), days[after_start], days[-1])
    return Change(days[fit.start], before, after, is_gradual=after_start > fit.start)


def _between_the_windows(series: Series, shift: Shift) -> Change | None:
    """Where no fit stands out, the days that the test compared are the two levels."""
    stretch = series.between(shift.past_first, series.days[-1])
    start = bisect_left(stretch.days, shift.first)
    change = _change(stretch, Fit(0, start, start))
    return change if shift.sign * change.size > 0 else None
