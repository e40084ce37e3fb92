"""Daily values as the plain series that `productapi.analysis` takes."""

from collections import defaultdict
from datetime import date
from statistics import fmean

from accounts.models import Person
from database.bulk import execute
from database.dates import ordinal_of
from ingest import catalog
from ingest.instants import local_day
from ingest.merge import rules
from ingest.models import StateOfMind
from productapi.analysis.series import Series
from productapi.queries import details
from productapi.queries.ranges import Days, today
from productapi.queries.types import TypeInfo

# Beyond this, squares overflow. No real reading comes near it.
_LARGEST = 1e100


def series(person: Person, type_info: TypeInfo, days: Days) -> Series:
    """The type's daily values, or for moods each day's mean valence.

    A total of 0, of something that happens every day, stands for a day without the device.
    """
    if type_info.identifier == catalog.MOODS:
        return _valences(person, days)
    sql = f"""SELECT {ordinal_of("date")}, value FROM ingest_dailyvalue
        WHERE type_id = %s AND date BETWEEN %s AND %s AND ABS(value) < {_LARGEST}
        {"AND value > 0" if is_total(type_info) or type_info.daily == "sleep" else ""} ORDER BY date"""
    rows = execute(sql, [type_info.id, *days])
    return Series(*map(list, zip(*rows, strict=True))) if rows else Series([], [])


def _valences(person: Person, days: Days) -> Series:
    moods = details.newest_first(StateOfMind, person, days.span(person.zone)).reverse()
    by_day = defaultdict(list)
    for start, valence in moods.values_list("start_us", "valence"):
        if valence is not None and -1 <= valence <= 1:
            by_day[local_day(start, person.zone)].append(valence)
    return Series(list(by_day), [fmean(valences) for valences in by_day.values()])


def has_series(type_info: TypeInfo) -> bool:
    return bool(type_info.daily) or type_info.identifier == catalog.MOODS


def finished_series(person: Person, type_info: TypeInfo, days: Days) -> Series:
    """Without today's total, which is still growing."""
    found = series(person, type_info, days)
    return found.between(0, today(person).toordinal() - 1) if is_total(type_info) else found


def is_total(type_info: TypeInfo) -> bool:
    return type_info.daily in rules.CUMULATIVE


def is_occasional(type_info: TypeInfo) -> bool:
    """Whether a day without a value is one on which it did not happen, as with a fall or a ride."""
    return is_total(type_info) and catalog.entry_of(type_info.identifier).chart != "daily"


def to_days(first: int, last: int) -> Days:
    return Days(date.fromordinal(max(first, 1)), date.fromordinal(max(last, 1)))
