"""The weeks before and after a day that is marked on charts."""

from datetime import timedelta
from statistics import fmean
from typing import NamedTuple

from accounts.models import Person
from productapi.analysis.series import beyond_chance
from productapi.queries import history, samples, types
from productapi.queries.ranges import Days, today

WEEKS = 4
# Each side needs values on this many days, to say anything of the usual variation.
LEAST_DAYS = 5


class Side(NamedTuple):
    mean: float | None
    days: int
    readings: int


class Comparison(NamedTuple):
    before: Side
    after: Side
    # None if there is too little data to say.
    is_beyond_variation: bool | None


def sides(marked: Days) -> tuple[Days, Days]:
    """The marked days themselves are on neither."""
    day, length = timedelta(1), timedelta(weeks=WEEKS)
    return Days(marked.first - length, marked.first - day), Days(marked.last + day, marked.last + length)


def compared(person: Person, type_info: types.TypeInfo, marked: Days) -> Comparison:
    before, after = sides(marked)
    return Comparison(
        _side(person, type_info, before),
        _side(person, type_info, after),
        differ(person, type_info, before, after),
    )


def differ(person: Person, type_info: types.TypeInfo, before: Days, after: Days) -> bool | None:
    """Whether two periods differ by more than the usual variation. None if there are too few days to say."""
    earlier, later = _values(person, type_info, before), _values(person, type_info, after)
    if min(len(earlier), len(later)) < LEAST_DAYS:
        return None
    return beyond_chance(earlier, later)


def _side(person: Person, type_info: types.TypeInfo, days: Days) -> Side:
    values = _values(person, type_info, days)
    with_data = len(history.finished_series(person, type_info, days).days)
    readings = samples.newest_first(type_info.id, days.span(person.zone)).count()
    return Side(fmean(values) if values else None, with_data, readings)


def _values(person: Person, type_info: types.TypeInfo, days: Days) -> list[float]:
    """The daily values, with a 0 for each finished day without something occasional."""
    values = history.finished_series(person, type_info, days).values
    if history.is_occasional(type_info):
        finished_days = (min(days.last, today(person) - timedelta(1)) - days.first).days + 1
        values += [0] * (finished_days - len(values))
    return values
