"""What the days of a medicine's scheduled doses say of its schedule. Days are date ordinals, in order.

The phone sends no schedule, only an entry for each dose that was due.
"""

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median_low
from typing import NamedTuple

LEAST_DAYS = 3
EVERY_WEEKDAY = frozenset(range(7))
# Stands for any gap of 28 to 31 days.
MONTH = 31
# How long a rhythm must last to be a schedule. A shorter one may be a few missing entries.
_STEADY_GAP_DAYS, _STEADY_WEEKDAYS_DAYS = 7, 21


class Schedule(NamedTuple):
    """A dose is due on these weekdays (0 is Monday), once `gap` days have passed since the last."""

    gap: int
    weekdays: frozenset[int] = EVERY_WEEKDAY


class Stretch(NamedTuple):
    """A schedule that holds after a day, until the next stretch."""

    after: int
    schedule: Schedule
    # False if the entries were too few or too uneven to be sure of it.
    is_steady: bool


def is_regular(days: Sequence[int]) -> bool:
    return len(days) >= LEAST_DAYS


def stretches(days: Sequence[int]) -> list[Stretch]:
    """Returns the schedules that these days followed, oldest first."""
    if not is_regular(days):
        return []
    result: list[Stretch] = []
    index = uneven_from = 0
    while index < len(days) - 1:
        schedule, end = _steady_run(days, index)
        if schedule is None:
            index += 1
            continue
        _add_uneven(result, days[uneven_from : index + 1])
        after = days[index]
        # The first weekly dose may come three days after the last daily one. Nothing was due between them.
        if index > uneven_from and after - days[index - 1] <= schedule.gap:
            after = days[index - 1]
        if not result or (result[-1].schedule, result[-1].is_steady) != (schedule, True):
            result.append(Stretch(after, schedule, is_steady=True))
        index = uneven_from = end
    _add_uneven(result, days[uneven_from:])
    return result


def days_without_entry(days: Sequence[int], last: int) -> list[int]:
    """Returns the days up to `last` on which a dose was due, and which are not among `days`."""
    waiting = stretches(days)
    if not waiting:
        return []
    schedule = waiting[0].schedule
    entered = set(days)
    previous = days[0]
    missing = []
    for day in range(days[0], last + 1):
        while waiting and waiting[0].after < day:
            schedule = waiting.pop(0).schedule
        if day in entered:
            previous = day
        elif day - previous >= schedule.gap and _weekday(day) in schedule.weekdays:
            missing.append(day)
            previous = day
    return missing


def last_before_fewer(counts: Sequence[int]) -> int | None:
    """Given each day's number of doses, returns the index of the last day before it fell and stayed lower.

    The higher number must have held for three days, and the lower for two.
    """
    if len(counts) < 2 or counts[-1] == 0:
        return None
    runs = [(count, len(list(run))) for count, run in groupby(counts)]
    lasting = [count for count, length in runs if length >= 2]
    for count, length in reversed(runs):
        if length < LEAST_DAYS or count == lasting[-1]:
            continue
        if count < lasting[-1]:
            return None
        index = max(place for place, doses in enumerate(counts) if doses >= count)
        if len(counts) - 1 - index >= 2:
            return index
        return None
    return None


def _steady_run(days: Sequence[int], start: int) -> tuple[Schedule | None, int]:
    """Returns the schedule that the days keep exactly from this index on, if any, and its last index."""
    gap = _gap(days[start], days[start + 1])
    end = start + 1
    while end + 1 < len(days) and _gap(days[end], days[end + 1]) == gap:
        end += 1
    if end - start + 1 >= LEAST_DAYS and days[end] - days[start] >= _STEADY_GAP_DAYS:
        return Schedule(gap), end

    first_week = [day for day in days[start : start + 7] if day < days[start] + 7]
    per_week = len(first_week)
    end = start + per_week - 1
    while end + 1 < len(days) and days[end + 1] == days[end + 1 - per_week] + 7:
        end += 1
    if days[end] - days[start] >= _STEADY_WEEKDAYS_DAYS:
        return Schedule(1, frozenset(map(_weekday, first_week))), end
    return None, start


def _add_uneven(result: list[Stretch], days: Sequence[int]) -> None:
    """Adds the usual schedule of days that keep none exactly.

    Missing entries look like rarer doses, so only more frequent ones replace an earlier schedule.
    """
    if not is_regular(days):
        return
    gap = median_low(_gap(earlier, later) for earlier, later in pairwise(days))
    weekdays = EVERY_WEEKDAY
    if days[-1] - days[0] >= 14 and gap < 7:
        weekdays = frozenset(map(_weekday, days))
    if not result or gap < result[-1].schedule.gap:
        result.append(Stretch(days[0], Schedule(gap, weekdays), is_steady=False))


def _gap(earlier: int, later: int) -> int:
    if 28 <= later - earlier <= MONTH:
        return MONTH
    return later - earlier


def _weekday(day: int) -> int:
    """Day 1 was a Monday."""
    return (day - 1) % 7
