"""Recalculates the daily values of the days that a write touched."""

import math
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from accounts.models import Person
from database.bulk import Row, delete_in, select_in, upsert
from ingest.days import nights, phone, stored
from ingest.days.calculator import Calculator, Value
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
    """Returns the type id and day of each value that has changed."""
    calculator, rows, changed = Calculator(person), [], []
    for sample_type, days in touched:
        if not sample_type.daily:
            continue
        values = _values(calculator, sample_type, days)
        found = select_in(_STORED, [sample_type.pk], list(map(date.fromordinal, days)))
        before = {day.toordinal(): tuple(columns) for day, *columns in found}
        different = [day for day in days if values.get(day) != before.get(day)]
        rows += [
            (sample_type.pk, date.fromordinal(d), *values[d], person.pk) for d in different if d in values
        ]
        emptied = [date.fromordinal(day) for day in different if day not in values]
        delete_in(DailyValue, "date", emptied, type_id=sample_type.pk)
        changed += [(sample_type.pk, day) for day in different]
    upsert(DailyValue, ["type_id", "date"], [*_COLUMNS, "person_id"], rows)
    return changed


def days_affected(sample_type: SampleType, starts: Sequence[int], ends: Sequence[int], zone: str) -> set[int]:
    """The days whose values can depend on these samples."""
    instants = list(starts)
    if sample_type.has_buckets:
        for start, end in zip(starts, ends, strict=True):
            # A day's bucket from another zone counts on a neighbouring date.
            instants += [start - DAY, end, end + DAY] if end - start >= SHORTEST_DAY else []
            instants.append((start + end) // 2)
    if sample_type.daily not in rules.DISCRETE:
        # A sleep sample can join two nights into one.
        before, after = (nights.GAP, nights.MARGIN) if sample_type.daily == "sleep" else (0, 0)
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


def _values(calculator: Calculator, sample_type: SampleType, days: set[int]) -> dict[int, Row]:
    """By day, the columns of its DailyValue."""
    zone = calculator.person.zone
    from_phone: dict[int, phone.Figure] = {}
    if sample_type.daily not in rules.CATEGORY:
        for first, last in runs(days, RUN_DAYS):
            from_phone |= phone.daily_values(sample_type, first, last, zone)
    # The phone's own value wins, but the lowest and highest reading still come from the samples.
    settled = {day for day, figure in from_phone.items() if not figure.partial}
    needed = days - settled if sample_type.daily == "sum" else days
    from_samples: dict[int, Value] = {}
    for first, last in (
        runs(needed, longest_run(sample_type)) if sample_type.shown_rows or sample_type.is_mixed else ()
    ):
        values = calculator.between(sample_type, [midnight(day, zone) for day in range(first, last + 2)])
        from_samples |= {
            first + index: found for index, found in values.items() if math.isfinite(found.value)
        }
    rows: dict[int, Row] = dict(from_samples)
    for day, (value, partial) in from_phone.items():
        own, low, high, _ = from_samples.get(day, Value(value))
        if not partial or own == value or (sample_type.daily == "sum" and own < value):
            rows[day] = value, low, high, DailyValue.Origin.PHONE.value
    return rows


def longest_run(sample_type: SampleType) -> int:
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
