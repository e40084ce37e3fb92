"""Readings past the catalog's thresholds, or outside the person's own range."""

from datetime import date
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from productapi.findings.shapes import (
    MAX_TIMES,
    Code,
    Finding,
    FindingReading,
    FindingTime,
    Level,
    ReadingFigures,
    Side,
    alerting_level,
    is_recent,
)
from productapi.findings.topics import topic_of
from productapi.queries import history, monitor_limits, pressure, samples, targets, types
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days
from productapi.queries.targets import Target

_SIDES: tuple[Side, ...] = ("below", "above")
# Readings outside a range keep happening if they are on this many days.
_REPEATED_DAYS = 3
# More readings than this are also given as a share.
_MANY = 20
# A monitor takes more readings a day than this, and nearly everyone has a few of them outside a range.
_MONITOR_READINGS = 24
# The consensus targets for glucose: under 4% of the time below range, and under 25% above.
_MONITOR_SHARES = {"below": 0.04, "above": 0.25}


class _Beyond(NamedTuple):
    """A reading, and the limit that it passed."""

    info: types.TypeInfo
    outside: targets.Outside
    limit: float
    excess: float
    at: FindingTime
    day: date
    out_of_range: monitor_limits.OutOfRange | None

    @property
    def is_alerting(self) -> bool:
        thresholds = catalog.entry_of(self.info.identifier).alert
        return targets.within(thresholds).side(self.outside.value) == self.outside.side


def within(person: Person, days: Days, ranges: targets.Targets) -> list[Finding]:
    # Changing a range does not change the person's version, so the ranges are part of the question.
    own_ranges = tuple((name, ranges[name]) for name in sorted(ranges) if ranges[name])
    return _within(person, days, own_ranges, ranges.age)


@until_changed
def _within(
    person: Person, days: Days, own_ranges: tuple[tuple[str, Target], ...], age: int | None
) -> list[Finding]:
    ranges = dict(own_ranges)
    marks = {name: targets.marked(name, age) for name, entry in catalog.entries().items() if entry.marked}
    measures: dict[tuple[str, ...], list[types.TypeInfo]] = {}
    for info in types.stored(person, sorted({*marks, *ranges})):
        identifiers: tuple[str, ...] = (info.identifier,)
        if info.identifier in pressure.HALVES:
            identifiers = pressure.HALVES
        measures.setdefault(identifiers, []).append(info)

    findings = []
    for identifiers, infos in measures.items():
        all_marked = _beyond(person, infos, days, marks)
        all_outside = _beyond(person, infos, days, ranges)
        for side in _SIDES:
            marked = all_marked[side]
            if marked:
                level = _marked_level(marked, days.last)
                figures = _figures(person, marked, side, days.last, None, includes_marked=False)
                findings.append(_finding("markedReading", level, identifiers, marked, figures))
            outside = all_outside[side]
            marked_times = {reading.at for reading in marked}
            if any(reading.at not in marked_times for reading in outside):
                level, share = _outside_level_and_share(person, outside, side, days, ranges)
                includes_marked = any(reading.at in marked_times for reading in outside)
                figures = _figures(person, outside, side, days.last, share, includes_marked)
                findings.append(_finding("outsideRange", level, identifiers, outside, figures))
    return findings


