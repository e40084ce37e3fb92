"""Readings past the catalog's thresholds, or outside the person's own range."""

from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from productapi.queries import pressure, samples, targets, types
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span
from productapi.queries.targets import Outside, Target


class Extreme(NamedTuple):
    """A type's readings on one side. Blood pressure goes by its upper half."""

    type_info: types.TypeInfo
    side: str
    # Past the catalog's threshold. Otherwise they are only outside the person's range.
    is_marked: bool
    worst: Outside
    # Both halves of the worst, for blood pressure.
    pair: pressure.BloodPressure | None
    readings: int
    # Of the worst and of the latest: its start, and the end of its bucket or 0.
    worst_time: tuple[int, int]
    latest_time: tuple[int, int]


class Findings(NamedTuple):
    extremes: list[Extreme]
    # By identifier, for the types that have a range.
    shares: dict[str, targets.Shares]


def within(person: Person, days: Days, ranges: targets.Targets) -> Findings:
    return _within(person, days, tuple(sorted(ranges.items(), key=lambda item: item[0])))


@until_changed
def _within(person: Person, days: Days, own: tuple[tuple[str, Target], ...]) -> Findings:
    span, ranges = days.span(person.zone), {name: target for name, target in own if target}
    marks = {name: targets.within(entry.marked) for name, entry in catalog.entries().items() if entry.marked}
    found: dict[tuple[str, str], list[tuple[bool, float, Outside, types.TypeInfo]]] = {}
    shares = {}
    for info in types.stored(person, list({*marks, *ranges})):
        for is_marked, target in ((True, marks.get(info.identifier)), (False, ranges.get(info.identifier))):
            if not target:
                continue
            for one in targets.outside(info, span, target):
                name = catalog.SYSTOLIC if info.identifier in pressure.HALVES else info.identifier
                found.setdefault((name, one.side), []).append(
                    (is_marked, target.excess(one.value), one, info)
                )
        if info.identifier in ranges:
            shares[info.identifier] = targets.shares(info, span, ranges[info.identifier])
    extremes = []
    for (_, side), readings in found.items():
        is_marked, _, worst, info = max(readings)
        alike = {one.start_us: (own, one) for marked, _, one, own in readings if marked == is_marked}
        times = _time_of(info, worst), _time_of(*alike[max(alike)])
        extremes.append(
            Extreme(
                info,
                side,
                is_marked,
                worst,
                pressure.pair_of(person, info.identifier, worst.start_us, worst.value),
                len(alike),
                *times,
            )
        )
    return Findings(sorted(extremes, key=lambda one: (not one.is_marked, -one.latest_time[0])), shares)


def _time_of(info: types.TypeInfo, one: Outside) -> tuple[int, int]:
    return one.start_us, samples.bucket_ends(info, Span(one.start_us, one.start_us + 1)).get(one.sample_id, 0)
