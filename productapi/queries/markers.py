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
    values, both = [], []
    for days in sides(marked):
        own = history.finished_series(person, type_info, days).values
        with_data = len(own)
        if history.is_occasional(type_info):
            own += [0] * ((min(days.last, today(person) - timedelta(1)) - days.first).days + 1 - len(own))
        readings = samples.newest_first(type_info.id, days.span(person.zone)).count()
        values.append(own)
        both.append(Side(fmean(own) if own else None, with_data, readings))
    is_enough = min(map(len, values)) >= LEAST_DAYS
    return Comparison(both[0], both[1], beyond_chance(*values) if is_enough else None)
