"""Applies a type's rule to its samples, for days or for hours."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from types import MappingProxyType
from typing import NamedTuple

from accounts.models import Person
from database.bulk import Row, execute
from ingest import catalog
from ingest.days import minutes, nights, stored, typed
from ingest.days.phone import Figure
from ingest.days.totals import Totals
from ingest.feeds import forms
from ingest.instants import HOUR, MINUTE
from ingest.merge import moments, overlaps, rules, sums
from ingest.merge.buckets import finest_first
from ingest.merge.intervals import Cover, Interval
from ingest.merge.rows import Row as MergeRow
from ingest.merge.rows import grouped
from ingest.merge.rules import Reading
from ingest.models import DailyValue, Kind, SampleType

_SAMPLES = f"""SELECT start_us, end_us, value FROM ingest_sample
    WHERE {stored.IN_RANGE} AND kind = %s AND value IS NOT NULL AND {stored.IS_PLAIN} {{}}
    ORDER BY start_us"""
_NO_FIGURES: Mapping[int, Figure] = MappingProxyType({})
PHONE, SAMPLES = DailyValue.Origin.PHONE.value, DailyValue.Origin.SAMPLES.value
# A category's buckets add up if they agree in these.
_series = attrgetter("feed", "form", "length")


class Value(NamedTuple):
    value: float
    # The lowest and highest single reading, for a type that is averaged.
    low: float | None = None
    high: float | None = None
    origin: str = SAMPLES
    covered_minutes: float | None = None


class _Averaged(NamedTuple):
    # What phones and apps have recorded, and what was typed into the console.
    recorded: list[Reading]
    typed: list[Reading]
    # The lowest and the highest single reading are among these.
    extremes: list[float]


class Calculator:
    """For one person, within one transaction or request."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.totals = Totals(person)

    def between(
        self, sample_type: SampleType, edges: Sequence[int], figures: Mapping[int, Figure] = _NO_FIGURES
    ) -> dict[int, Value]:
        """The value of each interval between two neighbouring edges that has rows, by the first's index.

        `figures` has the phone's own totals or means for those intervals.
        """
        match sample_type.daily:
            case "sum":
                return self._sums(sample_type, edges, figures)
            case "minutes":
                return self._with_amounts(_minutes(sample_type, edges), sample_type, edges)
            case "sleep":
                return self._sleep(sample_type, edges)
            case "events" | "hours":
                return self._with_amounts(_occurrences(sample_type, edges), sample_type, edges)
        return self._averages(sample_type, edges, figures)

    def _sums(
        self, sample_type: SampleType, edges: Sequence[int], figures: Mapping[int, Figure]
    ) -> dict[int, Value]:
        values = {}
        for index, (recorded, by_hand, is_the_phones) in self.totals.between(sample_type, edges).items():
            figure = figures.get(index)
            if figure and figure.wins_over(recorded, "sum"):
                recorded = [(edges[index], edges[index + 1], figure.value)]
                is_the_phones = True
            origin = PHONE if is_the_phones and not by_hand else SAMPLES
            values[index] = Value(rules.sum_of(recorded + by_hand), origin=origin)
        return values

    def _sleep(self, sample_type: SampleType, midnights: Sequence[int]) -> dict[int, Value]:
        """Minutes asleep in each day's longest sleep."""
        sleeps = nights.ending_between(self.person, sample_type, midnights[0], midnights[-1])
        values = {}
        # The longest comes last, and so stays.
        for night in sorted(sleeps, key=attrgetter("asleep")):
            if night.asleep:
                asleep = night.asleep / MINUTE
                values[bisect_right(midnights, night.end) - 1] = Value(asleep, asleep, asleep)
        return values

    def _averages(
        self, sample_type: SampleType, edges: Sequence[int], figures: Mapping[int, Figure]
    ) -> dict[int, Value]:
        rule = sample_type.daily
        values = {}
        for index, (recorded, by_hand, extremes) in self._to_average(sample_type, edges, figures).items():
            figure = figures.get(index)
            if figure and figure.wins_over(recorded, rule):
                if not by_hand:
                    values[index] = Value(figure.value, min(extremes), max(extremes), PHONE)
                    continue
                recorded = _weighed(figure.value, recorded, (edges[index], edges[index + 1]), rule)
            counted = recorded + by_hand
            value = Value(rules.DISCRETE[rule](counted), min(extremes), max(extremes))
            if rule == "moments":
                value = value._replace(covered_minutes=moments.covered(counted) / MINUTE)
            values[index] = value
        return values

    def _to_average(
        self, sample_type: SampleType, edges: Sequence[int], figures: Mapping[int, Figure]
    ) -> dict[int, _Averaged]:
        """The readings that count in each interval that has any."""
        lone_minutes = minutes.alone(sample_type, edges)
        if lone_minutes is not None:
            return {
                index: _Averaged(of_interval.readings(), [], of_interval.extremes())
                for index, of_interval in lone_minutes.items()
            }

        samples = _by_start(sample_type, Kind.QUANTITY, edges)
        sent = self._sent(sample_type, edges)
        # Typed readings are kept apart only where a bucket or the phone's mean could take their place.
        typed_samples = {}
        if sent or (figures and typed.utc_days(sample_type, edges[0], edges[-1])):
            typed_samples = _by_start(sample_type, Kind.QUANTITY, edges, only_typed=True)

        by_interval = {}
        for index in samples.keys() | sent.keys():
            readings = samples.get(index, [])
            extremes = [value for _, _, value in readings]
            by_hand = typed_samples.get(index, [])
            recorded = _without(readings, by_hand)
            if rows := sent.get(index):
                for row in rows:
                    extremes += row.extremes
                recorded = _with_sent(recorded, rows, sample_type.daily)
            by_interval[index] = _Averaged(recorded, by_hand, extremes)
        return by_interval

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


def _weighed(mean: float, recorded: list[Reading], day: Interval, rule: str) -> list[Reading]:
    """The phone's mean as readings, which weigh as much as those that it was made of."""
    if not recorded:
        # They were not sent, so it is like any bucket of a day.
        return overlaps.readings_for_mean(*day, mean, rule)
    return [(start, end, mean) for start, end, _ in recorded]


def _with_sent(samples: list[Reading], sent: list[MergeRow], rule: str) -> list[Reading]:
    """The readings to average, once an app's points and buckets are weighed against the samples."""
    points = [(row.start, row.end, row.value or 0) for row in sent if not row.is_bucket]
    buckets = [row for row in sent if row.is_bucket]
    return overlaps.widest(samples + points, buckets, rule)


def _samples(
    sample_type: SampleType, kind: Kind, start: int, end: int, only_typed: bool = False
) -> list[Row]:
    """The start, end and value of the samples that count and start in this time, oldest first."""
    sql = _SAMPLES.format(f"AND {typed.IS_TYPED}" if only_typed else "")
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
