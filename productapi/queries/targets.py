"""A person's target ranges, and how their readings lie against them."""

from sys import float_info
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from accounts.models import Person, TargetRange
from ingest import catalog
from ingest.models import Sample
from productapi.queries.ranges import Span
from productapi.queries.samples import readings

# A reading within this share of an end counts as on it. 10 mmol/L is stored as 180.16 mg/dL, and means 180.
_SLACK = 0.0009


class Target(NamedTuple):
    """In the type's canonical unit. Both ends are inside the range."""

    low: float | None = None
    high: float | None = None

    def __bool__(self) -> bool:
        return self.low is not None or self.high is not None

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
        return low, float_info.max if self.high is None else self.high + abs(self.high) * _SLACK


class Shares(NamedTuple):
    """Numbers of readings."""

    below: int
    inside: int
    above: int


class Targets(dict[str, Target]):
    def __missing__(self, identifier: str) -> Target:
        return Target()


DEFAULTS = {catalog.GLUCOSE: Target(70, 180)}


def of(person: Person) -> Targets:
    """By identifier. A type without a range gives an empty Target."""
    own = TargetRange.objects.filter(person=person).values_list("identifier", "low", "high")
    return Targets(DEFAULTS | {identifier: Target(low, high) for identifier, low, high in own})


def shares(type_id: int, span: Span, target: Target) -> Shares:
    below, above = _sides(target)
    counts = readings(type_id, span).aggregate(
        all=Count("*"), below=Count("pk", filter=below), above=Count("pk", filter=above)
    )
    return Shares(counts["below"], counts["all"] - counts["below"] - counts["above"], counts["above"])


def outside(type_id: int, span: Span, target: Target) -> QuerySet[Sample]:
    """Newest first."""
    below, above = _sides(target)
    return readings(type_id, span).filter(below | above).order_by("-start_us", "-pk")


def _sides(target: Target) -> tuple[Q, Q]:
    low, high = target.bounds
    return Q(value__lt=low), Q(value__gt=high)
