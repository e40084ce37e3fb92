"""Applies a type's rule to its samples, for days or for hours."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from accounts.models import Person
from database.bulk import Row, execute
from ingest import catalog, feeds
from ingest.days import nights, stored
from ingest.days.totals import Totals
from ingest.feeds import forms
from ingest.instants import HOUR, MINUTE
from ingest.merge import overlaps, rules, sums
from ingest.merge.buckets import finest_first
from ingest.merge.intervals import Cover
from ingest.merge.rows import grouped
from ingest.models import DailyValue, Kind, SampleType

_SAMPLES = f"""SELECT start_us, end_us, value FROM ingest_sample
    WHERE {stored.IN_RANGE} AND kind = %s AND value IS NOT NULL AND {stored.IS_PLAIN} {{}}
    ORDER BY start_us"""
_ONLY_HERE = [number for number, feed in feeds.numbered().items() if feed.is_only_here]
_IS_TYPED = f"AND feed IN ({', '.join(map(str, _ONLY_HERE))})"


class Value(NamedTuple):
    value: float
    # The lowest and highest single reading, for a type that is averaged.
    low: float | None = None
    high: float | None = None
    origin: str = DailyValue.Origin.SAMPLES.value


class Calculator:
    def __init__(self, person: Person) -> None:
        self.person, self.totals = person, Totals(person)

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
        """The value between each two neighbouring instants, keyed by the index of the first."""
        match sample_type.daily:
            case "sum":
                return {
                    index: Value(total, origin=DailyValue.Origin.PHONE.value)
                    if is_the_phones
                    else Value(total)
                    for index, (total, is_the_phones) in self.totals.between(sample_type, edges).items()
                }
            case "minutes":
                return self._with_amounts(_minutes(sample_type, edges), sample_type, edges)
            case "sleep":
                return self._sleep(sample_type, edges)
            case "events" | "hours":
                return self._with_amounts(_occurrences(sample_type, edges), sample_type, edges)
        return self._averages(sample_type, edges)

    def _sleep(self, sample_type: SampleType, midnights: Sequence[int]) -> dict[int, Value]:
        """Minutes asleep in each day's longest sleep."""
        span = midnights[0], midnights[-1]
        found = nights.ending_between(self.person, sample_type, *span)
        return {
            bisect_right(midnights, night.end) - 1: Value(minutes := night.asleep / MINUTE, minutes, minutes)
            for night in sorted(found, key=lambda night: night.asleep)
            if night.asleep
        }

    def _averages(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
        rule, found = rules.DISCRETE[sample_type.daily], {}
        samples = dict(_by_start(sample_type, Kind.QUANTITY, edges))
        sent = stored.by_interval(
            stored.counted_around(sample_type, edges[0], edges[-1], self.person.zone), edges
        )
        # What was typed into the console is in no app's buckets, so none counts in its place.
        typed = dict(_by_start(sample_type, Kind.QUANTITY, edges, only_typed=True)) if sent else {}
        for index in samples.keys() | sent.keys():
            readings = samples.get(index, [])
            values = [value for _, _, value in readings]
            if rows := sent.get(index):
                values += [extreme for row in rows for extreme in row.extremes]
                singles = list((Counter(readings) - Counter(typed.get(index, ()))).elements())
                singles += [(row.start, row.end, row.value or 0) for row in rows if not row.is_bucket]
                buckets = [row for row in rows if row.is_bucket]
                readings = overlaps.widest(singles, buckets, sample_type.daily) + typed.get(index, [])
            found[index] = Value(rule(readings), min(values), max(values))
        return found

    def _with_amounts(
        self, found: dict[int, Value], sample_type: SampleType, edges: Sequence[int]
    ) -> dict[int, Value]:
        """A category's buckets may stand for its samples, so the larger of the two counts."""
        sent = stored.counted_around(sample_type, edges[0], edges[-1], self.person.zone)
        for index, rows in stored.by_interval(sent, edges).items():
            if sample_type.daily == "events":
                # An event that goes on into the next minute has a bucket in both.
                minute_ends = {row.end for row in rows if row.length == MINUTE}
                rows = [row for row in rows if row.start not in minute_ends]
            lanes = [
                [overlaps.whole(*row.span, row.figures.get(forms.AMOUNT, 0)) for row in own]
                for own in grouped(
                    sorted(rows, key=finest_first), lambda row: (row.feed, row.form, row.length)
                ).values()
            ]
            amount = rules.total(value for _, _, value in overlaps.largest(lanes))
            found[index] = Value(max(amount, found.get(index, Value(0)).value))
        return found


def _samples(
    sample_type: SampleType, kind: Kind, start: int, end: int, only_typed: bool = False
) -> list[Row]:
    sql = _SAMPLES.format(_IS_TYPED if only_typed else "")
    return execute(sql, [sample_type.pk, start, end, kind.value])


def _by_start(
    sample_type: SampleType, kind: Kind, edges: Sequence[int], only_typed: bool = False
) -> Iterator[tuple[int, list[Row]]]:
    rows = _samples(sample_type, kind, edges[0], edges[-1], only_typed)
    cuts = [bisect_left(rows, (edge,)) for edge in edges]
    return ((index, rows[first:last]) for index, (first, last) in enumerate(pairwise(cuts)) if first < last)


def _occurrences(sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
    """Samples such as "Idle" or "Not Present" count for nothing.

    An hour counts once, however many watches recorded it.
    """
    absent, found = catalog.absent_values(sample_type.identifier), {}
    for index, rows in _by_start(sample_type, Kind.CATEGORY, edges):
        starts = [start for start, _, value in rows if value not in absent]
        found[index] = Value(
            len({start // HOUR for start in starts} if sample_type.daily == "hours" else starts)
        )
    return found


def _minutes(sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
    """The time that any sample covers, so that a session which two apps recorded counts once."""
    rows = _samples(sample_type, Kind.CATEGORY, edges[0] - sample_type.longest_us, edges[-1])
    cover = Cover(row[:2] for row in rows if sums.is_spread(row))
    lengths = (cover.within(start, end) for start, end in pairwise(edges))
    return {index: Value(length / MINUTE) for index, length in enumerate(lengths) if length}