def _beyond(
    person: Person, infos: list[types.TypeInfo], days: Days, limits: dict[str, Target]
) -> dict[str, list[_Beyond]]:
    """Returns each side's readings, newest first. Of a blood pressure, only the half that is further out."""
    span = days.span(person.zone)
    by_start: dict[str, dict[int, _Beyond]] = {side: {} for side in _SIDES}
    for info in infos:
        target = limits.get(info.identifier)
        if not target:
            continue
        all_outside = targets.outside(info, span, target)
        if not all_outside:
            continue
        bucket_ends = samples.bucket_ends(info, span)
        at_limit = monitor_limits.within(person, info, span)
        for outside in all_outside:
            limit = target.low if outside.side == "below" else target.high
            at = FindingTime.of(outside.start_us, bucket_ends.get(outside.sample_id, 0))
            reading = _Beyond(
                info,
                outside,
                limit or 0,
                target.excess(at_limit.rank(outside.sample_id, outside.value)),
                at,
                at.day(person.zone),
                at_limit.of_sample(outside.sample_id),
            )
            other = by_start[outside.side].get(outside.start_us)
            if other is None or reading.excess > other.excess:
                by_start[outside.side][outside.start_us] = reading

    newest_first = {}
    for side, readings in by_start.items():
        newest_first[side] = [readings[start] for start in sorted(readings, reverse=True)]
    return newest_first


def _marked_level(newest_first: list[_Beyond], last: date) -> Level:
    for reading in newest_first:
        if reading.is_alerting:
            return alerting_level(reading.day, last)
    return "watch"


def _outside_level_and_share(
    person: Person, readings: list[_Beyond], side: Side, days: Days, ranges: dict[str, Target]
) -> tuple[Level, float | None]:
    """The share is given only where the readings are many."""
    keeps_happening = len({reading.day for reading in readings}) >= _REPEATED_DAYS
    is_many = len(readings) > _MANY
    if not keeps_happening and not is_many:
        return "note", None

    info, span = readings[0].info, days.span(person.zone)
    total = samples.readings(info.id, span).count()
    share = len(readings) / max(total, len(readings))
    if targets.is_by_time(info.identifier):
        shares = targets.shares(person, info, span, ranges[info.identifier])
        share = (shares.below if side == "below" else shares.above) / (sum(shares) or 1)
    is_monitor = total > _MONITOR_READINGS * len(history.series(person, info, days).days)
    if is_monitor and share < _MONITOR_SHARES[side]:
        keeps_happening = False
    return ("watch" if keeps_happening else "note"), (share if is_many else None)


def _figures(
    person: Person,
    newest_first: list[_Beyond],
    side: Side,
    last: date,
    share: float | None,
    includes_marked: bool,
) -> ReadingFigures:
    worst = max(newest_first, key=lambda reading: reading.excess)
    recent = [reading for reading in newest_first if is_recent(reading.day, last)]
    worst_recent = max(recent, key=lambda reading: reading.excess, default=None)
    # They are often one reading, whose other half is then looked up once.
    shapes = {
        reading: _shape(person, reading) for reading in {worst, newest_first[0], worst_recent} if reading
    }
    return ReadingFigures(
        unit=worst.info.unit,
        side=side,
        limit=worst.limit,
        is_alerting=worst.is_alerting,
        includes_marked=includes_marked,
        count=len(newest_first),
        days=len({reading.day for reading in newest_first}),
        worst=shapes[worst],
        latest=shapes[newest_first[0]],
        worst_recent=shapes[worst_recent] if worst_recent else None,
        share=share,
    )


def _shape(person: Person, reading: _Beyond) -> FindingReading:
    identifier, value = reading.info.identifier, reading.outside.value
    if pair := pressure.pair_of(person, identifier, reading.outside.start_us, value):
        return FindingReading(identifier, value, reading.at, pair.systolic, pair.diastolic)
    return FindingReading(identifier, value, reading.at, out_of_range=reading.out_of_range)


def _finding(
    code: Code,
    level: Level,
    identifiers: tuple[str, ...],
    newest_first: list[_Beyond],
    figures: ReadingFigures,
) -> Finding:
    return Finding(
        code=code,
        topic=topic_of(identifiers[0]),
        level=level,
        identifiers=identifiers,
        start=newest_first[-1].day,
        end=newest_first[0].day,
        key=f"{code}:{figures.side}:{identifiers[0]}",
        figures=figures,
        times=tuple(reading.at for reading in newest_first[:MAX_TIMES]),
    )
