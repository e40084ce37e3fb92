"""Whether two of a person's types go together, on the same day and on the next."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta

from accounts.models import Person
from productapi.analysis import relation
from productapi.queries import buckets, history
from productapi.queries.ranges import Days, today
from productapi.queries.shapes import Shape, Unit
from productapi.queries.types import TypeInfo

USUAL_DAYS, MAX_DAYS = 365, 3660


class DayDifference(Shape):
    verdict: relation.Verdict
    difference: Annotated[
        float | None, Meta(description="Without slow drift and the weekday. Null unless higher or lower.")
    ]
    days: Annotated[int, Meta(description="How many of the days in question have a value to compare.")]
    other_days: int


class Relation(Shape):
    identifier: str
    unit: Unit
    with_identifier: str
    first_day: date
    last_day: date
    split: Annotated[
        Literal["any", "aboveUsual"],
        Meta(description="The days in question: those with any of `with`, or with more of it than usual."),
    ]
    same_day: DayDifference
    next_day: DayDifference


def year_up_to(last: date) -> Days:
    return history.to_days(last.toordinal() - USUAL_DAYS + 1, last.toordinal())


def between(person: Person, type_info: TypeInfo, other: TypeInfo, days: Days) -> Relation:
    """How the type differs with the other one, in at most the last MAX_DAYS of the days."""
    last = min(days.last, max(today(person), days.first)).toordinal()
    days = history.to_days(max(days.first.toordinal(), last - MAX_DAYS + 1), last)
    series = history.finished_series(person, type_info, days)
    if history.is_occasional(type_info):
        series = relation.with_zeros(series)
    split = relation.split(history.finished_series(person, other, days), history.is_occasional(other))
    return Relation(
        identifier=type_info.identifier,
        unit=buckets.unit_of(type_info),
        with_identifier=other.identifier,
        first_day=days.first,
        last_day=days.last,
        split=split.by,
        same_day=DayDifference(*relation.difference(series, split.groups, days_later=0)),
        next_day=DayDifference(*relation.difference(series, split.groups, days_later=1)),
    )
