"""Daily values as the plain series that `productapi.analysis` takes."""

from datetime import date

from accounts.models import Person
from database.bulk import execute
from database.dates import ordinal_of
from ingest import catalog
from ingest.merge import rules
from productapi.analysis.trends import Series
from productapi.queries.ranges import Days, today
from productapi.queries.types import TypeInfo

# Beyond this, squares overflow. No real reading comes near it.
_LARGEST = 1e100


def series(type_info: TypeInfo, days: Days) -> Series:
    """A total of 0, of something that happens every day, stands for a day without the device."""
    sql = f"""SELECT {ordinal_of("date")}, value FROM ingest_dailyvalue
        WHERE type_id = %s AND date BETWEEN %s AND %s AND ABS(value) < {_LARGEST}
        {"AND value > 0" if is_total(type_info) or type_info.daily == "sleep" else ""} ORDER BY date"""
    rows = execute(sql, [type_info.id, *days])
    return Series(*map(list, zip(*rows, strict=True))) if rows else Series([], [])


def finished_series(person: Person, type_info: TypeInfo, days: Days) -> Series:
    """Without today's total, which is still growing."""
    found = series(type_info, days)
    return found.between(0, today(person).toordinal() - 1) if is_total(type_info) else found


def is_total(type_info: TypeInfo) -> bool:
    return type_info.daily in rules.CUMULATIVE


def is_occasional(type_info: TypeInfo) -> bool:
    """Whether a day without a value is one on which it did not happen, as with a fall or a ride."""
    return is_total(type_info) and catalog.entry_of(type_info.identifier).chart != "daily"


def to_days(first: int, last: int) -> Days:
    return Days(date.fromordinal(max(first, 1)), date.fromordinal(max(last, 1)))
