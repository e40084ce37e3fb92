"""Finds the stored sample that is the same measurement as a new one, though they share no UUID.

An export has whole seconds, rounded values and sources that may have been renamed. So twins have the same
type, starts and ends within a second, and values within 0.1%. The source only breaks ties.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import inf
from typing import TypeVar

from database.bulk import execute as select
from database.bulk import select_in
from ingest.batch import NewSample
from ingest.instants import SECOND
from ingest.models import Kind, SampleType
from ingest.sources import plain_name
from ingest.store import identity
from ingest.store.samples import StoredSample

S = TypeVar("S", bound=NewSample)

TOLERANCE = 0.001
# Limits the work when thousands of samples have the same second and value.
MAX_COMPARED = 100
# Reading and discarding this many rows costs about as much as one more query.
_ROWS_WORTH_A_QUERY = 30
_SAMPLES_IN_A_QUERY = 500
_COLUMNS = "uuid, type_id, start_us, end_us, value, source_id"
_START = StoredSample._fields.index("start_us")
_SOURCE_NAMES = "SELECT id, name FROM ingest_source WHERE person_id = %s AND id"
_IN_RANGE = "type_id = %s AND start_us BETWEEN %s AND %s"
LIVE = f"SELECT id, {_COLUMNS}, kind, imported_by_id, restored FROM ingest_sample WHERE {_IN_RANGE}"
# "+ 0" keeps the planner from using the index of imported rows.
IMPORTED = f"{LIVE} AND imported_by_id + 0 IS NOT NULL"
# Tombstones get negative ids.
DELETED = f"SELECT -id, {_COLUMNS}, 0, NULL, NULL FROM ingest_tombstone WHERE {_IN_RANGE}"

# How far a twin is from a sure match: seconds apart, whether its source differs, whether it was deleted.
Doubt = tuple[int, bool, bool]
SURE = (0, False, False)


class Candidates:
    """The stored rows of one type that could be twins of the given samples. `keep` filters them."""

    def __init__(
        self,
        sample_type: SampleType,
        samples: Sequence[NewSample],
        queries: Sequence[str],
        keep: Callable[[StoredSample], bool],
    ) -> None:
        self.by_second: dict[int, list[StoredSample]] = defaultdict(list)
        wanted = {sample.start // SECOND + step for sample in samples for step in (-1, 0, 1)}
        for first, last in _ranges(sample_type, sorted(sample.start for sample in samples)):
            for sql in queries:
                for row in select(sql, [sample_type.pk, first - SECOND, last + SECOND]):
                    if row[_START] // SECOND not in wanted:
                        continue
                    stored = StoredSample._make(row)
                    if keep(stored) and not (sample_type.has_buckets and stored.is_bucket):
                        self.by_second[stored.start_us // SECOND].append(stored)
        # A tombstone whose UUID was sent again no longer counts.
        deleted = [row for rows in self.by_second.values() for row in rows if row.id < 0]
        sent_again = identity.ids_of(sample_type.person_id, [row.uuid for row in deleted])
        for row in (row for row in deleted if row.uuid in sent_again):
            self.by_second[row.start_us // SECOND].remove(row)
        for rows in self.by_second.values():
            rows.sort(key=_value)
        source_ids = list({row.source_id for rows in self.by_second.values() for row in rows})
        names = select_in(_SOURCE_NAMES, [sample_type.person_id], source_ids)
        self.source_names = {pk: plain_name(name) for pk, name in names}
        self.plain_name = cache(plain_name)

    def __bool__(self) -> bool:
        return bool(self.by_second)

    def twins(self, sample: NewSample) -> Iterator[tuple[Doubt, StoredSample]]:
        second, source = sample.start // SECOND, self.plain_name(sample.traits.source_name)
        low = high = -inf
        if sample.value is not None:
            # A category's value is a code, so it must match exactly.
            slack = abs(sample.value) * TOLERANCE if sample.traits.kind == Kind.QUANTITY else 0
            low, high = sample.value - slack, sample.value + slack
        for step in (0, -1, 1):
            rows = self.by_second.get(second + step, ())
            first = bisect_left(rows, low, key=_value)
            for row in rows[first : first + MAX_COMPARED]:
                if _value(row) > high:
                    break
                # An ECG's file gives no end time, and the one calculated from its points is not exact.
                ends_alike = abs(row.end_us - sample.end) <= SECOND or sample.traits.kind == Kind.ECG
                near = ends_alike and abs(row.start_us - sample.start) <= SECOND
                if near and row.uuid not in sample.distinct_from:
                    apart = abs(step) + abs(row.end_us // SECOND - sample.end // SECOND)
                    yield (apart, self.source_names[row.source_id] != source, row.is_deleted), row

    def has_twin(self, sample: NewSample) -> bool:
        return any(self.twins(sample))

    def take(self, sample: NewSample, only_sure: bool) -> StoredSample | None:
        """Return the best twin and remove it from the candidates."""
        best: tuple[tuple[Doubt, float], StoredSample] | None = None
        for doubt, row in self.twins(sample):
            rank = doubt, abs((row.value or 0) - (sample.value or 0))
            if best is None or rank < best[0]:
                best = rank, row
            if rank == (SURE, 0):
                break
        if best is None or (only_sure and best[0][0] != SURE):
            return None
        rows = self.by_second[best[1].start_us // SECOND]
        del rows[rows.index(best[1], bisect_left(rows, _value(best[1]), key=_value))]
        return best[1]

    def pair(
        self, samples: Sequence[NewSample], only_sure: bool = False
    ) -> list[tuple[NewSample, StoredSample]]:
        """Pair samples with twins, one to one. Exact matches go first, so that no other takes their twin."""
        pairs, unsure = [], []
        for sample in samples if self else ():
            if twin := self.take(sample, only_sure=True):
                pairs.append((sample, twin))
            elif not only_sure:
                unsure.append(sample)
        return pairs + [(sample, twin) for sample in unsure if (twin := self.take(sample, only_sure=False))]


def by_type(samples: Sequence[S]) -> dict[str, list[S]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.traits.type].append(sample)
    return groups


def within(samples: Sequence[NewSample], first: int | None, last: int | None) -> list[NewSample]:
    """The samples that could have a twin among rows which start from `first` to `last`."""
    if first is None or last is None:
        return []
    return [sample for sample in samples if first - SECOND <= sample.start <= last + SECOND]


def _value(row: StoredSample) -> float:
    return -inf if row.value is None else row.value


def _ranges(sample_type: SampleType, starts: list[int]) -> Iterator[tuple[int, int]]:
    oldest, newest = sample_type.span or (0, 0)
    gap = max(_ROWS_WORTH_A_QUERY * (newest - oldest) // max(sample_type.raw_rows, 1), 2 * SECOND)
    first = 0
    for index in range(1, len(starts) + 1):
        step = starts[index] - starts[index - 1] if index < len(starts) else inf
        # Ranges must not overlap, or a row would become a candidate twice.
        if step > gap or (step > 2 * SECOND and index - first >= _SAMPLES_IN_A_QUERY):
            yield starts[first], starts[index - 1]
            first = index
