"""A person's target ranges, and how their readings lie against them."""

from collections.abc import Mapping
from sys import float_info
from typing import Any, NamedTuple

from django.db.models import Q

from accounts.models import Person, TargetRange
from ingest import catalog
from ingest.merge import moments
from productapi.queries.memory import until_changed
from productapi.queries.profiles import birth_date
from productapi.queries.ranges import Span, today
from productapi.queries.samples import bucket_extremes, readings
from productapi.queries.types import TypeInfo

# A reading within this share of an end counts as on it. 10 mmol/L is stored as 180.16 mg/dL, and means 180.
_SLACK = 0.0009


class Target(NamedTuple):
    """In the type's canonical unit. Both ends are inside the range."""

    low: float | None = None
    high: float | None = None
    # For a threshold such as "180 or more", where `high` itself is outside.
    excludes_high: bool = False

    def __bool__(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def ends(self) -> tuple[float | None, float | None]:
        return self.low, self.high

    def side(self, value: float | None) -> str:
        """Where the value lies: "below", "above", or "" if it is in range."""
        low, high = self.bounds
        if value is None or low <= value <= high:
            return ""
        return "below" if value < low else "above"

    def excess(self, value: float) -> float:
        """How far outside the range the value lies."""
        low, high = self.bounds
        return min(max(low - value, value - high, 0), float_info.max)

    @property
    def bounds(self) -> tuple[float, float]:
        low = -float_info.max if self.low is None else self.low - abs(self.low) * _SLACK
        slack = -_SLACK if self.excludes_high else _SLACK
        return low, float_info.max if self.high is None else self.high + abs(self.high) * slack


class Shares(NamedTuple):
    """Numbers of readings, or lengths of time for a type that `is_by_time`."""

    below: float
    inside: float
    above: float


class Outside(NamedTuple):
    start_us: int
    sample_id: int
    value: float
    side: str
    # False for a bucket that is hidden behind finer readings, though its extreme is not among them.
    is_listed: bool


class Targets(dict[str, Target]):
    # The person's age in years today, if their date of birth is known.
    age: int | None = None

    def __missing__(self, identifier: str) -> Target:
        return Target()


DEFAULTS = {catalog.GLUCOSE: Target(70, 180)}


def of(person: Person) -> Targets:
    """By identifier. A type without a range gives an empty Target."""
    own = TargetRange.objects.filter(person=person).values_list("identifier", "low", "high")
    ranges = Targets(DEFAULTS | {identifier: Target(low, high) for identifier, low, high in own})
    if born := birth_date(person):
        ranges.age = max(int((today(person) - born).days / 365.25), 0)
    return ranges


def marked(identifier: str, age: int | None) -> Target:
    """Returns the range beyond which a reading is pointed out, for someone of this age in years."""
    target = within(catalog.entry_of(identifier).marked)
    if identifier == catalog.SYSTOLIC and age is not None and target.low:
        # Paediatric life support's limit for a low pressure. It reaches the adults' 90 at ten years.
        return target._replace(low=min(target.low, 70 + 2 * age))
    return target


def within(thresholds: Mapping[str, float]) -> Target:
    """The range that an entry's `marked` or `alert` in the catalog leaves."""
    high = thresholds.get("above", thresholds.get("at_least"))
    return Target(thresholds.get("below"), high, "at_least" in thresholds)


def is_by_time(identifier: str) -> bool:
    """Whether a type's shares are of the time that has readings, and not of their number."""
    return catalog.entry_of(identifier).daily == "moments"


@until_changed
def shares(person: Person, type_info: TypeInfo, span: Span, target: Target) -> Shares:
    """How much lies below, inside and above the target."""
    if is_by_time(type_info.identifier):
        return _shares_of_time(type_info, span, target)
    return _shares_of_readings(type_info, span, target)


def _shares_of_time(type_info: TypeInfo, span: Span, target: Target) -> Shares:
    """Weigh the readings by time. A bucket's time is shared between its mean and its extremes."""
    rows: list[Any] = list(readings(type_info.id, span).values_list("start_us", "end_us", "value"))
    rows += [(start, start, value) for start, value, _ in bucket_extremes(type_info, span)]
    low, high = target.bounds
    below = inside = above = 0.0
    for value, length in moments.weighted(moments.of(rows)):
        if value < low:
            below += length
        elif value > high:
            above += length
        else:
            inside += length
    return Shares(below, inside, above)


def _shares_of_readings(type_info: TypeInfo, span: Span, target: Target) -> Shares:
    """Count the readings. A bucket is one, on the side where its extreme lies. It can be on both."""
    found = outside(type_info, span, target)
    below = sum(one.side == "below" for one in found)
    listed = readings(type_info.id, span).count()
    return Shares(below, listed - len({one.sample_id for one in found if one.is_listed}), len(found) - below)


def outside(type_info: TypeInfo, span: Span, target: Target) -> list[Outside]:
    """Newest first. A bucket stands for its lowest and its highest reading."""
    below, above = _sides(target)
    rows = readings(type_info.id, span).filter(below | above).values_list("start_us", "value", "pk")
    extremes = [one for one in bucket_extremes(type_info, span) if target.side(one.value)]
    listed = set(readings(type_info.id, span).values_list("pk", flat=True)) if extremes else set()
    found = [
        Outside(start, pk, value, target.side(value), True) for start, value, pk in rows if value is not None
    ]
    found += [Outside(start, pk, value, target.side(value), pk in listed) for start, value, pk in extremes]
    furthest = {
        (one.sample_id, one.side): one for one in sorted(found, key=lambda one: target.excess(one.value))
    }
    return sorted(furthest.values(), reverse=True)


def _sides(target: Target) -> tuple[Q, Q]:
    low, high = target.bounds
    return Q(value__lt=low), Q(value__gt=high)
