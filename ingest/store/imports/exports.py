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
from ingest.instants import DAY
from ingest.merge.rows import Row, grouped
from ingest.models import DayCount, Import, Kind, Sample
from ingest.store import identity, samples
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


class ExportWriter:
    """Adds one import's samples. Equal rows pair one to one, since an export can hold several of them."""

    def __init__(self, run: Import) -> None:
        self.run, self.paired = run, IdSet()
        # The rows after this one are those that this writer adds.
        self.last_earlier_id = samples.last_id()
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
            files = _files_of(write, rows) if self.run.is_takeout else {}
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
                same = next((row for row in reversed(equal) if _may_be(one, row, files)), None)
                if same:
                    equal.remove(same)
                    pairs.append((one, same))
                    self.paired.add(same.id)
                else:
                    new.append(one)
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

    def not_seen_yet(self, write: Write, found: Sequence[NewSample]) -> list[NewSample]:
        """The samples whose times and value none has that this import has already added or paired."""
        unseen: list[NewSample] = []
        for identifier, group in grouped(found, lambda sample: sample.traits.type).items():
            rows = _alike(write.types[identifier].pk, group, lambda row: not self._is_free(row))
            seen = {(row.start, row.end, row.value) for row in rows}
            unseen += [sample for sample in group if (sample.start, sample.end, sample.value) not in seen]
        return unseen

    def _is_free(self, row: Row) -> bool:
        return row.id <= self.last_earlier_id and row.id not in self.paired


def reconsider_held(write: Write, rows: Sequence[Row]) -> None:
    """After a change of who holds these rows. It changes nothing where one file has all the rows around."""
    files = Files(write.person.pk)
    write.types.load_ids(row.type_id for row in rows)
    for type_id, of_type in grouped(rows, lambda row: row.type_id).items():
        reach = stored.reach(write.types.by_id[type_id]) + 2 * DAY
        import_ids = set()
        for start, end in _spans(sorted({row.start for row in of_type})):
            import_ids |= {pk for (pk,) in execute(_IMPORTS, [type_id, start - reach, end + reach])}
        if not files.is_one_file(import_ids & files.imports.keys()):
            samples.reconsider(write, of_type)


def _files_of(write: Write, rows: Sequence[Row]) -> dict[int, frozenset[int]]:
    return Files(write.person.pk).of({row.id: row.imported_by_id or 0 for row in rows})


def _may_be(sample: NewSample, equal: Row, files: dict[int, frozenset[int]]) -> bool:
    """Whether the stored row may be this sample. A takeout says where the two are different records."""
    if equal.uuid in sample.distinct_from:
        return False
    return files.get(equal.id, frozenset()).isdisjoint(sample.traits.files)


def _alike(type_id: int, group: Sequence[NewSample], keep: Callable[[Row], bool]) -> list[Row]:
    """The rows of their feed that start when one of these does."""
    starts = {sample.start for sample in group}
    found = (row for span in _spans(sorted(starts)) for row in execute(_IMPORTED, [type_id, *span]))
    rows = stored.as_rows(row for row in found if row[_START] in starts)
    return [row for row in rows if row.feed is group[0].traits.feed and keep(row)]


def _spans(starts: list[int]) -> Iterator[tuple[int, int]]:
    first = 0
    for index, start in enumerate(starts, 1):
        following = starts[index] if index < len(starts) else inf
        if following - start > _GAP or index - first >= _SAMPLES_IN_A_QUERY:
            yield starts[first], start + 1
            first = index


def import_for(write: Write, feed: Feed) -> Import:
    """The import that owns a sender's rows, or those that a takeout has from exports."""
    sender = None if feed.comes_in_files else feed.number
    own = {
        "person": write.person,
        "sender": sender,
        "from_takeout": not sender,
        "state": Import.State.FINISHED,
    }
    name = feed.label if sender else "Imported rows of a takeout"
    return Import.objects.get_or_create(**own, defaults={"file_name": name})[0]
