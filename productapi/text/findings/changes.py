"""A gain of weight, and trends."""

from collections.abc import Callable

from django.utils.translation import gettext, ngettext

from ingest import catalog, display, numbers
from productapi.findings.shapes import Finding, GainFigures
from productapi.queries.trends import Trend
from productapi.text import dates, trends
from productapi.text.findings.forms import Words


def gain(finding: Finding, figures: GainFigures, zone: str) -> Words:
    scale = display.scale(catalog.WEIGHT)
    gain_scale = scale.for_differences()
    gained = round(gain_scale.shown(figures.after - figures.before), 1)
    values = {
        "gain": f"{numbers.written(gained, 'g')} {gain_scale.unit}",
        "days": figures.days,
        "before": scale.text(figures.before),
        "after": scale.text(figures.after),
        "first": display.day(finding.start),
        "last": display.day(finding.end),
    }
    headline = ngettext(
        "Weight up %(gain)s in %(days)d day", "Weight up %(gain)s in %(days)d days", figures.days
    )
    return Words(
        headline % values,
        dates.short_days(finding.start, finding.end, zone),
        gettext("Weight rose by %(gain)s, from %(before)s on %(first)s to %(after)s on %(last)s.") % values,
        gettext("Weight rose quickly from %(first)s to %(last)s.") % values,
    )


def trend(trend: Trend, zone: str, mark: Callable[[str], str]) -> Words:
    values = {
        "change": trends.heading(trend, mark),
        "levels": trends.levels(trend, display.chosen_units()),
        "since": trends.when(trend, display.day(trend.since)),
    }
    # Translators: such as "Steps down", "from 8,000 to 5,000 a day" and "since about 3 May 2025".
    sentence = gettext("%(change)s %(levels)s, %(since)s.") % values
    return Words(
        gettext("%(change)s %(levels)s") % values,
        trends.when(trend, dates.short_day(trend.since, zone)),
        f"{sentence} {trends.remarks(trend, mark)}",
        gettext("%(change)s %(since)s.") % values,
    )
