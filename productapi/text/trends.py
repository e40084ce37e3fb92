"""A trend in words. They say what changed, by how much and since when, and nothing of why."""

from collections.abc import Callable

from django.utils.translation import gettext, gettext_lazy, ngettext

from ingest import catalog, display, feeds, numbers
from ingest.catalog import units
from productapi.queries.trends import Trend

_NAMES = {
    catalog.SLEEP: gettext_lazy("Time asleep"),
    catalog.MOODS: gettext_lazy("Mood"),
    catalog.SYSTOLIC: gettext_lazy("Systolic pressure"),
    catalog.DIASTOLIC: gettext_lazy("Diastolic pressure"),
}


def name(identifier: str) -> str:
    return str(_NAMES.get(identifier) or display.type_name(identifier))


def marked_name(identifier: str, mark: Callable[[str], str]) -> str:
    """The name of a type outside the catalog is a device's text."""
    if identifier in catalog.entries():
        return name(identifier)
    return mark(name(identifier))


def heading(trend: Trend, mark: Callable[[str], str] = str) -> str:
    """Such as "Walking Speed down"."""
    return heading_of(trend.identifier, trend.direction, bool(trend.frequency), mark)


def heading_of(identifier: str, direction: str, is_frequency: bool, mark: Callable[[str], str] = str) -> str:
    if is_frequency and direction == "up":
        words = gettext("%(name)s more often")
    elif is_frequency:
        words = gettext("%(name)s less often")
    elif direction == "up":
        # Translators: a heading. The name of any type stands here, so the words must fit any gender.
        words = gettext("%(name)s up")
    else:
        words = gettext("%(name)s down")
    return words % {"name": marked_name(identifier, mark)}


def level(identifier: str, unit: str | None, value: float, choice: units.Choice) -> str:
    """One daily value, or a mean of them."""
    if identifier == catalog.SLEEP:
        return units.hours_and_minutes(value)
    return units.display_scale(identifier, unit, choice).text(value)


def levels(trend: Trend, choice: units.Choice = units.METRIC) -> str:
    entry, ends = catalog.entry_of(trend.identifier), (trend.before, trend.after)
    if trend.identifier == catalog.MOODS:
        said = gettext("from %(before)s to %(after)s, where -1 is very unpleasant and 1 very pleasant")
        return said % {
            "before": numbers.written(trend.before, ".2f"),
            "after": numbers.written(trend.after, ".2f"),
        }
    if trend.frequency:
        ends = (float(f"{7 * trend.before:.2g}"), float(f"{7 * trend.after:.2g}"))

    if trend.frequency and trend.unit == "count":
        words = gettext("from %(before)s to %(after)s times a week")
    elif trend.frequency:
        words = gettext("from %(before)s to %(after)s a week")
    elif entry.daily == "hours" or (entry.daily == "sum" and entry.chart == "daily"):
        words = gettext("from %(before)s to %(after)s a day")
    elif entry.daily == "sum":
        words = gettext("from %(before)s to %(after)s on a day with any")
    else:
        words = gettext("from %(before)s to %(after)s")
    before, after = (level(trend.identifier, trend.unit, value, choice) for value in ends)
    return words % {"before": before, "after": after}


def when(trend: Trend, since: str) -> str:
    if trend.gradual:
        return gettext("gradually since about %(date)s") % {"date": since}
    return gettext("since about %(date)s") % {"date": since}


def remarks(trend: Trend, mark: Callable[[str], str] = str) -> str:
    """Which days the two means are of, and what else happened then. `mark` is applied to a source's name."""
    said = [_days_compared(trend)]
    if trend.days_left_out:
        sentence = ngettext(
            "%(days)d day on which the phone or watch seems not to have been carried is left out.",
            "%(days)d days on which the phone or watch seems not to have been carried are left out.",
            trend.days_left_out,
        )
        said.append(sentence % {"days": trend.days_left_out})
    if trend.very_low_days:
        sentence = ngettext(
            "%(days)d day with almost no steps is included.",
            "%(days)d days with almost no steps are included.",
            trend.very_low_days,
        )
        said.append(sentence % {"days": trend.very_low_days})
    if trend.gap_days:
        sentence = ngettext(
            "Around that time, nothing was recorded for %(days)d day.",
            "Around that time, nothing was recorded for %(days)d days.",
            trend.gap_days,
        )
        said.append(sentence % {"days": trend.gap_days})
    if trend.new_source:
        sentence = gettext("A new source, %(source)s, began at that time.")
        said.append(sentence % {"source": mark(feeds.shown_name(trend.new_source))})
    if trend.same_last_year:
        said.append(gettext("The same happened a year before."))
    return " ".join(said)


def _days_compared(trend: Trend) -> str:
    """Each mean is of at least two days."""
    before, after = trend.since - trend.before_start, trend.after_end - trend.after_start
    if trend.gradual:
        sentence = gettext("The latest %(after)d days are compared with the %(before)d before it began.")
    else:
        sentence = gettext("Compared with the %(before)d days before.")
    return sentence % {"before": before.days, "after": after.days + 1}
