"""Stores the samples of Apple's exports. They are one feed, so what an earlier one brought is only held."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from database.bulk import execute, select_in
from ingest import feeds
from ingest.batch import NewSample
from ingest.days import stored
from ingest.feeds import Feed
from ingest.instants import DAY
from ingest.merge.rows import Row, grouped
from ingest.models import DayCount, Import, Kind, Sample
from ingest.store import samples
from ingest.store.imports import holds
from ingest.store.judging import sport
from ingest.store.traits import shared_columns
from ingest.store.write import Write

# "+ 0" keeps the planner from using the index of imported rows.
_IMPORTED = f"{stored.SELECT} WHERE {stored.IN_RANGE} AND imported_by_id + 0 IS NOT NULL"
_SPORTS = "SELECT sample_id, activity_type FROM ingest_workout WHERE sample_id"
# One query reads the time of at most this many samples, and stops at a gap of this length.
_SAMPLES_IN_A_QUERY, _GAP = 2_000, 7 * DAY


class IdSet:
    """A set of row ids, stored as bits because there may be millions."""

    def __init__(self) -> None:
        self.pages: dict[int, bytearray] = defaultdict(lambda: bytearray(4096))

    def add(self, pk: int) -> None:
        self.pages[pk >> 15][pk >> 3 & 4095] |= 1 << (pk & 7)

    def __contains__(self, pk: int) -> bool:
        return pk >> 15 in self.pages and bool(self.pages[pk >> 15][pk >> 3 & 4095] >> (pk & 7) & 1)


class Result(NamedTuple):
    added: Sequence[NewSample]
    # Each is a new sample, which was not stored, and the stored one that is equal to it.
    pairs: list[tuple[NewSample, Row]]


class ExportWriter:
    """Adds one import's samples. Equal rows pair one to one, since an export can hold several of them."""

    def __init__(self, run: Import, own_lanes: Collection[bytes]) -> None:
        self.run, self.own_lanes, self.paired = run, set(own_lanes), IdSet()
        # So that a first import looks for nothing.
        earlier = DayCount.objects.filter(person=run.person_id, source__imported=True)
        self.earlier_types = set(earlier.values_list("type", flat=True).distinct())

    def add(self, write: Write, found: Sequence[NewSample]) -> Result:
        """The samples must have been through `convert_samples`, since they are compared by value."""
        shared = shared_columns(write, list({sample.traits for sample in found}), self.run.pk)
        new, pairs = [], []
        for type_id, group in grouped(found, lambda sample: shared[sample.traits].type_id).items():
            if type_id not in self.earlier_types:
                new += group
                continue
            rows = _alike(type_id, group, self._is_free)
            sports: dict[int, str] = dict(
                select_in(_SPORTS, [], [row.id for row in rows if row.kind == Kind.WORKOUT])
            )

            def key(row: Row) -> Hashable:
                return row.start, row.end, row.value, row.source_id, sport(sports.get(row.id, "other"))  # noqa: B023

            candidates = grouped(reversed(rows), key)
            for one in group:
                activity = sport(one.detail.get("activity_type", "other")) if one.detail else None
                equal = candidates.get(
                    (one.start, one.end, one.value, shared[one.traits].source_id, activity), []
                )
                if one.distinct_from:
                    equal = [row for row in equal if row.uuid not in one.distinct_from]
                if equal:
                    pairs.append((one, equal.pop()))
                    self.paired.add(pairs[-1][1].id)
                else:
                    new.append(one)
        self.hold(write, [row for _, row in pairs])
        return Result(samples.add(write, new, self.run.pk), pairs)

    def hold(self, write: Write, rows: Sequence[Row]) -> None:
        """Note that this import also holds these rows, in case the import that added them is undone."""
        ids = [row.id for row in rows if row.imported_by_id not in (None, self.run.pk)]
        holds.record(write, self.run.pk, Sample, ids)

    def not_seen_yet(self, write: Write, found: Sequence[NewSample]) -> list[NewSample]:
        """The samples whose times and value none has that this import has already added or paired."""
        unseen: list[NewSample] = []
        for identifier, group in grouped(found, lambda sample: sample.traits.type).items():
            rows = _alike(write.types[identifier].pk, group, lambda row: not self._is_free(row))
            seen = {(row.start, row.end, row.value) for row in rows}
            unseen += [sample for sample in group if (sample.start, sample.end, sample.value) not in seen]
        return unseen

    def _is_free(self, row: Row) -> bool:
        return row.lane not in self.own_lanes and row.id not in self.paired


def _alike(type_id: int, group: Sequence[NewSample], keep: Callable[[Row], bool]) -> list[Row]:
    """The exports' rows that start when one of these does."""
    starts = {sample.start for sample in group}
    found = (row for span in _spans(sorted(starts)) for row in execute(_IMPORTED, [type_id, *span]))
    rows = stored.as_rows(row for row in found if row[3] in starts)
    return [row for row in rows if row.feed == Feed.EXPORT and keep(row)]


def _spans(starts: list[int]) -> Iterator[tuple[int, int]]:
    first = 0
    for index, start in enumerate(starts, 1):
        following = starts[index] if index < len(starts) else inf
        if following - start > _GAP or index - first >= _SAMPLES_IN_A_QUERY:
            yield starts[first], start + 1
            first = index


def import_for(write: Write, feed: Feed) -> Import:
    """The import that owns a sender's rows, or those that a takeout has from exports."""
    sender = feed if feed in feeds.SENDERS else None
    own = {
        "person": write.person,
        "sender": sender,
        "from_takeout": not sender,
        "state": Import.State.FINISHED,
    }
    name = sender.label if sender else "Imported rows of a takeout"
    return Import.objects.get_or_create(**own, defaults={"file_name": name})[0]
