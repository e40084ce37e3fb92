"""A trend in words. They say what changed, by how much and since when, and nothing of why."""

from collections.abc import Callable

from ingest import catalog
from ingest.catalog import units
from productapi.queries.trends import Trend

_NAMES = {
    catalog.SLEEP: "Time asleep",
    catalog.SYSTOLIC: "Systolic pressure",
    catalog.DIASTOLIC: "Diastolic pressure",
}


def name(identifier: str) -> str:
    return _NAMES.get(identifier) or catalog.display_name(identifier)


def heading(trend: Trend) -> str:
    """Such as "Walking Speed down"."""
    how: str = trend.direction
    if trend.frequency:
        how = "more often" if how == "up" else "less often"
    return f"{name(trend.identifier)} {how}"


def level(identifier: str, unit: str | None, value: float, choice: units.Choice) -> str:
    """One daily value, or a mean of them."""
    if identifier == catalog.SLEEP:
        return units.hours_and_minutes(value)
    return units.display_scale(identifier, unit, choice).text(value)


def levels(trend: Trend, choice: units.Choice = units.METRIC) -> str:
    entry, ends = catalog.entry_of(trend.identifier), (trend.before, trend.after)
    if trend.frequency:
        before, after = (level(trend.identifier, trend.unit, float(f"{7 * one:.2g}"), choice) for one in ends)
        return f"from {before} to {after}{' times' if trend.unit == 'count' else ''} a week"
    before, after = (level(trend.identifier, trend.unit, one, choice) for one in ends)
    each = {"sum": " a day" if entry.chart == "daily" else " on a day with any", "hours": " a day"}
    return f"from {before} to {after}{each.get(entry.daily, '')}"


def when(trend: Trend, since: str) -> str:
    return f"{'gradually ' if trend.gradual else ''}since about {since}"


def remarks(trend: Trend, mark: Callable[[str], str] = str) -> str:
    """`mark` is applied to a source's name."""
    said = [f"A new source, {mark(trend.new_source)}, began at that time."] if trend.new_source else []
    return " ".join(said + ["The same happened a year before."] * trend.same_last_year)
