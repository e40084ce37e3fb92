"""When something happened."""

from datetime import date, timedelta
from typing import Any

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext, ngettext_lazy

from ingest import display
from ingest.instants import from_datetime, local_date, to_datetime
from productapi.findings.shapes import MAX_TIMES, FindingTime

# Whole phrases, since some languages decline the noun. Django's `naturaltime` gets German wrong.
_AGO: dict[str, Any] = {
    "year": ngettext_lazy("%(num)d year ago", "%(num)d years ago", "num"),
    "month": ngettext_lazy("%(num)d month ago", "%(num)d months ago", "num"),
    "week": ngettext_lazy("%(num)d week ago", "%(num)d weeks ago", "num"),
    "day": ngettext_lazy("%(num)d day ago", "%(num)d days ago", "num"),
    "hour": ngettext_lazy("%(num)d hour ago", "%(num)d hours ago", "num"),
    "minute": ngettext_lazy("%(num)d minute ago", "%(num)d minutes ago", "num"),
}


def ago(instant: int) -> str:
    then, now = to_datetime(instant), timezone.now()
    if then > now - timedelta(minutes=1):
        return gettext("just now")
    # Rounded down to "1 day", the evening before yesterday would read as yesterday.
    if 24 <= (hours := (now - then) // timedelta(hours=1)) < 48:
        return _AGO["hour"] % {"num": hours}
    return timesince(then, now, time_strings=_AGO, depth=1).replace("\xa0", " ")


def moment(at: FindingTime, zone: str) -> str:
    """A date and a time. Of a bucket, its hours, or only its day."""
    return display.period(at.time * 1000, (at.until or 0) * 1000, zone, "{date}, {time}")


def short_day(day: date, zone: str) -> str:
    """Without the year, if that leaves no doubt."""
    today = local_date(from_datetime(timezone.now()), zone)
    if day.year == today.year or 0 <= (today - day).days < 90:
        return display.day(day, "{day}")
    return display.day(day)


def short_days(first: date, last: date, zone: str) -> str:
    if first == last:
        return short_day(first, zone)
    return display.span(short_day(first, zone), short_day(last, zone))


def moments(times: tuple[FindingTime, ...], zone: str, listed: int, count: int) -> str:
    """Lists the newest few of `count` occurrences."""
    written = "; ".join(moment(at, zone) for at in times[:listed])
    if len(times) > listed or (len(times) == MAX_TIMES and count > MAX_TIMES):
        return gettext("%(times)s; and earlier") % {"times": written}
    return written
