"""Finds periods and cycles in a log of the days with bleeding. Days are ordinals."""

from collections.abc import Container, Mapping
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

# So many days in a row may be missing from the log within one period.
MISSED_DAYS = 2
# Bleeding that starts sooner after a period's first day starts no new cycle.
SHORTEST_CYCLE = 11
# Light bleeding on so few days is spotting, unless no period starts within `SPOTTING_REACH` days of it.
SPOTTING_DAYS = 2
SPOTTING_REACH = 20
# A cycle of this many days, and this many times the usual length, may hold a period that was not logged.
LONG_DAYS = 45
LONG_RATIO = 1.7


class Bleeding(NamedTuple):
    first: int
    last: int


def periods_and_other_bleeding(
    is_light_by_day: Mapping[int, bool], marked_starts: Container[int] = ()
) -> tuple[list[Bleeding], list[Bleeding]]:
    """Divides the days with bleeding into periods and the rest, both oldest first.

    Light days that lead up to one of `marked_starts` are not part of its period.
    """
    periods: list[Bleeding] = []
    slight, other = [], []
    for run in _runs(sorted(is_light_by_day)):
        start = next((index for index, day in enumerate(run) if day in marked_starts), 0)
        if start and all(is_light_by_day[day] for day in run[:start]):
            other.append(Bleeding(run[0], run[start - 1]))
            run = run[start:]
        bleeding = Bleeding(run[0], run[-1])
        if len(run) <= SPOTTING_DAYS and all(is_light_by_day[day] for day in run):
            slight.append(bleeding)
        elif periods and bleeding.first - periods[-1].first < SHORTEST_CYCLE:
            other.append(bleeding)
        else:
            periods.append(bleeding)

    # Some people log only the first day of each period, or always bleed lightly.
    for bleeding in slight:
        if any(abs(bleeding.first - period.first) <= SPOTTING_REACH for period in periods):
            other.append(bleeding)
        else:
            periods.append(bleeding)
    return sorted(periods), sorted(other)


def lengths(periods: list[Bleeding]) -> list[int]:
    """The days from each period's first day to that of the next."""
    return [later.first - earlier.first for earlier, later in pairwise(periods)]


def unusually_long(cycle_lengths: list[int]) -> set[int]:
    """Those of the lengths that are long enough to be two cycles."""
    if not cycle_lengths:
        return set()
    limit = max(LONG_DAYS, LONG_RATIO * median_low(cycle_lengths))
    return {length for length in cycle_lengths if length >= limit}


def _runs(days: list[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for day in days:
        if runs and day - runs[-1][-1] <= MISSED_DAYS + 1:
            runs[-1].append(day)
        else:
            runs.append([day])
    return runs
