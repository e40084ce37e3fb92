"""Decides how much of each source's samples counts, where the sources of a cumulative type overlap."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from accounts.models import Person
from database.bulk import select_in
from ingest import catalog, sources
from ingest.days.recorders import ByRecorder
from ingest.feeds import Feed
from ingest.merge import overlaps, sums
from ingest.merge.rules import Reading
from ingest.models import SampleType

_DEVICES = "SELECT id, name FROM ingest_device WHERE person_id = %s AND id"


class _Version(NamedTuple):
    """One account of what a source recorded. The readings within it add up."""

    feed: Feed
    form: int | None
    is_part: bool
    file_key: int | None


class Ranking:
    """For one person, within one transaction or request. It remembers the sources that it has looked up."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.identities: dict[int, sources.Identity] = {}
        self.device_names: dict[int | None, str | None] = {None: None}

    def shares(
        self, sample_type: SampleType, by_recorder: ByRecorder, edges: Sequence[int]
    ) -> dict[int, dict[str, list[Reading]]]:
        """For each interval between the edges, the pieces that add up, by their source's plain name."""
        self._look_up_sources({recorder.source_id for recorder in by_recorder})
        self._look_up_devices({recorder.device_id for recorder in by_recorder})
        by_rank: dict[sources.Rank, ByRecorder] = defaultdict(dict)
        for recorder, readings in by_recorder.items():
            source = self.identities[recorder.source_id]
            device = self.device_names[recorder.device_id]
            rank = sources.rank(source, device, recorder.by_hand, self.person.source_order)
            if recorder.feed.mixes_devices and catalog.is_movement(sample_type.identifier):
                readings = overlaps.one_device(readings)
            by_rank[rank][recorder] = readings

        ranks = sorted(by_rank)
        best_first = [self._of_one_source(by_rank[rank], edges) for rank in ranks]
        by_interval: dict[int, dict[str, list[Reading]]] = defaultdict(dict)
        for rank, of_source in zip(ranks, sums.shares_of_each(best_first, edges), strict=True):
            for index, pieces in of_source.items():
                by_interval[index].setdefault(rank.name, []).extend(pieces)
        return by_interval

    def labels(self, source_ids: set[int]) -> dict[int, str]:
        """The names of these sources, by id."""
        self._look_up_sources(source_ids)
        return {source_id: self.identities[source_id][0] for source_id in source_ids}

    def _of_one_source(self, by_recorder: ByRecorder, edges: Sequence[int]) -> list[Reading]:
        """The readings of one source that add up.

        A phone condenses a workout's samples later, so two feeds or files can hold them in different pieces.
        Each is a version of the source's readings, and where they overlap the largest counts.
        """
        versions = self._versions(by_recorder)
        if len(versions) == 1:
            return versions.popitem()[1]
        counted = _largest_of_versions(versions, edges)
        for readings in by_recorder.values():
            counted += [reading for reading in readings if not sums.is_spread(reading)]
        return counted

    def _versions(self, by_recorder: ByRecorder) -> dict[_Version, list[Reading]]:
        """The readings of each version. Within one, two devices of the same name do not add up."""
        by_version: dict[_Version, dict[sources.Identity, list[Reading]]] = defaultdict(dict)
        for recorder, readings in by_recorder.items():
            source = self.identities[recorder.source_id]
            for file_key in recorder.files or [None]:
                version = _Version(recorder.feed, recorder.form, recorder.is_part, file_key)
                by_version[version].setdefault(source, []).extend(readings)
        versions = {}
        for version, by_source in by_version.items():
            versions[version] = sums.as_one_source([by_source[source] for source in sorted(by_source)])
        return versions

    def _look_up_sources(self, source_ids: Collection[int]) -> None:
        if unknown := set(source_ids) - self.identities.keys():
            self.identities |= sources.identities(self.person.pk, unknown)

    def _look_up_devices(self, device_ids: set[int | None]) -> None:
        unknown = list(device_ids - self.device_names.keys())
        self.device_names.update(select_in(_DEVICES, [self.person.pk], unknown))


def _largest_of_versions(versions: dict[_Version, list[Reading]], edges: Sequence[int]) -> list[Reading]:
    """Of the readings that are spread over a time, those of the version with the most for that time."""
    # Cut at the edges first, so that a day's total depends on no other day's rows.
    by_interval: dict[int, list[tuple[Feed, list[Reading]]]] = defaultdict(list)
    for version, readings in versions.items():
        spread = list(filter(sums.is_spread, readings))
        for index, pieces in sums.shares([spread], edges).items():
            by_interval[index].append((version.feed, sorted(pieces)))

    counted = []
    for candidates in by_interval.values():
        rivals = _without_repeated_files(candidates)
        counted += overlaps.largest(sorted(rivals, key=_finest_first))
    return counted


def _finest_first(readings: list[Reading]) -> tuple[int, list[Reading]]:
    longest = max(end - start for start, end, _ in readings)
    return longest, readings


def _without_repeated_files(versions: list[tuple[Feed, list[Reading]]]) -> list[list[Reading]]:
    """The versions, without those of files that another file of their feed repeats whole."""
    kept: list[tuple[Feed, list[Reading]]] = []
    for feed, readings in sorted(versions, key=lambda version: -len(version[1])):
        if feed.comes_in_files:
            longer = [other for other_feed, other in kept if other_feed is feed]
            if any(Counter(readings) <= Counter(other) for other in longer):
                continue
        kept.append((feed, readings))
    return [readings for _, readings in kept]
