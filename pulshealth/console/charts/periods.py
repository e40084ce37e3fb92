"""The range of days that a chart shows, and whether it has a point per day, week, month or year."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from django.http import HttpRequest
from django.utils.translation import gettext_lazy

from accounts.models import Person
from ingest import display
from ingest.instants import local_date
from ingest.models import SampleType
from productapi.queries.buckets import Every, period_of
from productapi.queries.ranges import Days, today
from productapi.queries.types import starts_within

LENGTHS = {"week": 7, "month": 30, "half": 182, "year": 365}
CHOICES = {
    "week": gettext_lazy("Week"),
    "month": gettext_lazy("Month"),
    "half": gettext_lazy("6 months"),
    "year": gettext_lazy("Year"),
    "all": gettext_lazy("All time"),
}
# The longest range, in days, that each size of bucket is used for.
_BUCKETS: dict[Every, int] = {"day": 100, "week": 800, "month": 15_000}
_CALENDAR: tuple[Every, ...] = ("month", "year")
PLAUSIBLE_HISTORY = timedelta(40 * 365)
_EARLIEST, _LATEST = date(4, 1, 1), date(9997, 12, 31)


@dataclass
class Period:
    name: str
    days: Days
    # The last day of the period that the "earlier" or "later" link opens.
    earlier: date | None = None
    later: date | None = None
    # Whether "all time" leaves out rows whose dates are far in the past or in the future.
    has_outliers: bool = False

    @cached_property
    def before(self) -> Days | None:
        """The period to compare with, which is the one that the "earlier" link opens."""
        length = self.days.last - self.days.first + timedelta(1)
        if self.name not in (*LENGTHS, "range") or length > self.days.first - date.min:
            return None
        last = self.days.first - timedelta(1)
        if self.name == "range":
            return Days(self.days.first - length, last)
        return _ending_on(last, self.name)

    @cached_property
    def a_year_before(self) -> "Period":
        """With the same buckets. Weeks keep their weekdays."""
        if self.bucket in ("day", "week"):
            shift = timedelta(365 if self.bucket == "day" else 364)
            days = Days(self.days.first - shift, self.days.last - shift)
        else:
            days = Days(*(day.replace(day.year - 1, day=min(day.day, 28)) for day in self.days))
        earlier = Period(self.name, days)
        earlier.bucket = self.bucket
        return earlier

    def query(self, last: date | None = None) -> dict[str, str]:
        """The URL parameters of this period, or of one like it that ends on another day."""
        last = last or self.days.last
        first = last - min(self.days.last - self.days.first, last - date.min)
        return {"period": self.name, "from": str(first) if self.name == "range" else "", "until": str(last)}

    @cached_property
    def bucket(self) -> Every:
        length = (self.days.last - self.days.first).days
        return next((name for name, longest in _BUCKETS.items() if length < longest), "year")

    def start_of(self, day: date) -> date:
        return period_of(day, self.bucket).first

    @cached_property
    def starts(self) -> list[date]:
        step = {"day": 1, "week": 7, "month": 31, "year": 366}[self.bucket]
        found = [self.start_of(self.days.first)]
        while (following := self.start_of(found[-1] + timedelta(step))) <= self.days.last:
            found.append(following)
        return found

    def label(self, start: date) -> str:
        formats = {"day": "{day}", "week": "{date}", "month": "{month}", "year": "Y"}
        return display.day(self.days_of(start).first, formats[self.bucket])

    def days_of(self, start: date) -> Days:
        """The days that a bucket covers. The first and the last bucket may be cut short."""
        whole = period_of(start, self.bucket)
        return Days(max(whole.first, self.days.first), min(whole.last, self.days.last))


def chosen_period(request: HttpRequest, person: Person, types: list[SampleType]) -> Period:
    """The period that the URL asks for. The default is the last month, or that of the newest data."""
    now = today(person)
    # One row with a wrong clock's date must not squeeze all the others into a single bar.
    plausible = Days(now - PLAUSIBLE_HISTORY, now + timedelta(1)).span(person.zone)
    everything = [edge for sample_type in types for edge in sample_type.span or ()]
    inside = [edge for sample_type in types for edge in starts_within(sample_type, plausible)]
    edges = [local_date(edge, person.zone) for edge in inside or everything] or [now]
    oldest, newest = drawable(min(edges)), drawable(max(edges))
    name = request.GET.get("period", "")
    if name == "all":
        # A night or a walk may end on the day after the last one starts.
        days = Days(oldest, newest + timedelta(newest < now))
        return Period(name, days, has_outliers=bool(inside) and inside != everything)
    first, last = date_in(request, "from"), date_in(request, "until")
    if first and name not in LENGTHS:
        days = Days(*sorted([first, last or now]))
        name = _name_of(days)
    else:
        name = name if name in LENGTHS else "month"
        if not last:
            is_recent = newest > now - timedelta(LENGTHS[name])
            last = now if is_recent else newest + timedelta(1)
        days = _ending_on(last, name)
    period = Period(name, days)
    if days.first > oldest:
        period.earlier = days.first - timedelta(1)
    if days.last < now:
        period.later = min(_end_of_following(period), now)
    return period


def _name_of(days: Days) -> str:
    """Dates that make up a calendar month or year are stepped through as one."""
    for name in _CALENDAR:
        if period_of(days.last, name) == days:
            return name
    return "range"


def _ending_on(last: date, name: str) -> Days:
    """The calendar month or year if it ends on that day, and otherwise the usual number of days."""
    if name in _CALENDAR:
        whole = period_of(last, name)
        if whole.last == last:
            return whole
    return Days(last - timedelta(LENGTHS[name] - 1), last)


def _end_of_following(period: Period) -> date:
    """The last day of the next period, which leaves no day out."""
    first = period.days.last + timedelta(1)
    if period.name == "range":
        return first + min(period.days.last - period.days.first, date.max - first)
    if period.name in _CALENDAR:
        whole = period_of(first, period.name)
        if whole.first == first and _name_of(period.days) == period.name:
            return whole.last
    last = first + timedelta(LENGTHS[period.name] - 1)
    # Thirty days that end with February would be shown as February alone.
    if _ending_on(last, period.name).first > first:
        return last - timedelta(1)
    return last


def date_in(request: HttpRequest, name: str) -> date | None:
    try:
        return drawable(date.fromisoformat(request.GET.get(name, "")))
    except ValueError:
        return None


def drawable(day: date) -> date:
    """The nearest day that is far enough from the ends of the calendar for a period to fit around it."""
    return min(max(day, _EARLIEST), _LATEST)


def finished(person: Person, days: Days) -> Days:
    """The days that are over. Today is left out, since its total is still growing."""
    return Days(days.first, min(days.last, today(person) - timedelta(1)))
