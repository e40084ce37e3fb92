"""Reads a cumulative type's samples and ranks their sources, to total them by day or by hour."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from database.bulk import execute as select
from database.bulk import select_in
from ingest import sent, sources
from ingest.batch import IMPORT_PREFIX_BYTES
from ingest.days import buckets, sums
from ingest.days.rules import Reading
from ingest.instants import SECOND
from ingest.models import Kind, SampleType

_SAMPLES = f"""SELECT start_us, end_us, value, source_id, device_id, CAST(user_entered AS INTEGER),
        CASE WHEN imported_by_id IS NULL THEN NULL
            WHEN substr(uuid, 1, {sent.MARK_BYTES}) = %s THEN substr(uuid, 1, {sent.PREFIX_BYTES})
            ELSE substr(uuid, 1, {IMPORT_PREFIX_BYTES}) END
    FROM ingest_sample WHERE type_id = %s AND start_us >= %s AND start_us < %s
        AND kind = {Kind.QUANTITY} AND value IS NOT NULL AND NOT {buckets.IS_BUCKET}"""


class _Recorder(NamedTuple):
    source_id: int
    device_id: int | None
    by_hand: bool
    # None if synced, else its `import_prefix`, which unlike an import's id survives a takeout.
    way: bytes | None


class Totals:
    """For one person, within one transaction or request. It remembers the sources that it has looked up."""

    def __init__(self, person_id: int) -> None:
        self.person_id = person_id
        self.identities: dict[int, sources.Identity] = {}
        self.devices: dict[int | None, str | None] = {None: None}

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, float]:
        """The total between each two neighbouring instants, keyed by the index of the first."""
        # A second more on each side, for the tolerance of sums.Containers.
        span = edges[0] - sample_type.longest_us - SECOND, edges[-1] + SECOND
        grouped = defaultdict(list)
        rows = select(_SAMPLES, [sent.SAMPLE_MARK, sample_type.pk, *span, sent.BUCKET_MARK])
        for start, end, value, source, device, by_hand, way in rows:
            grouped[source, device, by_hand, way].append((start, end, value))
        by_recorder = {_Recorder(*key): readings for key, readings in grouped.items()}
        by_interval = buckets.by_interval(sample_type, edges)
        self._look_up(list(by_recorder))
        found = sums.daily_sums(self._ranked(by_recorder), edges)
        if by_interval:
            rivals = self._ranked(
                {key: own for key, own in by_recorder.items() if key.way != sent.TYPED_HERE}
            )
            for index, own in by_interval.items():
                more = buckets.surplus(own, rivals, (edges[index], edges[index + 1]))
                found[index] = found.get(index, 0) + more
        return found

    def _ranked(self, by_recorder: dict[_Recorder, list[Reading]]) -> list[list[Reading]]:
        """The readings of each source, best source first."""
        containers = self._containers(by_recorder)
        by_rank: dict[tuple[int, str, str, str], list[Reading]] = defaultdict(list)
        for recorder, readings in by_recorder.items():
            name, bundle_id = identity = self.identities[recorder.source_id]
            if longer := containers.get(identity):
                readings = [reading for reading in readings if not longer.contain(reading, recorder.way)]
            tier = sources.tier(self.devices[recorder.device_id], name, recorder.by_hand)
            by_rank[tier, sources.plain_name(name), name, bundle_id] += readings
        return [by_rank[rank] for rank in sorted(by_rank)]

    def _look_up(self, recorders: list[_Recorder]) -> None:
        if source_ids := {recorder.source_id for recorder in recorders} - self.identities.keys():
            self.identities |= sources.identities(self.person_id, source_ids)
        device_ids = list({recorder.device_id for recorder in recorders} - self.devices.keys())
        sql = "SELECT id, name FROM ingest_device WHERE person_id = %s AND id"
        self.devices.update(select_in(sql, [self.person_id], device_ids))

    def _containers(
        self, by_recorder: dict[_Recorder, list[Reading]]
    ) -> dict[sources.Identity, sums.Containers]:
        """For the sources whose samples came in more than one way."""
        if len({recorder.way for recorder in by_recorder}) < 2:
            return {}
        by_source: dict[sources.Identity, dict[Hashable, list[Reading]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for recorder, readings in by_recorder.items():
            by_source[self.identities[recorder.source_id]][recorder.way] += readings
        return {source: sums.Containers(by_way) for source, by_way in by_source.items() if len(by_way) > 1}
