"""Pairs rows that are the same measurement, though they share no UUID.

An export has whole seconds, rounded values and sources that may have been renamed. So copies start and end
within a second, and have values within 0.1% and the same details. The source only breaks ties.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf
from typing import Any

from ingest.feeds import Form
from ingest.instants import SECOND
from ingest.merge.rows import TOLERANCE, Facts, Row, is_close
from ingest.models import Kind

# Limits the work when thousands of samples have the same second and value.
MAX_COMPARED = 100
# How far a pair is from a sure match: seconds apart, whether the sources differ, whether the details do.
Doubt = tuple[int, bool, bool]
_SURE = (0, False, False)


class Originals:
    """Rows that others may be copies of. With `any_value`, times alone decide."""

    def __init__(self, facts: Facts, rows: Iterable[Row] = (), any_value: bool = False) -> None:
        self.facts, self.any_value = facts, any_value
        # Each second's rows are sorted by value.
        self.by_second: dict[int, list[Row]] = defaultdict(list)
        self.add(rows)

    def add(self, rows: Iterable[Row]) -> None:
        crowded = set()
        for row in rows:
            (others := self.by_second[row.start // SECOND]).append(row)
            if len(others) > 1:
                crowded.add(row.start // SECOND)
        for second in crowded:
            self.by_second[second].sort(key=_value)

    def pair(
        self, rows: Sequence[Row], allowed: Callable[[Row, Row], bool] = lambda *_: True
    ) -> dict[int, Row]:
        """By id, the original of each row that has one. They pair one to one, and sure matches go first."""
        pairs: dict[int, Row] = {}
        # Copies of the lists that a row has been taken from.
        left: dict[int, list[Row]] = {}
        for only_sure in (True, False) if self.by_second else ():
            for row in rows:
                if row.id in pairs or not (found := self._best(row, left, allowed, only_sure)):
                    continue
                second, index = found
                if second not in left:
                    left[second] = self.by_second[second].copy()
                pairs[row.id] = left[second].pop(index)
        return pairs

    def _best(
        self, row: Row, left: dict[int, list[Row]], allowed: Callable[[Row, Row], bool], only_sure: bool
    ) -> tuple[int, int] | None:
        """The second and the index of the row's best original."""
        best = None
        for second, index, original in self._near(row, left, (0,) if only_sure else (0, -1, 1)):
            doubt = self._doubt(row, original)
            if doubt is None or (only_sure and doubt != _SURE) or not allowed(row, original):
                continue
            rank = doubt, abs((row.value or 0) - (original.value or 0))
            if rank == (_SURE, 0):
                return second, index
            if best is None or rank < best[0]:
                best = rank, (second, index)
        return best and best[1]

    def _near(
        self, row: Row, left: dict[int, list[Row]], steps: Iterable[int]
    ) -> Iterator[tuple[int, int, Row]]:
        low = high = -inf
        if row.value is not None and not self.any_value:
            # A category's value is a code, so it must match exactly.
            slack = abs(row.value) * TOLERANCE if row.kind == Kind.QUANTITY else 0
            low, high = row.value - slack, row.value + slack
        for step in steps:
            second = row.start // SECOND + step
            if others := left[second] if second in left else self.by_second.get(second):
                first = bisect_left(others, low, key=_value)
                for index, other in enumerate(others[first : first + MAX_COMPARED], first):
                    if _value(other) > high:
                        break
                    yield second, index, other

    def _doubt(self, row: Row, original: Row) -> Doubt | None:
        """None if they are no copies."""
        apart = abs(row.start // SECOND - original.start // SECOND)
        if abs(row.end - original.end) <= SECOND:
            apart += abs(row.end // SECOND - original.end // SECOND)
        # An ECG's file gives no end either, and the one calculated from its points is not exact.
        elif row.kind != Kind.ECG and Form.POINT not in (row.form, original.form):
            return None
        names, details = self.facts.source_names, self.facts.details
        mine, theirs = details.get(row.id, ()), details.get(original.id, ())
        if abs(row.start - original.start) > SECOND or (mine and not all(map(_agree, mine, theirs))):
            return None
        return apart, names.get(row.source_id) != names.get(original.source_id), mine != theirs


def _agree(one: Any, other: Any) -> bool:
    if one is None or other is None:
        return True
    return is_close(one, other) if type(one) is type(other) is float else one == other


def _value(row: Row) -> float:
    return -inf if row.value is None else row.value
