"""When a finding happened."""

from datetime import date

from django.utils import timezone
from django.utils.translation import gettext

from ingest import display
from ingest.instants import from_datetime, local_date
from productapi.findings.shapes import MAX_TIMES, FindingTime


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
    return gettext("%(first)s to %(last)s") % {"first": short_day(first, zone), "last": short_day(last, zone)}


def moments(times: tuple[FindingTime, ...], zone: str, listed: int, count: int) -> str:
    """Lists the newest few of `count` occurrences."""
    written = "; ".join(moment(at, zone) for at in times[:listed])
    if len(times) > listed or (len(times) == MAX_TIMES and count > MAX_TIMES):
        return gettext("%(times)s; and earlier") % {"times": written}
    return written
