"""From sleep samples to nights."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import Annotated

from msgspec import Meta

from accounts.models import Person
from database.bulk import Row, select
from ingest import catalog, sources
from ingest.days.rules import Interval, merged
from ingest.instants import DAY, HOUR, MINUTE, local_date
from ingest.models import Kind
from productapi.queries import types
from productapi.queries.ranges import Days
from productapi.queries.shapes import Ms, Shape

IN_BED, UNSPECIFIED, AWAKE, CORE, DEEP, REM = range(6)
# Where one source's stages overlap, the one that comes first in this list counts.
PRECEDENCE = (DEEP, REM, CORE, AWAKE, UNSPECIFIED)
GAP = 3 * HOUR
MARGIN = 36 * HOUR
_SAMPLES = f"""SELECT start_us, end_us, value, source_id FROM ingest_sample
    WHERE type_id = %s AND start_us >= %s AND start_us < %s
        AND kind = {Kind.CATEGORY} AND value BETWEEN {IN_BED} AND {REM}
        AND end_us - start_us BETWEEN 0 AND {DAY}
    ORDER BY start_us"""


class SleepStages(Shape):
    """Minutes, from the one source that recorded the most sleep."""

    core: float
    deep: float
    rem: float
    unspecified: float
    awake: float


class SleepNight(Shape):
    date: Annotated[date, Meta(description="The local date of waking.")]
    start: Ms
    end: Ms
    in_bed_minutes: Annotated[float, Meta(description="The most that any one source recorded.")]
    asleep_minutes: Annotated[float, Meta(description="All stages but awake.")]
    stages: SleepStages
    sources: Annotated[int, Meta(description="How many sources have samples in this night.")]


def nights(person: Person, days: Days) -> list[SleepNight]:
    type_info = types.stored(person, [catalog.SLEEP])
    if not type_info:
        return []
    start, end = days.span(person.zone)
    rows = select(_SAMPLES, [type_info[0].id, start - MARGIN, end + MARGIN])
    # After the rows, since a batch that arrives in between may bring a new source.
    identities = sources.identities(person.pk)
    found = []
    for samples, last in _sessions(rows):
        if start <= last < end:
            found.append(_night(samples, last, local_date(last, person.zone), identities))
    return found


def longest_by_date(found: list[SleepNight]) -> dict[date, SleepNight]:
    """Each date's longest sleep, without naps and without nights that have only time in bed."""
    ordered = sorted(found, key=lambda night: (night.date, night.asleep_minutes))
    return {night.date: night for night in ordered if night.asleep_minutes}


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


def _night(samples: list[Row], last: int, day: date, identities: dict[int, sources.Identity]) -> SleepNight:
    by_source: dict[sources.Identity, list[list[Interval]]] = defaultdict(lambda: [[] for _ in range(6)])
    for start, end, stage, source_id in samples:
        by_source[identities[source_id]][int(stage)].append((start, end))
    in_bed = max(_length(merged(by_stage[IN_BED])) for by_stage in by_source.values())
    best = max((_stage_lengths(by_source[source]) for source in sorted(by_source)), key=_asleep_and_staged)
    stages = SleepStages(*(best[stage] / MINUTE for stage in (CORE, DEEP, REM, UNSPECIFIED, AWAKE)))
    asleep = _asleep_and_staged(best)[0] / MINUTE
    return SleepNight(
        day, samples[0][0] // 1000, last // 1000, in_bed / MINUTE, asleep, stages, len(by_source)
    )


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
