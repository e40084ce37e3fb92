"""Recalculates the daily values of the days that a write touched."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import pairwise

from accounts.models import Person
from database.bulk import delete_in, select, upsert
from ingest.days import phone, rules
from ingest.days.totals import Totals
from ingest.instants import DAY, local_day, midnight
from ingest.models import Aggregate, DailyValue, DayCount, Kind, SampleType

# How many days one query reads. Fewer for a type with many rows, to limit memory.
DENSE_ROWS, DENSE_RUN_DAYS, RUN_DAYS = 100_000, 14, 400
_READINGS = f"""SELECT start_us, end_us, value FROM ingest_sample
    WHERE type_id = %s AND start_us >= %s AND start_us < %s AND kind = {Kind.QUANTITY} AND value IS NOT NULL
    ORDER BY start_us"""


def refresh(person: Person, touched: Iterable[tuple[SampleType, set[int]]]) -> None:
    calculator, rows = _Calculator(person), []
    for sample_type, days in touched:
        if not sample_type.daily:
            continue
        values = calculator.values(sample_type, days)
        rows += [(sample_type.pk, date.fromordinal(day), *found, person.pk) for day, found in values.items()]
        emptied = [date.fromordinal(day) for day in days - values.keys()]
        delete_in(DailyValue, "date", emptied, type_id=sample_type.pk)
    upsert(DailyValue, ["type_id", "date"], ["value", "origin", "person_id"], rows)


def days_with_rows(sample_type: SampleType, zone: str) -> set[int]:
    """Every day that has a value, or might."""
    days = {
        day.toordinal() for day in DailyValue.objects.filter(type=sample_type).values_list("date", flat=True)
    }
    for start in DayCount.objects.filter(type=sample_type).values_list("start_us", flat=True):
        days.update(range(local_day(start, zone), local_day(start + DAY + sample_type.longest_us, zone) + 1))
    daily = Aggregate.objects.filter(type=sample_type, interval_value=1, interval_unit="day")
    for start in daily.values_list("start_us", flat=True):
        days.update(phone.possible_days(start))
    return days


class _Calculator:
    def __init__(self, person: Person) -> None:
        self.zone, self.totals = person.zone, Totals(person.pk)

    def values(self, sample_type: SampleType, days: set[int]) -> dict[int, tuple[float, str]]:
        found: dict[int, tuple[float, str]] = {}
        for first, last in _runs(days, RUN_DAYS):  # The phone's own value wins.
            found |= {
                day: (v, "phone")
                for day, v in phone.daily_values(sample_type, first, last, self.zone).items()
            }
        longest = DENSE_RUN_DAYS if sample_type.raw_rows > DENSE_ROWS else RUN_DAYS
        for first, last in _runs(days - found.keys(), longest) if sample_type.raw_rows else ():
            midnights = [midnight(day, self.zone) for day in range(first, last + 2)]
            values = (
                self.totals.between(sample_type, midnights)
                if sample_type.daily == "sum"
                else _discrete(sample_type, midnights)
            )
            found |= {first + index: (v, "samples") for index, v in values.items() if math.isfinite(v)}
        return found


def _discrete(sample_type: SampleType, midnights: list[int]) -> dict[int, float]:
    readings = select(_READINGS, [sample_type.pk, midnights[0], midnights[-1]])
    cuts = [bisect_left(readings, (instant,)) for instant in midnights]
    rule = rules.DISCRETE[sample_type.daily]
    return {index: rule(readings[a:b]) for index, (a, b) in enumerate(pairwise(cuts)) if a < b}


def _runs(days: set[int], longest: int) -> Iterator[tuple[int, int]]:
    """The first and last day of each run of consecutive days, at most `longest` days long."""
    ordered, position = sorted(days), 0
    while position < len(ordered):
        first = last = ordered[position]
        while last + 1 in days and last + 1 - first < longest:
            last += 1
        yield first, last
        position += last - first + 1
