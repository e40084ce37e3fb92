"""Weight that was gained within a week."""

from datetime import date
from statistics import median
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from productapi.analysis.series import Series
from productapi.findings.shapes import LEVELS, Finding, GainFigures, TrendFigures, is_recent
from productapi.queries import history, trends, types
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, days_until

_WEEK = 7
# The days before a rise that show what the weight was.
_USUAL_DAYS = 14
# A gain that has stayed is to watch for this long.
_WATCHED_DAYS = 30
# In floating point, 64.1 - 62.1 is just under 2.
_SLACK = 0.001


class _Rise(NamedTuple):
    first: int
    last: int
    before: float
    after: float
    # The weight of the days before, or `before` if that is higher.
    usual: float


def gain(person: Person, days: Days) -> list[Finding]:
    finding = _gain(person, days)
    if finding and not trends.year(person, days.last).is_child:
        return [finding]
    return []


def told_once(findings: list[Finding]) -> list[Finding]:
    """Where a gain and a trend are the same rise, leaves out the trend, or the gain if that is less grave."""
    gained = next((finding for finding in findings if finding.code == "weightGain"), None)
    if not gained:
        return findings
    trend = next((finding for finding in findings if _is_same_rise(gained, finding)), None)
    if not trend:
        return findings
    repeat = trend
    if LEVELS.index(trend.level) < LEVELS.index(gained.level):
        repeat = gained
    return [finding for finding in findings if finding is not repeat]


def _is_same_rise(gained: Finding, other: Finding) -> bool:
    """Whether the other is a trend in weight that began around the gain, and adds little to it."""
    if not isinstance(gained.figures, GainFigures) or not isinstance(other.figures, TrendFigures):
        return False
    trend = other.figures.trend
    if trend.identifier != catalog.WEIGHT or trend.direction != "up":
        return False
    if (gained.start - trend.since).days > _USUAL_DAYS or (trend.since - gained.end).days > _WEEK:
        return False
    added = (trend.after - trend.before) - (gained.figures.after - gained.figures.before)
    return added < catalog.entry_of(catalog.WEIGHT).weekly_gain / 2


@until_changed
def _gain(person: Person, days: Days) -> Finding | None:
    stored = types.stored(person, [catalog.WEIGHT])
    if not stored:
        return None
    reach = Days(days_until(days.first, _WEEK + _USUAL_DAYS + 1).first, days.last)
    weights = history.series(person, stored[0], reach)
    least = catalog.entry_of(catalog.WEIGHT).weekly_gain
    rises = _rises(weights, days.first.toordinal(), least)
    if not rises:
        return None

    # One gain shows on several days in a row. Of the latest gain, take the day on which it was largest.
    latest = [rise for rise in rises if rises[-1].last - rise.last < _WEEK]
    rise = max(latest, key=lambda rise: rise.after - rise.before)
    end = date.fromordinal(rise.last)
    has_stayed = weights.values[-1] - rise.usual >= least / 2 and (days.last - end).days < _WATCHED_DAYS
    return Finding(
        code="weightGain",
        topic="weight",
        level="watch" if has_stayed or is_recent(end, days.last) else "note",
        identifiers=(catalog.WEIGHT,),
        start=date.fromordinal(rise.first),
        end=end,
        key="weightGain",
        figures=GainFigures(stored[0].unit, rise.before, rise.after, rise.last - rise.first),
    )


def _rises(weights: Series, first: int, least: float) -> list[_Rise]:
    """Returns a rise for each day from `first` that is `least` above the lowest of the week before."""
    rises = []
    for day, weight in zip(weights.days, weights.values, strict=True):
        week = weights.between(day - _WEEK, day - 1)
        if day < first or not week.days:
            continue
        # Of equal weights, the later one.
        lowest_day, lowest = min(
            zip(week.days, week.values, strict=True), key=lambda pair: (pair[1], -pair[0])
        )
        if weight - lowest < least - _SLACK:
            continue
        # Coming back from one low reading, such as a child's on the same scale, is no gain.
        earlier = weights.between(lowest_day - _USUAL_DAYS, lowest_day - 1).values
        usual = max(median(earlier or [lowest]), lowest)
        if weight - usual >= least / 2:
            rises.append(_Rise(lowest_day, day, lowest, weight, usual))
    return rises
