"""Applies a type's rule to its samples, for days or for hours."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from accounts.models import Person
from database.bulk import Row
from database.bulk import execute as select
from ingest import catalog, sent
from ingest.days import buckets, nights, rules, sums
from ingest.days.totals import Totals
from ingest.instants import HOUR, MINUTE
from ingest.models import Kind, SampleType

_SAMPLES = f"""SELECT start_us, end_us, value FROM ingest_sample
    WHERE type_id = %s AND start_us >= %s AND start_us < %s AND kind = %s AND value IS NOT NULL
        AND NOT {buckets.IS_BUCKET}
    ORDER BY start_us"""


class Value(NamedTuple):
    value: float
    # The lowest and highest single reading, for a type that is averaged.
    low: float | None = None
    high: float | None = None


class Calculator:
    def __init__(self, person: Person) -> None:
        self.person, self.totals = person, Totals(person.pk)

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
        """The value between each two neighbouring instants, keyed by the index of the first."""
        match sample_type.daily:
            case "sum":
                return {
                    index: Value(total) for index, total in self.totals.between(sample_type, edges).items()
                }
            case "minutes":
                return _with_amounts(_minutes(sample_type, edges), sample_type, edges)
            case "sleep":
                return self._sleep(sample_type, edges)
            case "events" | "hours":
                return _with_amounts(_occurrences(sample_type, edges), sample_type, edges)
        return _averages(sample_type, edges)

    def _sleep(self, sample_type: SampleType, midnights: Sequence[int]) -> dict[int, Value]:
        """Minutes asleep in each day's longest sleep."""
        span = midnights[0], midnights[-1]
        found = nights.ending_between(
            self.person.pk, sample_type.pk, *span, self.person.zone, sample_type.has_buckets
        )
        return {
            bisect_right(midnights, night.end) - 1: Value(*[night.asleep / MINUTE] * 3)
            for night in sorted(found, key=lambda night: night.asleep)
            if night.asleep
        }


def _averages(sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
    rule, found = rules.DISCRETE[sample_type.daily], {}
    samples = dict(_by_start(sample_type, Kind.QUANTITY, edges))
    by_interval = buckets.by_interval(sample_type, edges)
    for index in samples.keys() | by_interval.keys():
        readings = samples.get(index, [])
        values = [value for _, _, value in readings]
        if own := by_interval.get(index):
            readings = readings + buckets.beside(own, [start for start, _, _ in readings])
            values += [extreme for bucket in own for extreme in bucket.extremes]
        found[index] = Value(rule(readings), min(values), max(values))
    return found


def _with_amounts(found: dict[int, Value], sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
    """A category's buckets may stand for its samples, so the larger of the two counts."""
    for index, own in buckets.by_interval(sample_type, edges).items():
        amount = buckets.amount(own, counts_events=sample_type.daily == "events")
        found[index] = Value(max(amount, found.get(index, Value(0)).value))
    return found


def _samples(sample_type: SampleType, kind: Kind, start: int, end: int) -> list[Row]:
    return select(_SAMPLES, [sample_type.pk, start, end, kind.value, sent.BUCKET_MARK])


def _by_start(sample_type: SampleType, kind: Kind, edges: Sequence[int]) -> Iterator[tuple[int, list[Row]]]:
    rows = _samples(sample_type, kind, edges[0], edges[-1])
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
    cover = sums.Cover((start, end) for start, end, _ in rows if 0 < end - start <= sums.LONGEST_SPREAD)
    lengths = (cover.before(end) - cover.before(start) for start, end in pairwise(edges))
    return {index: Value(length / MINUTE) for index, length in enumerate(lengths) if length}
