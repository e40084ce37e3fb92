"""Periods and cycles, from menstrual flow and from Android's period records. Nothing is predicted."""

from datetime import date
from statistics import median
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from ingest.instants import DAY, HOUR, local_day
from productapi.analysis import cycles
from productapi.queries import samples, types
from productapi.queries.ranges import Days, Span, days_until

TYPES = (catalog.FLOW, catalog.PERIODS)
# HealthKit's numbers. A period record does not say how heavy a day was.
UNSPECIFIED, LIGHT, MEDIUM, HEAVY = 1, 2, 3, 4
# A month holds too few cycles to say what is usual.
LEAST_DAYS = 365
# A longer record was probably never ended, so only its first day is known.
_LONGEST_RECORD = 31 * DAY


class MenstrualPeriod(NamedTuple):
    days: Days
    heaviest_flow: int
    # The days until the next period, if there has been one.
    cycle_length: int | None
    # Whether that is long enough to be two cycles.
    is_long: bool


class UsualLength(NamedTuple):
    """Of the cycles that are not unusually long."""

    median: float
    shortest: int
    longest: int
    cycles: int


class Cycles(NamedTuple):
    days: Days
    # Those that touch the days, oldest first.
    periods: list[MenstrualPeriod]
    # However long before the days it was.
    last_period: Days | None
    usual: UsualLength | None
    other_bleeding: list[Days]


def flow_by_day(person: Person, until: date) -> dict[int, int]:
    """The heaviest flow that any feed has for each day with bleeding. "None" is no bleeding."""
    span = Span(end=Days(until, until).span(person.zone).end)
    flows: dict[int, int] = {}
    for type_info in types.stored(person, TYPES):
        rows = samples.newest_first(type_info.id, span).values_list("start_us", "end_us", "value")
        for start, end, value in rows:
            flow = value if type_info.identifier == catalog.FLOW else UNSPECIFIED
            if flow not in (UNSPECIFIED, LIGHT, MEDIUM, HEAVY):
                continue
            for day in _days_of(start, end, person.zone):
                if day <= until.toordinal():
                    flows[day] = max(flows.get(day, 0), int(flow))
    return flows


def within(person: Person, days: Days) -> Cycles:
    """All earlier entries are read too, so that a period is not cut at the first of the days."""
    flows = flow_by_day(person, days.last)
    every_period, other = cycles.periods_and_other_bleeding(
        {day: flow == LIGHT for day, flow in flows.items()}, _marked_starts(person, days.last)
    )
    shown = [period for period in every_period if period.last >= days.first.toordinal()]
    lengths = cycles.lengths(shown)
    long_lengths = cycles.unusually_long(lengths)

    periods = []
    for index, period in enumerate(shown):
        length = lengths[index] if index < len(lengths) else None
        heaviest = max(flows.get(day, 0) for day in range(period.first, period.last + 1))
        periods.append(MenstrualPeriod(_dates(period), heaviest, length, length in long_lengths))

    usual = None
    ordinary = [length for length in lengths if length not in long_lengths]
    if len(ordinary) > 1:
        usual = UsualLength(median(ordinary), min(ordinary), max(ordinary), len(ordinary))
    return Cycles(
        days=days,
        periods=periods,
        last_period=_dates(every_period[-1]) if every_period else None,
        usual=usual,
        other_bleeding=[_dates(bleeding) for bleeding in other if bleeding.last >= days.first.toordinal()],
    )


def of_a_year_or_more(person: Person, days: Days) -> Cycles:
    return within(person, Days(min(days.first, days_until(days.last, LEAST_DAYS).first), days.last))


def _marked_starts(person: Person, until: date) -> set[int]:
    """The days that HealthKit marks as the first of a cycle."""
    span = Span(end=Days(until, until).span(person.zone).end)
    starts: set[int] = set()
    for type_info in types.stored(person, [catalog.FLOW]):
        for sample in samples.newest_first(type_info.id, span).prefetch_related("metadata_keys"):
            # An export writes the flag as text.
            if sample.metadata.get("HKMenstrualCycleStart") in (True, "1"):
                starts.add(_days_of(sample.start_us, sample.end_us, person.zone)[0])
    return starts


def _days_of(start: int, end: int, zone: str) -> range:
    if end - start <= DAY + HOUR:
        # By its middle, since a whole day that was logged in another zone touches two of ours.
        first = last = local_day((start + end) // 2, zone)
    elif end - start > _LONGEST_RECORD:
        first = last = local_day(start, zone)
    else:
        first, last = local_day(start, zone), local_day(end - 1, zone)
    return range(first, last + 1)


def _dates(bleeding: cycles.Bleeding) -> Days:
    return Days(date.fromordinal(bleeding.first), date.fromordinal(bleeding.last))
