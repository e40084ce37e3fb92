"""When somebody usually goes to bed, and wakes."""

from typing import NamedTuple

from accounts.models import Person
from ingest.instants import HOUR, minutes_of_day
from productapi.analysis.clock import UsualTime, usual_time
from productapi.queries import sleep
from productapi.queries.ranges import Days, days_until

LEAST_NIGHTS = 3
# Nights are put together from their samples, which would be slow for many years.
MOST_DAYS = 366
# Anything shorter is a nap. Anything longer is an app's total for a day, whose times say nothing.
_SHORTEST, _LONGEST = 3 * HOUR, 18 * HOUR


class Bedtimes(NamedTuple):
    days: Days
    nights: int
    to_bed: UsualTime
    waking: UsualTime


def within(person: Person, days: Days) -> Bedtimes | None:
    """Of each date's longest sleep, or else its time in bed, by the clock on the wall."""
    days = Days(max(days.first, days_until(days.last, MOST_DAYS).first), days.last)
    longest_by_day = {}
    for night in sorted(sleep.with_intervals(person, days), key=lambda night: (night.asleep, night.in_bed)):
        if _SHORTEST <= night.end - night.start <= _LONGEST:
            longest_by_day[night.day] = night
    nights = longest_by_day.values()
    if len(nights) < LEAST_NIGHTS:
        return None
    starts = minutes_of_day(sorted(night.start for night in nights), person.zone)
    ends = minutes_of_day(sorted(night.end for night in nights), person.zone)
    return Bedtimes(days, len(nights), usual_time(starts), usual_time(ends))
