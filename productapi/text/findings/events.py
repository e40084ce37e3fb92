"""Falls, notices, ECGs, symptoms and a lack of data."""

from django.utils.translation import gettext, ngettext, pgettext_lazy

from ingest import display
from productapi.findings.shapes import EventFigures, Finding, FindingTime, SilenceFigures, SymptomFigures
from productapi.text import dates
from productapi.text import events as event_names
from productapi.text.findings.forms import Words

SEVERITY_NAMES = {
    "mild": pgettext_lazy("severity", "mild"),
    "moderate": pgettext_lazy("severity", "moderate"),
    "severe": pgettext_lazy("severity", "severe"),
}


def event(finding: Finding, figures: EventFigures, zone: str, listed: int) -> Words:
    name = event_names.name(finding.identifiers[0], figures.classification)
    if finding.code == "fall" and figures.count > 1:
        headline = ngettext("%(count)d fall", "%(count)d falls", figures.count) % {"count": figures.count}
    else:
        headline = _counted(name, figures.count)
    sentence = _with_times(headline, finding, figures.count, zone, listed)
    return Words(headline, _last_on(finding, zone), sentence, sentence)


def symptom(finding: Finding, figures: SymptomFigures, zone: str, listed: int) -> Words:
    name = display.type_name(finding.identifiers[0])
    if figures.days > 1:
        counted = ngettext("%(name)s on %(days)d day", "%(name)s on %(days)d days", figures.days)
        counted %= {"name": name, "days": figures.days}
    else:
        counted = _counted(name, figures.count)

    headline = counted
    if figures.severity:
        values = {"symptom": counted, "severity": SEVERITY_NAMES[figures.severity]}
        if figures.count == 1 or figures.severity == "mild":
            headline = gettext("%(symptom)s, %(severity)s") % values
        else:
            headline = gettext("%(symptom)s, at worst %(severity)s") % values
    return Words(
        headline,
        _last_on(finding, zone),
        _with_times(headline, finding, figures.count, zone, listed),
        _with_times(counted, finding, figures.count, zone, listed),
    )


def silence(finding: Finding, figures: SilenceFigures, zone: str) -> Words:
    if figures.from_phone:
        headline = ngettext(
            "No new data from the phone for %(days)d day",
            "No new data from the phone for %(days)d days",
            figures.days,
        )
        sentence = gettext("No new data from the phone. It last synced on %(time)s.")
    else:
        headline = ngettext("No new data for %(days)d day", "No new data for %(days)d days", figures.days)
        sentence = gettext("No new data. The last arrived on %(time)s.")
    sentence %= {"time": dates.moment(FindingTime(figures.last_arrived, None), zone)}
    when = gettext("since %(date)s") % {"date": dates.short_day(finding.start, zone)}
    return Words(headline % {"days": figures.days}, when, sentence, sentence)


def _counted(name: str, count: int) -> str:
    if count == 1:
        return name
    words = ngettext("%(name)s, %(count)d time", "%(name)s, %(count)d times", count)
    return words % {"name": name, "count": count}


def _last_on(finding: Finding, zone: str) -> str:
    day = dates.short_day(finding.end, zone)
    if finding.start == finding.end:
        return day
    return gettext("last on %(date)s") % {"date": day}


def _with_times(what: str, finding: Finding, count: int, zone: str, listed: int) -> str:
    times = dates.moments(finding.times, zone, listed, count)
    return gettext("%(what)s (%(times)s).") % {"what": what, "times": times}
