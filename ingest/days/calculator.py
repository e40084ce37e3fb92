"""Applies a type's rule to its samples, for days or for hours."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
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
from ingest.merge.rows import Row as MergeRow
from ingest.merge.rows import grouped
from ingest.merge.rules import Reading
from ingest.models import DailyValue, Kind, SampleType

_SAMPLES = f"""SELECT start_us, end_us, value FROM ingest_sample
    WHERE {stored.IN_RANGE} AND kind = %s AND value IS NOT NULL AND {stored.IS_PLAIN} {{}}
    ORDER BY start_us"""
_ONLY_HERE = [number for number, feed in feeds.numbered().items() if feed.is_only_here]
_IS_TYPED = f"AND feed IN ({', '.join(map(str, _ONLY_HERE))})"
# A category's buckets add up if they agree in these.
_series = attrgetter("feed", "form", "length")


class Value(NamedTuple):
    value: float
    # The lowest and highest single reading, for a type that is averaged.
    low: float | None = None
    high: float | None = None
    origin: str = DailyValue.Origin.SAMPLES.value


class Calculator:
    """For one person, within one transaction or request."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.totals = Totals(person)

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
        """The value between each two neighbouring instants, keyed by the index of the first."""
        match sample_type.daily:
            case "sum":
                return self._sums(sample_type, edges)
            case "minutes":
                return self._with_amounts(_minutes(sample_type, edges), sample_type, edges)
            case "sleep":
                return self._sleep(sample_type, edges)
            case "events" | "hours":
                return self._with_amounts(_occurrences(sample_type, edges), sample_type, edges)
        return self._averages(sample_type, edges)

    def _sums(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
        values = {}
        for index, total in self.totals.between(sample_type, edges).items():
            origin = DailyValue.Origin.PHONE if total.is_the_phones else DailyValue.Origin.SAMPLES
            values[index] = Value(rules.sum_of(total.recorded + total.typed), origin=origin.value)
        return values

    def _sleep(self, sample_type: SampleType, midnights: Sequence[int]) -> dict[int, Value]:
        """Minutes asleep in each day's longest sleep."""
        sleeps = nights.ending_between(self.person, sample_type, midnights[0], midnights[-1])
        values = {}
        # The longest comes last, and so stays.
        for night in sorted(sleeps, key=attrgetter("asleep")):
            if night.asleep:
                minutes = night.asleep / MINUTE
                values[bisect_right(midnights, night.end) - 1] = Value(minutes, minutes, minutes)
        return values

    def _averages(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
        average = rules.DISCRETE[sample_type.daily]
        samples = _by_start(sample_type, Kind.QUANTITY, edges)
        sent = self._sent(sample_type, edges)
        typed = {}
        if sent:
            typed = _by_start(sample_type, Kind.QUANTITY, edges, only_typed=True)

        values = {}
        for index in samples.keys() | sent.keys():
            readings = samples.get(index, [])
            extremes = [value for _, _, value in readings]
            if rows := sent.get(index):
                for row in rows:
                    extremes += row.extremes
                # What was typed into the console is in no app's buckets, so none counts in its place.
                by_hand = typed.get(index, [])
                readings = _with_sent(_without(readings, by_hand), rows, sample_type.daily) + by_hand
            values[index] = Value(average(readings), min(extremes), max(extremes))
        return values

    def _with_amounts(
        self, values: dict[int, Value], sample_type: SampleType, edges: Sequence[int]
    ) -> dict[int, Value]:
        """Raise a category's values to what its buckets add up to. They may stand for the same samples."""
        for index, rows in self._sent(sample_type, edges).items():
            if sample_type.daily == "events":
                # An event that goes on into the next minute has a bucket in both.
                minute_ends = {row.end for row in rows if row.length == MINUTE}
                rows = [row for row in rows if row.start not in minute_ends]
            versions = []
            for series in grouped(sorted(rows, key=finest_first), _series).values():
                versions.append(
                    [overlaps.whole(*row.span, row.figures.get(forms.AMOUNT, 0)) for row in series]
                )
            amount = rules.sum_of(overlaps.largest(versions))
            values[index] = Value(max(amount, values.get(index, Value(0)).value))
        return values

    def _sent(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, list[MergeRow]]:
        """The buckets and points that count in each interval."""
        rows = stored.counted_around(sample_type, edges[0], edges[-1], self.person.zone)
        return stored.by_interval(rows, edges)


def _without(readings: list[Reading], removed: list[Reading]) -> list[Reading]:
    if not removed:
        return readings
    return list((Counter(readings) - Counter(removed)).elements())


def _with_sent(samples: list[Reading], sent: list[MergeRow], rule: str) -> list[Reading]:
    """The readings to average, once an app's points and buckets are weighed against the samples."""
    points = [(row.start, row.end, row.value or 0) for row in sent if not row.is_bucket]
    buckets = [row for row in sent if row.is_bucket]
    return overlaps.widest(samples + points, buckets, rule)


def _samples(
    sample_type: SampleType, kind: Kind, start: int, end: int, only_typed: bool = False
) -> list[Row]:
    """The start, end and value of the samples that count and start in this time, oldest first."""
    sql = _SAMPLES.format(_IS_TYPED if only_typed else "")
    return execute(sql, [sample_type.pk, start, end, kind.value])


def _by_start(
    sample_type: SampleType, kind: Kind, edges: Sequence[int], only_typed: bool = False
) -> dict[int, list[Row]]:
    """The samples that start in each interval that has any."""
    rows = _samples(sample_type, kind, edges[0], edges[-1], only_typed)
    cuts = [bisect_left(rows, (edge,)) for edge in edges]
    by_interval = {}
    for index, (first, last) in enumerate(pairwise(cuts)):
        if first < last:
            by_interval[index] = rows[first:last]
    return by_interval


def _occurrences(sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
    """How many samples, or hours with one, each interval has. "Idle" or "Not Present" counts for nothing."""
    absent = catalog.absent_values(sample_type.identifier)
    values = {}
    for index, rows in _by_start(sample_type, Kind.CATEGORY, edges).items():
        starts = [start for start, _, value in rows if value not in absent]
        if sample_type.daily == "hours":
            # An hour counts once, however many watches recorded it.
            values[index] = Value(len({start // HOUR for start in starts}))
        else:
            values[index] = Value(len(starts))
    return values


def _minutes(sample_type: SampleType, edges: Sequence[int]) -> dict[int, Value]:
    """The time that any sample covers, so that a session which two apps recorded counts once."""
    rows = _samples(sample_type, Kind.CATEGORY, edges[0] - sample_type.longest_us, edges[-1])
    cover = Cover(row[:2] for row in rows if sums.is_spread(row))
    values = {}
    for index, (start, end) in enumerate(pairwise(edges)):
        if length := cover.within(start, end):
            values[index] = Value(length / MINUTE)
    return values
