"""Keeps the counts of rows up to date, for each type and for each day, so that no reader has to count."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from database.bulk import delete_in, execute, upsert
from ingest.days import stored, typed
from ingest.models import DayCount, SampleType
from ingest.verdicts import LAST_SHOWN


class Tally(NamedTuple):
    """How many rows there are, and when the oldest and the newest one start."""

    rows: int = 0
    first: int | None = None
    last: int | None = None

    @classmethod
    def of(cls, rows: QuerySet[Any]) -> "Tally":
        return cls(**rows.aggregate(rows=Count("*"), first=Min("start_us"), last=Max("start_us")))

    def plus(self, starts: Sequence[int]) -> "Tally":
        first, last = min(starts), max(starts)
        if self.first is not None:
            first = min(first, self.first)
        if self.last is not None:
            last = max(last, self.last)
        return Tally(self.rows + len(starts), first, last)


class SyncedSamples:
    """The tally of a type's samples that are on the phone."""

    condition = stored.IS_ON_THE_PHONE

    def get(self, sample_type: SampleType) -> Tally:
        return Tally(sample_type.synced_rows, sample_type.synced_first, sample_type.synced_last)

    def set(self, sample_type: SampleType, tally: Tally) -> None:
        sample_type.synced_rows, sample_type.synced_first, sample_type.synced_last = tally


class ShownSamples:
    """The tally of a type's samples that readers see."""

    condition = f"verdict <= {LAST_SHOWN}"

    def get(self, sample_type: SampleType) -> Tally:
        return Tally(sample_type.shown_rows, sample_type.shown_first, sample_type.shown_last)

    def set(self, sample_type: SampleType, tally: Tally) -> None:
        sample_type.shown_rows, sample_type.shown_first, sample_type.shown_last = tally


class Aggregates:
    """The tally of a type's aggregate buckets."""

    def get(self, sample_type: SampleType) -> Tally:
        return Tally(sample_type.aggregate_rows, sample_type.aggregate_first, sample_type.aggregate_last)

    def set(self, sample_type: SampleType, tally: Tally) -> None:
        sample_type.aggregate_rows, sample_type.aggregate_first, sample_type.aggregate_last = tally


SYNCED, SHOWN, AGGREGATES = SyncedSamples(), ShownSamples(), Aggregates()
Counted = SyncedSamples | ShownSamples


class TypeCounts:
    """Changes the tallies of loaded types as one write adds and removes samples."""

    def __init__(self) -> None:
        # The tallies that lost their oldest or newest row.
        self.shrunk: set[tuple[SampleType, Counted]] = set()

    def change(self, sample_type: SampleType, counted: Counted, starts: Sequence[int], sign: int) -> None:
        tally = counted.get(sample_type)
        if sign > 0:
            counted.set(sample_type, tally.plus(starts))
            return
        counted.set(sample_type, tally._replace(rows=tally.rows - len(starts)))
        if min(starts) == tally.first or max(starts) == tally.last:
            self.shrunk.add((sample_type, counted))

    def find_lost_ends(self) -> None:
        """Find the oldest and newest rows again after removals, searching only between the old ones."""
        for sample_type, counted in self.shrunk:
            tally = counted.get(sample_type)
            first = _first_start(sample_type, counted, "ASC")
            last = _first_start(sample_type, counted, "DESC")
            counted.set(sample_type, Tally(tally.rows, first, last))


def _first_start(sample_type: SampleType, counted: Counted, order: str) -> int | None:
    tally = counted.get(sample_type)
    if not tally.rows:
        return None
    sql = f"""SELECT start_us FROM ingest_sample
        WHERE type_id = %s AND start_us BETWEEN %s AND %s AND {counted.condition}
        ORDER BY start_us {order} LIMIT 1"""
    rows = execute(sql, [sample_type.pk, tally.first, tally.last])
    return rows[0][0] if rows else None


class DayKey(NamedTuple):
    """What a row of DayCount is about. The names are those of its columns."""

    type_id: int
    # Of a UTC day.
    start_us: int
    source_id: int
    feed: int


class DayCounts:
    """What one write adds to the table of DayCount, or takes from it."""

    def __init__(self) -> None:
        self.samples: Counter[DayKey] = Counter()
        self.hidden: Counter[DayKey] = Counter()

    def add(self, key: DayKey, samples: int, hidden: int) -> None:
        self.samples[key] += samples
        self.hidden[key] += hidden

    def types_from(self, source_ids: set[int]) -> set[int]:
        """The ids of the types in which samples of these sources have changed."""
        return {key.type_id for key in self.samples if key.source_id in source_ids}

    def save(self, person_id: int) -> None:
        rows = []
        reduced_days = defaultdict(set)
        for key, samples in self.samples.items():
            if samples or self.hidden[key]:
                rows.append((*key, samples, self.hidden[key], person_id))
            if samples < 0:
                reduced_days[key.type_id].add(key.start_us)
        added_up = ["samples", "hidden"]
        upsert(DayCount, DayKey._fields, [*added_up, "person_id"], rows, added_up)
        for type_id, starts in reduced_days.items():
            delete_in(DayCount, "start_us", list(starts), type_id=type_id, samples=0)


def totals_may_hold(type_id: int, source_ids: Iterable[int]) -> bool:
    """Whether a phone's totals of the type may hold samples of these sources. Typed ones are in none."""
    of_sources = DayCount.objects.filter(type=type_id, source__in=source_ids)
    return of_sources.exclude(feed__in=typed.FEEDS).exists()
