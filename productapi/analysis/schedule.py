"""What the days of a medicine's scheduled doses say of its schedule. Days are date ordinals."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

LEAST_DAYS = 3


def is_regular(days: Sequence[int]) -> bool:
    return len(days) >= LEAST_DAYS


def days_without_entry(days: Sequence[int], last: int) -> list[int]:
    """The days up to `last` on which one was due, by the usual gap and weekdays. `days` are sorted."""
    if not is_regular(days):
        return []
    gap = median_low(later - earlier for earlier, later in pairwise(days))
    weekdays = {day % 7 for day in days} if days[-1] - days[0] >= 14 else set(range(7))
    entered, previous, found = set(days), days[0], []
    for day in range(days[0], last + 1):
        if day in entered:
            previous = day
        elif day - previous >= gap and day % 7 in weekdays:
            found.append(previous := day)
    return found
