"""Stores the samples of imported files. What an earlier file of their feed brought is only held."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from math import inf
from typing import NamedTuple

from database.bulk import execute, select_in
from ingest.batch import NewSample
from ingest.days import stored
from ingest.days.files import Files
from ingest.feeds import Feed
from ingest.feeds.health_connect_ids import exported_record
from ingest.instants import DAY
from ingest.merge.rows import Row, grouped
from ingest.models import DayCount, Import, Kind, Sample
from ingest.store import identity, samples, versions
from ingest.store.imports import holds
from ingest.store.judging import sport
from ingest.store.traits import shared_columns
from ingest.store.write import Write

# "+ 0" keeps the planner from using the index of imported rows.
_IMPORTED = f"{stored.SELECT} WHERE {stored.IN_RANGE} AND imported_by_id + 0 IS NOT NULL"
_IMPORTS = f"SELECT DISTINCT imported_by_id FROM ingest_sample WHERE {stored.IN_RANGE}"
_SPORTS = "SELECT sample_id, activity_type FROM ingest_workout WHERE sample_id"
_START = Row._fields.index("start")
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


class _Candidates:
    """Stored rows of one type, each of which can be paired with one new sample that equals it."""

    def __init__(self, rows: Sequence[Row], files: dict[int, frozenset[int]]) -> None:
        self.files = files
        workout_ids = [row.id for row in rows if row.kind == Kind.WORKOUT]
        activities: dict[int, str] = dict(select_in(_SPORTS, [], workout_ids))
        self.equal_rows: dict[Hashable, list[Row]] = defaultdict(list)
        # In a fixed order, so that all the files that have one of several equal rows hold the same one.
        for row in sorted(rows, key=lambda row: row.id):
            activity = sport(activities[row.id]) if row.id in activities else None
            # Equal rows with different ids are two records, and either may be edited later.
            record = exported_record(row.feed, row.uuid)
            self.equal_rows[row.start, row.end, row.value, row.source_id, activity, record].append(row)

    def take(self, sample: NewSample, source_id: int) -> Row | None:
        """Remove and return the first row that is this sample."""
        activity = sport(sample.detail.get("activity_type", "other")) if sample.detail else None
        record = exported_record(sample.traits.feed, sample.uuid)
        rows = self.equal_rows.get((sample.start, sample.end, sample.value, source_id, activity, record), [])
        for position, row in enumerate(rows):
            if self._may_be(sample, row):
                return rows.pop(position)
        return None

    def _may_be(self, sample: NewSample, row: Row) -> bool:
        """Whether the equal row may be this sample. A takeout says where the two are different records."""
        if row.uuid in sample.distinct_from:
            return False
        return row.id not in self.files or self.files[row.id].isdisjoint(sample.traits.files)


class FileWriter:
    """Adds one import's samples. Equal rows pair one to one, since a file can hold several of them."""

    def __init__(self, run: Import) -> None:
        self.run, self.paired = run, IdSet()
        # The rows after this one are those that this writer adds.
        self.last_earlier_id = samples.last_id()
        # So that a first import looks for nothing.
        earlier = DayCount.objects.filter(person=run.person_id, source__imported=True)
        self.earlier_types = set(earlier.values_list("type", flat=True).distinct())

    def add(self, write: Write, incoming: Sequence[NewSample]) -> Result:
        """Store the samples that no earlier file has brought, and hold the rest.

        They must have been through `convert_samples`, since they are compared by value.
        """
        shared = shared_columns(write, list({sample.traits for sample in incoming}), self.run.pk)
        new, pairs = [], []
        for type_id, of_type in grouped(incoming, lambda sample: shared[sample.traits].type_id).items():
            if type_id not in self.earlier_types:
                new += of_type
                continue
            rows = _starting_with(type_id, of_type, self._is_free)
            files = _files_of(write, rows) if self.run.is_takeout else {}
            candidates = _Candidates(rows, files)
            for sample in of_type:
                if row := candidates.take(sample, shared[sample.traits].source_id):
                    pairs.append((sample, row))
                    self.paired.add(row.id)
                else:
                    new.append(sample)
        added = samples.add(write, new, self.run.pk)
        self.hold(write, pairs)
        if self.run.is_takeout:
            ids = identity.ids_of(write.person.pk, [sample.uuid for sample in added])
            self._hold_for_files(write, [(sample, ids[sample.uuid]) for sample in added])
        return Result(added, pairs)

    def hold(self, write: Write, pairs: Sequence[tuple[NewSample, Row]]) -> None:
        """Note that this import has these stored rows too. They then outlast the undo of another."""
        held = [(sample, row) for sample, row in pairs if row.imported_by_id]
        if self.run.is_takeout:
            self._hold_for_files(write, [(sample, row.id) for sample, row in held])
        else:
            ids = [row.id for _, row in held if row.imported_by_id != self.run.pk]
            holds.record(write, self.run.pk, Sample, ids)
        reconsider_held(write, [row for _, row in held])

    def _hold_for_files(self, write: Write, stored_as: Sequence[tuple[NewSample, int]]) -> None:
        """Keep which files a takeout's samples first came in."""
        ids_by_file = defaultdict(list)
        for sample, sample_id in stored_as:
            for file_key in sample.traits.files:
                ids_by_file[file_key].append(sample_id)
        for file_key, ids in ids_by_file.items():
            holds.record(write, self.run.pk, Sample, ids, file_key)

    def not_seen_yet(self, write: Write, incoming: Sequence[NewSample]) -> list[NewSample]:
        """The samples that differ in time or value from all that this import has added or paired."""
        unseen: list[NewSample] = []
        for identifier, group in grouped(incoming, lambda sample: sample.traits.type).items():
            rows = _starting_with(write.types[identifier].pk, group, lambda row: not self._is_free(row))
            seen = {(row.start, row.end, row.value) for row in rows}
            unseen += [sample for sample in group if (sample.start, sample.end, sample.value) not in seen]
        return unseen

    def _is_free(self, row: Row) -> bool:
        """Whether the row was stored before this import, and is not yet paired with one of its samples."""
        return row.id <= self.last_earlier_id and row.id not in self.paired


