"""Groups sleep samples into nights, and measures each night's stages."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from accounts.models import Person
from database.bulk import Row, execute
from ingest import sources
from ingest.catalog import AWAKE, CORE, DEEP, IN_BED, REM, UNSPECIFIED
from ingest.days import stored
from ingest.feeds import forms
from ingest.instants import DAY, HOUR, MINUTE, local_day, midnight
from ingest.merge.intervals import Cover, Interval, merged
from ingest.models import Kind

# Where one source's stages overlap, the one that comes first in this list counts.
PRECEDENCE = (DEEP, REM, CORE, AWAKE, UNSPECIFIED)
# A longer break starts a new night.
GAP = 3 * HOUR
# A night includes samples that start up to this long before the day on which it ends.
MARGIN = 36 * HOUR
_KEYS = list(enumerate(forms.SLEEP_MINUTES))
_SAMPLES = f"""SELECT start_us, end_us, value, source_id FROM ingest_sample
    WHERE type_id = %s AND start_us >= %s AND start_us < %s
        AND kind = {Kind.CATEGORY} AND value BETWEEN {IN_BED} AND {REM}
        AND end_us - start_us BETWEEN 0 AND {DAY} AND {stored.IS_PLAIN}
    ORDER BY start_us"""


class Night(NamedTuple):
    """Lengths are in microseconds. The stages are those of the source that recorded the most sleep."""

    day: int
    start: int
    end: int
    in_bed: int
    stage_lengths: dict[int, int]
    # Indexed by stage. They may overlap. All are empty for a night that was sent only as totals.
    intervals: list[list[Interval]]
    sources: int

    @property
    def asleep(self) -> int:
        return _asleep_and_staged(self.stage_lengths)[0]


def ending_between(person: Person, sleep: stored.Type, start: int, end: int) -> list[Night]:
    span, zone = (start - MARGIN, end + MARGIN), person.zone
    rows = execute(_SAMPLES, [sleep.id, *span])
    # After the rows, since a batch that arrives in between may bring a new source.
    identities = sources.identities(person.pk, {source_id for *_, source_id in rows})
    if totals := [one for one in stored.counted_around(sleep, *span, zone) if 0 <= one.length <= DAY]:
        # Totals take part in forming nights, as rows without a stage.
        rows = sorted(rows + [(*one.span, None, one.figures) for one in totals], key=itemgetter(0))
    return [
        _night(samples, last, zone, identities) for samples, last in _sessions(rows) if start <= last < end
    ]


def exclusive(by_stage: list[list[Interval]]) -> dict[int, list[Interval]]:
    """Each stage's intervals, without the time that a stage of higher precedence has."""
    edges = sorted({edge for stage in PRECEDENCE for interval in by_stage[stage] for edge in interval})
    covers = {stage: Cover(by_stage[stage]) for stage in PRECEDENCE}
    pieces: dict[int, list[Interval]] = {stage: [] for stage in PRECEDENCE}
    for start, end in pairwise(edges):
        present = [stage for stage, cover in covers.items() if cover.within(start, end)]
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
    for start, end, stage, source in samples:
        if stage is not None:
            by_source[identities[source]][int(stage)].append((start, end))
    totals = _totals([(start, end, figures) for start, end, stage, figures in samples if stage is None])
    in_bed = max([totals[IN_BED], *(_length(merged(by_stage[IN_BED])) for by_stage in by_source.values())])
    timelines = [(_stage_lengths(by_source[source]), by_source[source]) for source in sorted(by_source)]
    best = max(timelines, key=lambda timeline: _asleep_and_staged(timeline[0]), default=None)
    # Totals are mostly those of the same samples, so they must have clearly more sleep to count instead.
    lengths = {stage: totals[stage] for stage in PRECEDENCE}
    if not best or _asleep_and_staged(lengths)[0] > _asleep_and_staged(best[0])[0] + MINUTE:
        best = lengths, [[] for _ in range(6)]
    return Night(day, samples[0][0], last, in_bed, *best, max(len(by_source), 1))


def _totals(buckets: list[tuple[int, int, dict[str, float]]]) -> dict[int, int]:
    """The length of each stage. Of totals that overlap, such as a watch's and a ring's, the best counts."""
    measured = [(start, end, _within(end - start, figures)) for start, end, figures in buckets]
    totals = {stage: 0 for stage, _ in _KEYS}
    taken: list[Interval] = []
    for start, end, lengths in sorted(measured, key=lambda one: _asleep_and_staged(one[2]), reverse=True):
        if not any(start < last and first < end for first, last in taken):
            taken.append((start, end))
            totals = {stage: totals[stage] + lengths[stage] for stage in totals}
    return totals


def _within(span: int, figures: dict[str, float]) -> dict[int, int]:
    """No total exceeds its own span."""
    lengths = {stage: round(min(max(figures.get(key, 0) * MINUTE, 0), span)) for stage, key in _KEYS}
    asleep, staged = _asleep_and_staged(lengths)
    if asleep > span and lengths[UNSPECIFIED] >= staged:
        # Then the unspecified time is the whole sleep, and includes the stages.
        lengths[UNSPECIFIED], asleep = lengths[UNSPECIFIED] - staged, asleep - staged
    for stage in (UNSPECIFIED, CORE, DEEP, REM) if asleep > span else ():
        lengths[stage] = lengths[stage] * span // asleep
    lengths[AWAKE] = min(lengths[AWAKE], max(span - asleep, 0))
    return lengths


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
