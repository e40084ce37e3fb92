"""Durations, names and ranges as people write them. Values and dates are in `ingest.display`."""

from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext, pgettext

from ingest import catalog, display, numbers
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import HOUR, to_datetime
from productapi.queries import efforts, events, targets
from productapi.text import dates
from productapi.text import events as event_words
from productapi.text import moods as mood_words

MARKS = {"above": "▲", "below": "▼"}


def length(seconds: float) -> str:
    if not seconds:
        return "–"
    if seconds < 60:
        return gettext("%(seconds)s s") % {"seconds": f"{seconds:.0f}"}
    return hours_and_minutes(seconds / 60)


def ago(instant: int) -> str:
    if to_datetime(instant) >= timezone.now() + timedelta(hours=1):
        return gettext("dated in the future")
    return dates.ago(instant)


def days(first: date, last: date) -> str:
    return display.day(first) if first == last else display.span(display.day(first), display.day(last))


def hour(number: int) -> str:
    return display.time(number * HOUR, "UTC")


def hours(first: int, end: int) -> str:
    return display.span(hour(first), hour(end))


def written_date(text: str) -> str:
    """A clinical record's date, which may be only a month or a year."""
    try:
        return display.day(date.fromisoformat(text))
    except ValueError:
        return text or gettext("No date")


def flagged(text: str, side: str) -> str:
    """`side` is from Target.side."""
    if not side:
        return text
    where = gettext("above range") if side == "above" else gettext("below range")
    return f"{text} {MARKS[side]} {where}".strip()


def target(aim: targets.Target, scale: units.Scale) -> str:
    if aim.low is None:
        return gettext("at most %(value)s") % {"value": scale.text(aim.high)}
    if aim.high is None:
        return gettext("at least %(value)s") % {"value": scale.text(aim.low)}
    return display.span(scale.text(aim.low), scale.text(aim.high))


def percent(share: float) -> str:
    """A share is never rounded to 0% or 100% unless it is that."""
    if 0 < share < 0.01:
        return gettext("under %(share)s") % {"share": numbers.percent(0.01)}
    if 0.99 < share < 1:
        return gettext("over %(share)s") % {"share": numbers.percent(0.99)}
    return numbers.percent(share)


def shares(found: targets.Shares) -> str:
    return gettext("%(below)s below, %(inside)s in range, %(above)s above") % _percents(found)


def outside_shares(found: targets.Shares, identifier: str) -> str:
    if found.below and found.above:
        text = gettext("%(below)s below, %(above)s above range") % _percents(found)
    elif found.below:
        text = gettext("%(below)s below range") % _percents(found)
    elif found.above:
        text = gettext("%(above)s above range") % _percents(found)
    else:
        return ""
    if identifier == catalog.SYSTOLIC:
        return gettext("Systolic %(shares)s") % {"shares": text}
    return text


def _percents(found: targets.Shares) -> dict[str, str]:
    below, inside, above = (percent(readings / sum(found)) for readings in found)
    return {"below": below, "inside": inside, "above": above}


def category(identifier: str, label: str) -> str:
    """HealthKit labels every sample "Not Applicable" if its type just marks an event."""
    if label != "Not Applicable":
        return display.label(label)
    return event_words.name(identifier) if identifier in events.TYPES else gettext("Recorded")


def symptoms(status: str | None) -> str:
    names = {"none": pgettext("symptoms", "None"), "present": pgettext("symptoms", "Reported")}
    return names.get(status or "", gettext("Not known"))


def feeling(classification: str | None, valence: float | None) -> str:
    """The phone's own word for a mood, or else that of its valence."""
    if classification or valence is None:
        return mood_words.classification(classification)
    return mood_words.feeling(valence)


def distance_scale(activity_type: str) -> units.Scale:
    return display.scale(
        f"{catalog.QUANTITY}Distance{'Swimming' if activity_type == 'swimming' else 'Cycling'}"
    )


def pace(activity_type: str, metres: float | None, seconds: float) -> str:
    """Time for a distance on foot, in the water and for rowing. Otherwise a speed, but not for yoga."""
    if not metres or metres < 1 or seconds <= 0 or not efforts.covers_distance(activity_type):
        return "–"
    is_us = display.chosen_units().us
    if activity_type in efforts.ON_FOOT:
        length, name = split_length()
    elif activity_type == "swimming":
        length, name = (91.44, "100 yd") if is_us else (100, "100 m")
    elif activity_type == "rowing":
        length, name = 500, "500 m"
    else:
        return display.scale(f"{catalog.QUANTITY}CyclingSpeed").text(metres / seconds)
    return f"{units.clock(min(seconds * length / metres, 1e9))} /{name}"


def split_length() -> tuple[float, str]:
    return (1609.344, "mi") if display.chosen_units().us else (1000, "km")


def climb(metres: float | None) -> str:
    scale = height_scale()
    return "–" if metres is None else f"{numbers.written(scale.shown(metres), ',.0f')} {scale.unit}"


def height_scale() -> units.Scale:
    return display.scale("", "m")
