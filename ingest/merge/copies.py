"""Pairs rows that are the same measurement, though they share no UUID.

A feed may cut off times, round values and rename sources. So copies start and end within the precision of the
coarser of their feeds, and have values within 0.1% and the same details. The source only breaks ties.
Where a feed has values as people write them, one may also be the other rounded. See `roundings`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from math import ceil, inf
from typing import Any, NamedTuple

from ingest.feeds import Form
from ingest.instants import SECOND
from ingest.merge.rows import TOLERANCE, Facts, Row, is_close
from ingest.models import Kind

# Limits the work when thousands of samples have the same second and value.
MAX_COMPARED = 100

# Says whether a row may be paired with an original, which is its second argument.
Condition = Callable[[Row, Row], bool]
# Rows by the second in which they start. Each second's rows are sorted by value.
BySecond = dict[int, list[Row]]


class Doubt(NamedTuple):
    """How far a pair is from a sure match. Of several originals, the one with the least doubt is taken."""

    seconds_apart: int
    sources_differ: bool
    details_differ: bool


class Match(Enum):
    """What a round of pairing accepts. Each round has only the rows that those before it left."""

    SURE = auto()
    CLOSE = auto()
    ROUNDED = auto()


_SURE = Doubt(seconds_apart=0, sources_differ=False, details_differ=False)


def _always(row: Row, original: Row) -> bool:
    return True


class Originals:
    """Rows that others may be copies of. With `any_value`, their values are not compared."""

    def __init__(self, facts: Facts, rows: Iterable[Row] = (), any_value: bool = False) -> None:
        self.facts = facts
        self.any_value = any_value
        self.by_second: BySecond = defaultdict(list)
        # The precision of the coarsest feed among them.
        self.precision = 0
        self.has_rounded_values = False
        self.add(rows)

    def add(self, rows: Iterable[Row]) -> None:
        unsorted_seconds = set()
        for row in rows:
            self.precision = max(self.precision, row.feed.precision)
            self.has_rounded_values |= row.feed.rounds_values
            second = row.start // SECOND
            self.by_second[second].append(row)
            if len(self.by_second[second]) > 1:
                unsorted_seconds.add(second)
        for second in unsorted_seconds:
            self.by_second[second].sort(key=_value)

    def pair(self, rows: Sequence[Row], allowed: Condition = _always) -> dict[int, Row]:
        """By id, the original of each row that has one. They pair one to one, and sure matches go first."""
        pairs: dict[int, Row] = {}
        if not self.by_second:
            return pairs
        # What is left of the seconds that an original was taken from. The next call has them all again.
        remaining: BySecond = {}
        for match in self._rounds(rows):
            for row in rows:
                if row.id in pairs:
                    continue
                place = self._best_place(row, remaining, allowed, match)
                if place is None:
                    continue
                second, index = place
                if second not in remaining:
                    remaining[second] = self.by_second[second].copy()
                pairs[row.id] = remaining[second].pop(index)
        return pairs

    def _rounds(self, rows: Sequence[Row]) -> list[Match]:
        rounds = [Match.SURE, Match.CLOSE]
        if self.any_value or not self.facts.roundings:
            return rounds
        if self.has_rounded_values or any(row.feed.rounds_values for row in rows):
            rounds.append(Match.ROUNDED)
        return rounds

    def _best_place(
        self, row: Row, remaining: BySecond, allowed: Condition, match: Match
    ) -> tuple[int, int] | None:
        """The second of the row's best original, and its index in that second."""
        best_place, least_distance = None, None
        for second, index, original in self._candidates(row, remaining, match):
            doubt = self._doubt(row, original)
            if doubt is None or not allowed(row, original):
                continue
            if match is Match.SURE and doubt != _SURE:
                continue
            if match is Match.ROUNDED and not self._is_either_rounded(row, original):
                continue
            difference = abs((row.value or 0) - (original.value or 0))
            if doubt == _SURE and difference == 0:
                return second, index
            if least_distance is None or (doubt, difference) < least_distance:
                best_place, least_distance = (second, index), (doubt, difference)
        return best_place

    def _candidates(self, row: Row, remaining: BySecond, match: Match) -> Iterator[tuple[int, int, Row]]:
        """The originals near the row in time and value, each after its second and its index."""
        lowest, highest = self._value_range(row, match)
        for second in self._seconds_near(row, match):
            originals = remaining.get(second, self.by_second.get(second))
            if not originals:
                continue
            first = bisect_left(originals, lowest, key=_value)
            for index, original in enumerate(originals[first : first + MAX_COMPARED], first):
                if _value(original) > highest:
                    break
                yield second, index, original

    def _seconds_near(self, row: Row, match: Match) -> Sequence[int]:
        """The seconds in which the row's original may start, nearest first."""
        second = row.start // SECOND
        seconds = [second]
        if match is not Match.SURE:
            precision = max(row.feed.precision, self.precision)
            for distance in range(1, ceil(precision / SECOND) + 1):
                seconds += [second - distance, second + distance]
        return seconds

    def _value_range(self, row: Row, match: Match) -> tuple[float, float]:
        """The lowest and highest `_value` that the row's original may have."""
        if row.value is None or self.any_value:
            return -inf, -inf
        if row.kind != Kind.QUANTITY:
            # A category's value is a code, so it must match exactly.
            return row.value, row.value
        slack = abs(row.value) * TOLERANCE
        if match is Match.ROUNDED:
            slack = max(rounding.reach(row.value) for rounding in self.facts.roundings)
        return row.value - slack, row.value + slack

    def _is_either_rounded(self, row: Row, original: Row) -> bool:
        """Whether one's value is the other's, rounded. It may be the phone's app that rounded."""
        if row.value is None or original.value is None:
            return False
        if not row.feed.rounds_values and not original.feed.rounds_values:
            return False
        return any(
            rounding.gives(row.value, original.value) or rounding.gives(original.value, row.value)
            for rounding in self.facts.roundings
        )

    def _doubt(self, row: Row, original: Row) -> Doubt | None:
        """How well two rows match in times, source and details. None if they are no copies."""
        precision = max(row.feed.precision, original.feed.precision)
        if abs(row.start - original.start) > precision:
            return None
        seconds_apart = abs(row.start // SECOND - original.start // SECOND)
        if abs(row.end - original.end) <= precision:
            seconds_apart += abs(row.end // SECOND - original.end // SECOND)
        elif _have_true_ends(row, original):
            return None

        details = self.facts.details.get(row.id, ())
        original_details = self.facts.details.get(original.id, ())
        if details and not all(map(_agree, details, original_details)):
            return None
        names = self.facts.source_names
        sources_differ = names.get(row.source_id) != names.get(original.source_id)
        return Doubt(seconds_apart, sources_differ, details != original_details)


def _have_true_ends(row: Row, original: Row) -> bool:
    """A point has no end. Nor has an ECG's file, and the one calculated from its voltages is not exact."""
    return row.kind != Kind.ECG and Form.POINT not in (row.form, original.form)


def _agree(detail: Any, other: Any) -> bool:
    if detail is None or other is None:
        return True
    if isinstance(detail, float) and isinstance(other, float):
        return is_close(detail, other)
    return bool(detail == other)


def _value(row: Row) -> float:
    """The value to sort by. Rows without one come first."""
    if row.value is None:
        return -inf
    return row.value
