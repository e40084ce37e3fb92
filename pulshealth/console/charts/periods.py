"""The range of days that a chart shows, and whether it has a point per day, week, month or year."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import cast

from django.http import HttpRequest

from accounts.models import Person
from ingest import display
from ingest.instants import local_date
from ingest.models import SampleType
from productapi.queries.buckets import Every, period_of
from productapi.queries.ranges import Days, today
from productapi.queries.types import starts_within

LENGTHS = {"week": 7, "month": 30, "half": 182, "year": 365}
CHOICES = {"week": "Week", "month": "Month", "half": "6 months", "year": "Year", "all": "All time"}
# The longest range, in days, that each size of bucket is used for.
_BUCKETS: dict[Every, int] = {"day": 100, "week": 800, "month": 15_000}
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
        """The period to compare with."""
        length = self.days.last - self.days.first + timedelta(1)
        if self.name not in (*LENGTHS, "range") or length > self.days.first - date.min:
            return None
        return Days(self.days.first - length, self.days.last - length)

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
        return display.day(
            start, {"day": "{day}", "week": "{date}", "month": "M Y", "year": "Y"}[self.bucket]
        )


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
        name, length = "range", days.last - days.first + timedelta(1)
    else:
        name = name if name in LENGTHS else "month"
        length = timedelta(LENGTHS[name])
        last = last or (now if newest > now - length else newest + timedelta(1))
        days = Days(last - length + timedelta(1), last)
        if name != "half":
            # A month of 31 days, or a leap year, is shown whole.
            days = Days(min(days.first, period_of(last, cast(Every, name)).first), last)
    # Both step by the same length, so that one undoes the other.
    earlier = days.last - length if days.first > oldest else None
    later = days.last + min(length, now - days.last) if days.last < now else None
    return Period(name, days, earlier, later)


def date_in(request: HttpRequest, name: str) -> date | None:
    try:
        return drawable(date.fromisoformat(request.GET.get(name, "")))
    except ValueError:
        return None


def drawable(day: date) -> date:
    """The nearest day that is far enough from the ends of the calendar for a period to fit around it."""
    return min(max(day, _EARLIEST), _LATEST)
