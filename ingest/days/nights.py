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
# One source's intervals, indexed by stage. They may overlap.
Timeline = list[list[Interval]]


class Night(NamedTuple):
    """Lengths are in microseconds. The stages are those of the source that recorded the most sleep."""

    day: int
    start: int
    end: int
    in_bed: int
    stage_lengths: dict[int, int]
    # Empty for a night that was sent only as totals.
    intervals: Timeline
    sources: int

    @property
    def asleep(self) -> int:
        return _asleep(self.stage_lengths)


def ending_between(person: Person, sleep: stored.Type, start: int, end: int) -> list[Night]:
    """The nights and naps that end in this time, oldest first."""
    span = start - MARGIN, end + MARGIN
    zone = person.zone
    rows = execute(_SAMPLES, [sleep.id, *span])
    # After the rows, since a batch that arrives in between may bring a new source.
    identities = sources.identities(person.pk, {source_id for *_, source_id in rows})
    # Totals take part in forming nights, as rows with no stage, and with their figures in the source's place.
    for total in stored.counted_around(sleep, *span, zone):
        if 0 <= total.length <= DAY:
            rows.append((total.start, total.end, None, total.figures))
    rows.sort(key=itemgetter(0))

    nights = []
    for samples, night_end in _sessions(rows):
        if start <= night_end < end:
            nights.append(_night(samples, night_end, zone, identities))
    return nights


def exclusive(by_stage: Timeline) -> dict[int, list[Interval]]:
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


def _night(samples: list[Row], end: int, zone: str, identities: dict[int, sources.Identity]) -> Night:
    day = local_day(end, zone)
    # So that a night is the same whichever range of days it was read for.
    earliest = midnight(day, zone) - MARGIN
    if samples[0][0] < earliest:
        samples = [sample for sample in samples if sample[0] >= earliest]

    timelines = _timelines(samples, identities)
    totals = _totals(samples)
    in_bed = totals[IN_BED]
    for timeline in timelines:
        in_bed = max(in_bed, _length(merged(timeline[IN_BED])))

    lengths = {stage: totals[stage] for stage in PRECEDENCE}
    intervals = _empty_timeline()
    if timelines:
        measured = [(_stage_lengths(timeline), timeline) for timeline in timelines]
        best_lengths, best_timeline = max(measured, key=lambda pair: _asleep_and_staged(pair[0]))
        # Totals are mostly those of the same samples, so they must have clearly more sleep to count instead.
        if _asleep(lengths) <= _asleep(best_lengths) + MINUTE:
            lengths, intervals = best_lengths, best_timeline
    return Night(day, samples[0][0], end, in_bed, lengths, intervals, max(len(timelines), 1))


def _empty_timeline() -> Timeline:
    return [[] for _ in _KEYS]


def _timelines(samples: list[Row], identities: dict[int, sources.Identity]) -> list[Timeline]:
    """What each source recorded of one night."""
    by_source: dict[sources.Identity, Timeline] = defaultdict(_empty_timeline)
    for start, end, stage, source_id in samples:
        if stage is not None:
            by_source[identities[source_id]][int(stage)].append((start, end))

    # Rows that have only a source's name complete the night of each source of that name.
    for source in list(by_source):
        namesakes = [other for other in by_source if sources.may_be(source, other)]
        if not namesakes:
            continue
        for stage, intervals in enumerate(by_source.pop(source)):
            for namesake in namesakes:
                by_source[namesake][stage] += intervals
    return [by_source[source] for source in sorted(by_source)]


def _totals(samples: list[Row]) -> dict[int, int]:
    """The length of each stage by a night's totals. Of overlapping ones, the best counts."""
    measured = []
    for start, end, stage, figures in samples:
        if stage is None:
            measured.append((start, end, _within(end - start, figures)))
    measured.sort(key=lambda total: _asleep_and_staged(total[2]), reverse=True)

    totals = {stage: 0 for stage, _ in _KEYS}
    taken: list[Interval] = []
    for start, end, lengths in measured:
        if any(start < taken_end and taken_start < end for taken_start, taken_end in taken):
            continue
        taken.append((start, end))
        for stage in totals:
            totals[stage] += lengths[stage]
    return totals


def _within(span: int, figures: dict[str, float]) -> dict[int, int]:
    """The length of each stage of one total, cut down so that they fit into its span."""
    lengths = {}
    for stage, key in _KEYS:
        stated = max(figures.get(key, 0) * MINUTE, 0)
        lengths[stage] = round(min(stated, span))
    asleep, staged = _asleep_and_staged(lengths)
    if asleep > span and lengths[UNSPECIFIED] >= staged:
        # Then the unspecified time is the whole sleep, and includes the stages.
        lengths[UNSPECIFIED] -= staged
        asleep -= staged
    if asleep > span:
        for stage in (UNSPECIFIED, CORE, DEEP, REM):
            lengths[stage] = lengths[stage] * span // asleep
    lengths[AWAKE] = min(lengths[AWAKE], max(span - asleep, 0))
    return lengths


def _stage_lengths(by_stage: Timeline) -> dict[int, int]:
    """How long each stage lasted, with each instant counted for one stage."""
    lengths = dict.fromkeys(PRECEDENCE, 0)
    taken_length = 0
    taken: list[Interval] = []
    for stage in PRECEDENCE:
        if by_stage[stage]:
            taken = merged(taken + by_stage[stage])
            lengths[stage] = _length(taken) - taken_length
            taken_length += lengths[stage]
    return lengths


def _asleep(lengths: dict[int, int]) -> int:
    return _asleep_and_staged(lengths)[0]


def _asleep_and_staged(lengths: dict[int, int]) -> tuple[int, int]:
    """The time asleep, and how much of it has a known stage. It sorts the better record last."""
    staged = lengths[CORE] + lengths[DEEP] + lengths[REM]
    return staged + lengths[UNSPECIFIED], staged


def _length(intervals: list[Interval]) -> int:
    return sum([end - start for start, end in intervals])
