"""Readings past a limit, and a high mean."""

from collections.abc import Callable

from django.utils.translation import gettext, gettext_lazy, ngettext

from ingest import catalog, display, numbers
from ingest.catalog import units
from productapi.findings.shapes import Finding, FindingReading, MeanPressureFigures, ReadingFigures
from productapi.queries import pressure, targets
from productapi.text import dates, trends
from productapi.text.findings.forms import Words
from productapi.text.monitor_limits import beyond

TITLES = {
    # Translators: the name of any type stands here, so the words must fit any gender.
    ("alerting", "above"): gettext_lazy("%(name)s very high"),
    ("alerting", "below"): gettext_lazy("%(name)s very low"),
    ("markedReading", "above"): gettext_lazy("%(name)s high"),
    ("markedReading", "below"): gettext_lazy("%(name)s low"),
    ("outsideRange", "above"): gettext_lazy("%(name)s above range"),
    ("outsideRange", "below"): gettext_lazy("%(name)s below range"),
}


def value_text(reading: FindingReading, unit: str | None) -> str:
    """A reading with its unit. Of a blood pressure, both halves, with a dash for one that is not known."""
    if reading.identifier not in pressure.HALVES:
        return beyond(display.scale(reading.identifier, unit).text(reading.value), reading.out_of_range)
    if reading.identifier == catalog.SYSTOLIC:
        return f"{units.pair(reading.value, reading.diastolic)} mmHg"
    return f"{units.pair(reading.systolic, reading.value)} mmHg"


def beyond_limit(finding: Finding, figures: ReadingFigures, zone: str, mark: Callable[[str], str]) -> Words:
    name = trends.marked_name(finding.identifiers[0], mark)
    if finding.identifiers == pressure.HALVES:
        name = gettext("Blood Pressure")
    is_very = finding.code == "markedReading" and figures.is_alerting
    title = TITLES["alerting" if is_very else finding.code, figures.side] % {"name": name}

    # What makes it urgent is the recent reading, even if an older one was worse.
    lead = figures.worst
    if finding.level == "urgent" and figures.worst_recent:
        lead = figures.worst_recent
    values = {"title": title, "value": value_text(lead, figures.unit), "time": dates.moment(lead.at, zone)}
    headline = gettext("%(title)s: %(value)s") % values
    when = dates.short_day(lead.at.day(zone), zone)
    # Translators: `title` is such as "Blood Pressure very high", and `time` is a date with its time.
    sentences = [gettext("%(title)s: %(value)s on %(time)s.") % values]
    if figures.includes_marked:
        # The worst reading is told by the other finding.
        headline = ngettext(
            "%(title)s in %(count)s reading", "%(title)s in %(count)s readings", figures.count
        ) % {"title": title, "count": numbers.written(figures.count)}
        when = dates.short_days(finding.start, finding.end, zone)
        sentences = [_discreet(title, figures, zone)]
    elif figures.count > 1:
        sentences.append(_among_others(figures, lead, zone))
        if figures.latest != lead and figures.latest != figures.worst:
            sentences.append(
                gettext("The last was %(value)s on %(time)s.") % _said(figures.latest, figures, zone)
            )
    if figures.share is not None:
        shared = {"title": title, "share": _percent(figures.share)}
        if targets.is_by_time(finding.identifiers[0]):
            headline = gettext("%(title)s %(share)s of the time") % shared
            sentences.append(gettext("Together they are %(share)s of the time with readings.") % shared)
        else:
            headline = gettext("%(title)s in %(share)s of readings") % shared
            sentences.append(gettext("Together they are %(share)s of all readings.") % shared)
        when = dates.short_days(finding.start, finding.end, zone)
    elif figures.days > 1 and not figures.includes_marked:
        when = ngettext(
            "%(date)s, and on %(days)d other day", "%(date)s, and on %(days)d other days", figures.days - 1
        ) % {"date": when, "days": figures.days - 1}
    return Words(headline, when, " ".join(sentences), _discreet(title, figures, zone))


def mean_pressure(finding: Finding, figures: MeanPressureFigures, zone: str) -> Words:
    values = {
        "mean": f"{units.pair(figures.systolic, figures.diastolic)} mmHg",
        "count": figures.count,
        "first": display.day(finding.start),
        "last": display.day(finding.end),
    }
    sentence = ngettext(
        "Blood pressure was high on average: %(mean)s over %(count)d reading from %(first)s to %(last)s.",
        "Blood pressure was high on average: %(mean)s over %(count)d readings from %(first)s to %(last)s.",
        figures.count,
    )
    return Words(
        gettext("Blood pressure averages %(mean)s") % values,
        dates.short_days(finding.start, finding.end, zone),
        sentence % values,
        gettext("Blood pressure was high on average from %(first)s to %(last)s.") % values,
    )


def _among_others(figures: ReadingFigures, lead: FindingReading, zone: str) -> str:
    count = figures.count
    if lead == figures.worst and figures.side == "above":
        sentence = ngettext(
            "It is the highest of %(count)s such reading.",
            "It is the highest of %(count)s such readings.",
            count,
        )
    elif lead == figures.worst:
        sentence = ngettext(
            "It is the lowest of %(count)s such reading.",
            "It is the lowest of %(count)s such readings.",
            count,
        )
    elif figures.side == "above":
        sentence = ngettext(
            "The highest of %(count)s such reading was %(value)s on %(time)s.",
            "The highest of %(count)s such readings was %(value)s on %(time)s.",
            count,
        )
    else:
        sentence = ngettext(
            "The lowest of %(count)s such reading was %(value)s on %(time)s.",
            "The lowest of %(count)s such readings was %(value)s on %(time)s.",
            count,
        )
    return sentence % {"count": numbers.written(count), **_said(figures.worst, figures, zone)}


def _said(reading: FindingReading, figures: ReadingFigures, zone: str) -> dict[str, str]:
    return {"value": value_text(reading, figures.unit), "time": dates.moment(reading.at, zone)}


def _discreet(title: str, figures: ReadingFigures, zone: str) -> str:
    values = {
        "title": title,
        "count": numbers.written(figures.count),
        "time": dates.moment(figures.latest.at, zone),
    }
    if figures.count == 1:
        return gettext("%(title)s on %(time)s.") % values
    sentence = ngettext(
        "%(title)s in %(count)s reading, last on %(time)s.",
        "%(title)s in %(count)s readings, last on %(time)s.",
        figures.count,
    )
    return sentence % values


def _percent(share: float) -> str:
    """A share is never rounded to 0% or 100% unless it is that."""
    if 0 < share < 0.01:
        return gettext("under %(share)s") % {"share": numbers.percent(0.01)}
    if 0.99 < share < 1:
        return gettext("over %(share)s") % {"share": numbers.percent(0.99)}
    return numbers.percent(share)
