"""Alerts about a reading, an event or a trend."""

from django.utils.translation import gettext, gettext_lazy, ngettext

from ingest import display
from ingest.catalog import units
from productapi.text import doses, events, trends
from productapi.text.alerts.facts import Reading
from productapi.text.alerts.forms import Words
from productapi.text.findings.events import SEVERITY_NAMES
from productapi.text.findings.readings import TITLES
from productapi.text.monitor_limits import beyond

_TITLES = {
    ("threshold", "above"): TITLES["alerting", "above"],
    ("threshold", "below"): TITLES["alerting", "below"],
    ("limit", "above"): gettext_lazy("%(name)s above its limit"),
    ("limit", "below"): gettext_lazy("%(name)s below its limit"),
    ("target", "above"): gettext_lazy("%(name)s above its target range"),
    ("target", "below"): gettext_lazy("%(name)s below its target range"),
}
_STILL = {
    ("threshold", "above"): gettext_lazy("The reading was corrected, and is still very high."),
    ("threshold", "below"): gettext_lazy("The reading was corrected, and is still very low."),
}


def words(reading: Reading, zone: str, choice: units.Choice) -> Words:
    title = _title(reading)
    if reading.reason == "trend":
        since = display.moment(reading.start_us, zone, "{date}")
        text = gettext("%(title)s since about %(date)s.") % {"title": title, "date": since}
    else:
        time = display.period(reading.start_us, reading.until_us, zone)
        text = gettext("%(title)s: %(time)s (%(zone)s).") % {"title": title, "time": time, "zone": zone}
    if reading.is_correction:
        usual = gettext("The reading was corrected, and this is still the case.")
        text = f"{text} {_STILL.get((reading.reason, reading.side), usual)}"
        title = gettext("Still, after a correction: %(title)s") % {"title": title}
    return Words(title, text, _detail(reading, choice))


def _title(reading: Reading) -> str:
    name = display.type_name(reading.identifier)
    if reading.reason == "event":
        return events.name(reading.identifier, reading.classification)
    if reading.reason == "symptom":
        return name
    if reading.reason == "skippedDose":
        return gettext("Skipped dose")
    if reading.reason == "trend":
        return trends.heading_of(reading.identifier, reading.side, reading.is_frequency)
    if reading.reason == "change":
        return _change_title(name, reading.side, reading.days)
    if reading.is_pressure:
        name = gettext("Blood Pressure")
    return _TITLES[reading.reason, reading.side] % {"name": name}


def _change_title(name: str, side: str, days: int) -> str:
    if side == "up":
        title = ngettext("%(name)s up within %(days)d day", "%(name)s up within %(days)d days", days)
    else:
        title = ngettext("%(name)s down within %(days)d day", "%(name)s down within %(days)d days", days)
    return title % {"name": name, "days": days}


def _detail(reading: Reading, choice: units.Choice) -> str:
    if reading.severity:
        return str(SEVERITY_NAMES.get(reading.severity, reading.severity))
    if reading.value is None:
        return doses.medicine_name(reading.medicine) or reading.written_value

    scale = units.display_scale(reading.identifier, reading.unit, choice)
    value = scale.text(reading.value)
    if reading.out_of_range:
        return beyond(value, reading.out_of_range)
    if reading.systolic is not None or reading.diastolic is not None:
        value = f"{units.pair(reading.systolic, reading.diastolic)} mmHg"
    if reading.reason in ("change", "trend"):
        detail = gettext("%(value)s (from %(limit)s)")
    elif reading.side == "below":
        detail = gettext("%(value)s (below %(limit)s)")
    elif reading.includes_limit:
        detail = gettext("%(value)s (at least %(limit)s)")
    else:
        detail = gettext("%(value)s (above %(limit)s)")
    return detail % {"value": value, "limit": scale.text(reading.limit)}
