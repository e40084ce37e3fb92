"""Durations, names and ranges as people write them. Values and dates are in `ingest.display`."""

from datetime import date, timedelta

from django.utils import timezone
from django.utils.timesince import timesince

from ingest import catalog, display
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import HOUR, to_datetime
from productapi.queries import efforts, events, targets
from productapi.text import events as event_words
from productapi.text import moods as mood_words

_PHRASES = {
    "hiit": "HIIT",
    "notInteracted": "Not logged: reminder not answered",
    "notificationNotSent": "Not logged: no reminder was sent",
}
MARKS = {"above": "▲", "below": "▼"}
_SYMPTOMS = {"none": "None", "present": "Reported"}


def phrase(name: str | None) -> str:
    """From the protocol's snake_case or camelCase."""
    return _PHRASES.get(name or "") or catalog.words((name or "–")[:100]).replace("_", " ").capitalize()


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def length(seconds: float) -> str:
    if not seconds:
        return "–"
    return f"{seconds:.0f} s" if seconds < 60 else hours_and_minutes(seconds / 60)


def ago(instant: int) -> str:
    moment = to_datetime(instant)
    if moment > timezone.now() - timedelta(minutes=1):
        return "just now" if moment < timezone.now() + timedelta(hours=1) else "dated in the future"
    # Rounded down to "1 day", the evening before yesterday would read as yesterday.
    if 24 <= (hours := (timezone.now() - moment) // timedelta(hours=1)) < 48:
        return f"{hours} hours ago"
    return f"{timesince(moment, timezone.now(), depth=1)} ago"


def days(first: date, last: date) -> str:
    return display.day(first) if first == last else f"{display.day(first)} to {display.day(last)}"


def hour(number: int) -> str:
    return display.time(number * HOUR, "UTC")


def hours(first: int, end: int) -> str:
    return f"{hour(first)} to {hour(end)}"


def written_date(text: str) -> str:
    """A clinical record's date, which may be only a month or a year."""
    try:
        return display.day(date.fromisoformat(text))
    except ValueError:
        return text or "No date"


def flagged(text: str, side: str) -> str:
    """`side` is from Target.side."""
    return f"{text} {MARKS[side]} {side} range".strip() if side else text


def target(aim: targets.Target, scale: units.Scale) -> str:
    if aim.low is None or aim.high is None:
        return f"at most {scale.text(aim.high)}" if aim.low is None else f"at least {scale.text(aim.low)}"
    return f"{scale.text(aim.low)} to {scale.text(aim.high)}"


def percent(share: float) -> str:
    """A share is never rounded to 0% or 100% unless it is that."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def shares(found: targets.Shares) -> str:
    below, inside, above = (percent(readings / sum(found)) for readings in found)
    return f"{below} below, {inside} in range, {above} above"


def outside_shares(found: targets.Shares, identifier: str) -> str:
    sides = [
        f"{percent(n / sum(found))} {side}"
        for n, side in ((found.below, "below"), (found.above, "above"))
        if n
    ]
    return f"{'Systolic ' * (identifier == catalog.SYSTOLIC)}{', '.join(sides)} range" if sides else ""


def category(identifier: str, label: str) -> str:
    """HealthKit labels every sample "Not Applicable" if its type just marks an event."""
    if label != "Not Applicable":
        return label
    return event_words.name(identifier) if identifier in events.TYPES else "Recorded"


def symptoms(status: str | None) -> str:
    return _SYMPTOMS.get(status or "", "Not known")


def feeling(classification: str | None, valence: float | None) -> str:
    """The phone's own word for a mood, or else that of its valence."""
    if classification or valence is None:
        return phrase(classification)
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
    return "–" if metres is None else f"{scale.shown(metres):,.0f} {scale.unit}"


def height_scale() -> units.Scale:
    return display.scale("", "m")