def reconsider_held(write: Write, rows: Sequence[Row]) -> None:
    """Judge rows again whose holders have changed, except where one file has all the rows around them."""
    files = Files(write.person.pk)
    write.types.load_ids(row.type_id for row in rows)
    for type_id, of_type in grouped(rows, lambda row: row.type_id).items():
        reach = stored.reach(write.types.by_id[type_id]) + 2 * DAY
        import_ids = set()
        for start, end in _spans(sorted({row.start for row in of_type})):
            import_ids |= {pk for (pk,) in execute(_IMPORTS, [type_id, start - reach, end + reach])}
        is_one_file = files.is_one_file(import_ids & files.imports.keys())
        if not is_one_file or versions.exist(write, of_type):
            samples.reconsider(write, of_type)


def _files_of(write: Write, rows: Sequence[Row]) -> dict[int, frozenset[int]]:
    return Files(write.person.pk).of({row.id: row.imported_by_id or 0 for row in rows})


def _starting_with(type_id: int, group: Sequence[NewSample], keep: Callable[[Row], bool]) -> list[Row]:
    """The stored rows of these samples' feed that start when one of them does, and that `keep` accepts."""
    starts = {sample.start for sample in group}
    matches = []
    for start, end in _spans(sorted(starts)):
        matches += [row for row in execute(_IMPORTED, [type_id, start, end]) if row[_START] in starts]
    feed = group[0].traits.feed
    return [row for row in stored.as_rows(matches) if row.feed is feed and keep(row)]


def _spans(starts: list[int]) -> Iterator[tuple[int, int]]:
    """Divide sorted instants into spans of time, one for each query."""
    first = 0
    for index, start in enumerate(starts, 1):
        following = starts[index] if index < len(starts) else inf
        if following - start > _GAP or index - first >= _SAMPLES_IN_A_QUERY:
            yield starts[first], start + 1
            first = index


def import_for(write: Write, feed: Feed) -> Import:
    """The import that owns a sender's rows. For a feed of files, the one that owns posted takeouts' rows."""
    if feed.comes_in_files:
        sender, name = None, Import.POSTED_ROWS
    else:
        sender, name = feed.number, feed.label
    run, _ = Import.objects.get_or_create(
        person=write.person,
        sender=sender,
        from_takeout=not sender,
        state=Import.State.FINISHED,
        defaults={"file_name": name},
    )
    return run
