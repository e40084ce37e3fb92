"""Recalculates the daily values of the days that a write touched."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from operator import sub

from accounts.models import Person
from database.bulk import Row, delete_in, select_in, upsert
from ingest.days import nights, phone, stored, typed
from ingest.days.calculator import PHONE, Calculator, Value
from ingest.instants import DAY, HOUR, local_day, local_days, midnight
from ingest.merge import rules
from ingest.merge.buckets import SHORTEST_DAY
from ingest.merge.sums import LONGEST_SPREAD
from ingest.models import Aggregate, DailyValue, DayCount, SampleType

# How many days one query reads. Fewer for a type with many rows, to limit memory.
DENSE_ROWS, DENSE_RUN_DAYS, RUN_DAYS = 100_000, 14, 400
_COLUMNS = Value._fields
_STORED = f"SELECT date, {', '.join(_COLUMNS)} FROM ingest_dailyvalue WHERE type_id = %s AND date"


def refresh(person: Person, touched: Iterable[tuple[SampleType, set[int]]]) -> list[tuple[int, int]]:
    """Store the values of these days of each type. Returns the type id and day of each that has changed."""
    calculator = Calculator(person)
    rows = []
    changed = []
    for sample_type, days in touched:
        if not sample_type.daily:
            continue
        values = _values(calculator, sample_type, days)
        before = _stored_values(sample_type, days)
        emptied = []
        for day in days:
            if values.get(day) == before.get(day):
                continue
            changed.append((sample_type.pk, day))
            if day in values:
                rows.append((sample_type.pk, date.fromordinal(day), *values[day], person.pk))
            else:
                emptied.append(date.fromordinal(day))
        delete_in(DailyValue, "date", emptied, type_id=sample_type.pk)
    upsert(DailyValue, ["type_id", "date"], [*_COLUMNS, "person_id"], rows)
    return changed


def days_affected(sample_type: SampleType, starts: Sequence[int], ends: Sequence[int], zone: str) -> set[int]:
    """The days whose values can depend on these samples."""
    if sample_type.daily in rules.DISCRETE and not sample_type.has_buckets:
        return local_days(starts, zone)
    lengths = set(map(sub, ends, starts))
    if sample_type.daily != "sleep" and all(0 <= length < 12 * HOUR for length in lengths):
        # No day fits between the two ends of so short a sample.
        return local_days([*starts, *ends], zone)

    instants = list(starts)
    if sample_type.has_buckets:
        for start, end in zip(starts, ends, strict=True):
            instants.append((start + end) // 2)
            if end - start >= SHORTEST_DAY:
                # A day's bucket from another zone counts on a neighbouring date.
                instants += [start - DAY, end, end + DAY]
    if sample_type.daily not in rules.DISCRETE:
        before = after = 0
        if sample_type.daily == "sleep":
            # A sleep sample can join two nights into one.
            before, after = nights.GAP, nights.MARGIN
        for start, end in zip(starts, ends, strict=True):
            if 0 <= end - start <= LONGEST_SPREAD:
                instants += range(start - before, end + after, 12 * HOUR)
                instants.append(end + after)
    return local_days(instants, zone)


def days_with_rows(sample_type: SampleType, zone: str) -> set[int]:
    """Every day that has a value, or might."""
    dates = DailyValue.objects.filter(type=sample_type).values_list("date", flat=True)
    days = {day.toordinal() for day in dates}
    for start in DayCount.objects.filter(type=sample_type).values_list("start_us", flat=True):
        reach = stored.reach(sample_type)
        days.update(range(local_day(start - reach, zone), local_day(start + DAY + reach, zone) + 1))
    daily = Aggregate.objects.filter(type=sample_type, interval_value=1, interval_unit="day")
    for start in daily.values_list("start_us", flat=True):
        days.update(phone.possible_days(start))
    return days


def _stored_values(sample_type: SampleType, days: set[int]) -> dict[int, Row]:
    rows = select_in(_STORED, [sample_type.pk], list(map(date.fromordinal, days)))
    return {day.toordinal(): tuple(columns) for day, *columns in rows}


def _values(calculator: Calculator, sample_type: SampleType, days: set[int]) -> dict[int, Value]:
    """The value of each of these days that has one."""
    zone = calculator.person.zone
    from_phone: dict[int, phone.Figure] = {}
    if sample_type.daily not in rules.CATEGORY:
        for first, last in runs(days, RUN_DAYS):
            from_phone |= phone.daily_values(sample_type, first, last, zone)

    values: dict[int, Value] = {}
    if sample_type.shown_rows or sample_type.is_mixed:
        needed = days - _settled(sample_type, from_phone, zone)
        for first, last in runs(needed, longest_run(sample_type)):
            midnights = [midnight(day, zone) for day in range(first, last + 2)]
            figures = {day - first: from_phone[day] for day in range(first, last + 1) if day in from_phone}
            for index, value in calculator.between(sample_type, midnights, figures).items():
                if math.isfinite(value.value):
                    values[first + index] = value

    for day in from_phone.keys() - values.keys():
        values[day] = Value(from_phone[day].value, origin=PHONE)
    return values


def _settled(sample_type: SampleType, from_phone: dict[int, phone.Figure], zone: str) -> set[int]:
    """The days whose value is just the phone's total, so that their samples need not be read."""
    if sample_type.daily != "sum":
        # A mean needs them for the lowest and highest reading.
        return set()
    settled = {day for day, figure in from_phone.items() if not figure.partial}
    if settled:
        span = midnight(min(settled), zone), midnight(max(settled) + 1, zone)
        for start in typed.utc_days(sample_type, *span):
            settled.difference_update(phone.possible_days(start))
    return settled


def longest_run(sample_type: SampleType) -> int:
    """How many days of this type to read at once."""
    is_dense = max(sample_type.shown_rows, sample_type.synced_rows) > DENSE_ROWS
    return DENSE_RUN_DAYS if is_dense else RUN_DAYS


def runs(days: set[int], longest: int) -> Iterator[tuple[int, int]]:
    """The first and last day of each run of consecutive days, at most `longest` days long."""
    ordered, position = sorted(days), 0
    while position < len(ordered):
        first = last = ordered[position]
        while last + 1 in days and last + 1 - first < longest:
            last += 1
        yield first, last
        position += last - first + 1
