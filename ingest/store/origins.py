"""Stores each measurement once, whether it is synced, imported or both. Of two twins, a synced one wins.

All twin matching on the write path starts here. `twins` only says which rows are alike.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ingest import sent
from ingest.batch import Contents, Counts, NewSample, import_prefix
from ingest.models import Import, Kind, Sample, SampleType, Tombstone
from ingest.store import buckets, holds, rings, samples, streams, twins
from ingest.store.conversion import convert_samples
from ingest.store.samples import StoredSample
from ingest.store.writing import Write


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
    # Each is a new sample and its stored twin. The new sample was not stored.
    pairs: list[tuple[NewSample, StoredSample]]
    # Not stored yet, because they may have a twin.
    doubtful: list[NewSample]


class ImportWriter:
    """Adds the samples of one import, except those that have a twin in the store.

    Twins pair one to one, because an export can hold several rows that are alike in everything.
    """

    def __init__(self, run: Import, own_prefixes: Collection[bytes]) -> None:
        self.run, self.own_prefixes = run, set(own_prefixes)
        self.paired = IdSet()
        self.imported_before = {
            sample_type.pk: (sample_type.imported_first, sample_type.imported_last)
            for sample_type in SampleType.objects.filter(person=run.person_id)
        }

    def add(self, write: Write, found: Sequence[NewSample], only_sure: bool = False) -> Result:
        """The samples must have been through `convert_samples`, since twins are compared by value."""
        new: list[NewSample] = []
        doubtful: list[NewSample] = []
        pairs = []
        new_buckets = [sample for sample in found if sample.uuid.startswith(sent.BUCKET_MARK)]
        exact = [sample for sample in found if not sent.is_bucket(sample.uuid)] if new_buckets else found
        for identifier, group in twins.by_type(exact).items():
            candidates = self._candidates(write.types[identifier], group)
            if not candidates:
                new += group
                continue
            matched = candidates.pair(group, only_sure)
            has_pair = {id(sample) for sample, _ in matched}
            for sample in group:
                if id(sample) not in has_pair:
                    (doubtful if candidates.has_twin(sample) else new).append(sample)
            pairs += matched
        for _, twin in pairs:
            self.paired.add(twin.id)
        self.hold(write, [twin for _, twin in pairs])
        added = samples.add(write, new, self.run.pk)
        buckets.remove_repeats(write, added)
        if new_buckets := buckets.without_repeats(write, new_buckets, self.run.pk):
            added = [*added, *samples.add(write, new_buckets, self.run.pk)]
        return Result(added, pairs, doubtful)

    def hold(self, write: Write, rows: Sequence[StoredSample]) -> None:
        """Note that this import also holds these rows, in case the import that added them is undone."""
        ids = [row.id for row in rows if row.imported_by_id not in (None, self.run.pk)]
        holds.record(write, self.run.pk, Sample, ids)

    def not_seen_yet(self, write: Write, found: Sequence[NewSample]) -> list[NewSample]:
        """The samples that are unlike every one that this import has already added or paired."""
        unseen: list[NewSample] = []
        for identifier, group in twins.by_type(found).items():
            seen = twins.Candidates(
                write.types[identifier],
                group,
                [twins.LIVE, twins.DELETED],
                lambda row: not self._can_be_paired(row),
            )
            unseen += [sample for sample in group if not seen.has_twin(sample)]
        return unseen

    def _candidates(self, sample_type: SampleType, group: list[NewSample]) -> twins.Candidates | None:
        if Tombstone.objects.filter(type=sample_type).exists():
            return twins.Candidates(sample_type, group, [twins.LIVE, twins.DELETED], self._can_be_paired)
        # Look only in the time range of the rows from before this import, so that a first import into an
        # empty store runs no query.
        edges = (
            sample_type.synced_first,
            sample_type.synced_last,
            *self.imported_before.get(sample_type.pk, ()),
        )
        times = [edge for edge in edges if edge is not None]
        near = twins.within(group, min(times, default=None), max(times, default=None))
        return twins.Candidates(sample_type, near, [twins.LIVE], self._can_be_paired) if near else None

    def _can_be_paired(self, row: StoredSample) -> bool:
        return import_prefix(row.uuid) not in self.own_prefixes and row.id not in self.paired


def replace_imported(write: Write, fresh: Sequence[NewSample]) -> None:
    """Remove the imported twins of samples that have just been synced."""
    if not any(sample_type.imported_rows for sample_type in write.types.by_id.values()):
        return
    for identifier, group in twins.by_type(fresh).items():
        sample_type = write.types[identifier]
        near = twins.within(group, sample_type.imported_first, sample_type.imported_last)
        pairs = twins.Candidates(sample_type, near, [twins.IMPORTED], lambda row: True).pair(near)
        samples.remove(write, [twin for _, twin in pairs])
        for sample, twin in pairs:
            if twin.kind == Kind.WORKOUT:
                streams.hand_over_route(write, twin.uuid, sample.uuid)
    buckets.remove_repeats(write, fresh)


def split(contents: Contents) -> tuple[Contents, Contents]:
    """The batch's synced rows, and those that a takeout marks as imported."""
    return tuple(  # type: ignore[return-value]
        replace(
            contents,
            samples=[sample for sample in contents.samples if sample.traits.imported is imported],
            routes=[route for route in contents.routes if route.imported is imported],
            ring_days=[day for day in contents.ring_days if day.imported is imported],
        )
        for imported in (False, True)
    )


def add_from_takeout(write: Write, marked: Contents) -> Counts:
    """Store the rows that a takeout marks as imported, unless their UUID or a twin is stored already."""
    if not (marked.samples or marked.routes or marked.ring_days):
        return Counts()
    convert_samples(write, marked.samples)
    by_sender: dict[sent.Sender | None, list[NewSample]] = defaultdict(list)
    for sample in marked.samples:
        by_sender[sent.sender_of(sample.uuid)].append(sample)
    accepted = 0
    twin_of: dict[bytes, bytes] = {}
    for sender, own in by_sender.items():
        new = samples.not_stored(write, own)
        writer = ImportWriter(standing_import(write, sender), {import_prefix(sample.uuid) for sample in new})
        writer.hold(write, samples.find(write, [sample.uuid for sample in own]))
        result = writer.add(write, new)
        accepted += len(result.added)
        twin_of |= {sample.uuid: twin.uuid for sample, twin in result.pairs}
    counts = Counts(accepted=accepted, duplicates=len(marked.samples) - accepted)
    if not (marked.routes or marked.ring_days):
        return counts
    run = standing_import(write, None)
    routes = [route._replace(workout=twin_of.get(route.workout, route.workout)) for route in marked.routes]
    live = {row.uuid for row in samples.find(write, list({route.workout for route in routes}))}
    rings.put_imported(write, marked.ring_days, run.pk)
    counts.route_points = streams.add_routes(write, [one for one in routes if one.workout in live], run.pk)
    counts.activity_summaries = len({day.date for day in marked.ring_days})
    return counts


def standing_import(write: Write, sender: sent.Sender | None) -> Import:
    """The import that owns a sender's rows or, with None, a takeout's imported rows. It can be undone too."""
    own = {
        "person": write.person,
        "sender": sender,
        "from_takeout": not sender,
        "state": Import.State.FINISHED,
    }
    name = sender.label if sender else "Imported rows of a takeout"
    return Import.objects.get_or_create(**own, defaults={"file_name": name})[0]
