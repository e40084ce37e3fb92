"""Groups sleep samples into nights, and measures each night's stages."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from database.bulk import Row, select
from ingest import sources
from ingest.days.rules import Interval, merged
from ingest.days.sums import Cover
from ingest.instants import DAY, HOUR, local_day, midnight
from ingest.models import Kind

IN_BED, UNSPECIFIED, AWAKE, CORE, DEEP, REM = range(6)
# Where one source's stages overlap, the one that comes first in this list counts.
PRECEDENCE = (DEEP, REM, CORE, AWAKE, UNSPECIFIED)
# A longer break starts a new night.
GAP = 3 * HOUR
# A night includes samples that start up to this long before the day on which it ends.
MARGIN = 36 * HOUR
_SAMPLES = f"""SELECT start_us, end_us, value, source_id FROM ingest_sample
    WHERE type_id = %s AND start_us >= %s AND start_us < %s
        AND kind = {Kind.CATEGORY} AND value BETWEEN {IN_BED} AND {REM}
        AND end_us - start_us BETWEEN 0 AND {DAY}
    ORDER BY start_us"""


class Night(NamedTuple):
    """Lengths are in microseconds. The stages are those of the source that recorded the most sleep."""

    day: int
    start: int
    end: int
    in_bed: int
    stage_lengths: dict[int, int]
    # Indexed by stage. They may overlap.
    intervals: list[list[Interval]]
    sources: int

    @property
    def asleep(self) -> int:
        return _asleep_and_staged(self.stage_lengths)[0]


def ending_between(person_id: int, type_id: int, start: int, end: int, zone: str) -> list[Night]:
    rows = select(_SAMPLES, [type_id, start - MARGIN, end + MARGIN])
    # After the rows, since a batch that arrives in between may bring a new source.
    identities = sources.identities(person_id, {source_id for *_, source_id in rows})
    return [
        _night(samples, last, zone, identities) for samples, last in _sessions(rows) if start <= last < end
    ]


def exclusive(by_stage: list[list[Interval]]) -> dict[int, list[Interval]]:
    """Each stage's intervals, without the time that a stage of higher precedence has."""
    edges = sorted({edge for stage in PRECEDENCE for interval in by_stage[stage] for edge in interval})
    covers = {stage: Cover(by_stage[stage]) for stage in PRECEDENCE}
    pieces: dict[int, list[Interval]] = {stage: [] for stage in PRECEDENCE}
    for start, end in pairwise(edges):
        present = [stage for stage, cover in covers.items() if cover.before(end) > cover.before(start)]
        if present:
            pieces[present[0]].append((start, end))
    return {stage: merged(intervals) for stage, intervals in pieces.items()}


def _sessions(samples: list[Row]) -> Iterator[tuple[list[Row], int]]:
    """The samples of each night, and its end."""
    if not samples:
        return
    first, last = 0, samples[0][1]
    for index, (start, end, _, _) in enumerate(samples):
        if start - last > GAP:
            yield samples[first:index], last
            first = index
        if end > last:
            last = end
    yield samples[first:], last


def _night(samples: list[Row], last: int, zone: str, identities: dict[int, sources.Identity]) -> Night:
    day = local_day(last, zone)
    # So that a night is the same whichever range of days it was read for.
    if samples[0][0] < (earliest := midnight(day, zone) - MARGIN):
        samples = [sample for sample in samples if sample[0] >= earliest]
    by_source: dict[sources.Identity, list[list[Interval]]] = defaultdict(lambda: [[] for _ in range(6)])
    for start, end, stage, source_id in samples:
        by_source[identities[source_id]][int(stage)].append((start, end))
    in_bed = max(_length(merged(by_stage[IN_BED])) for by_stage in by_source.values())
    lengths = {source: _stage_lengths(by_source[source]) for source in sorted(by_source)}
    best = max(lengths, key=lambda source: _asleep_and_staged(lengths[source]))
    return Night(day, samples[0][0], last, in_bed, lengths[best], by_source[best], len(by_source))


def _stage_lengths(by_stage: list[list[Interval]]) -> dict[int, int]:
    lengths, taken_length = dict.fromkeys(PRECEDENCE, 0), 0
    taken: list[Interval] = []
    for stage in PRECEDENCE:
        if by_stage[stage]:
            taken = merged(taken + by_stage[stage])
            lengths[stage] = _length(taken) - taken_length
            taken_length += lengths[stage]
    return lengths


def _asleep_and_staged(lengths: dict[int, int]) -> tuple[int, int]:
    staged = lengths[CORE] + lengths[DEEP] + lengths[REM]
    return staged + lengths[UNSPECIFIED], staged


def _length(intervals: list[Interval]) -> int:
    return sum([end - start for start, end in intervals])
