"""A person's target ranges, and how their readings lie against them."""

from typing import NamedTuple

from django.db.models import Count, Q, QuerySet

from accounts.models import Person, TargetRange
from ingest import catalog
from ingest.models import Sample
from productapi.queries.ranges import Span
from productapi.queries.samples import readings


class Target(NamedTuple):
    """In the type's canonical unit. Both ends are inside the range."""

    low: float | None = None
    high: float | None = None

    def __bool__(self) -> bool:
        return self.low is not None or self.high is not None

    def side(self, value: float | None) -> str:
        """Where the value lies: "below", "above", or "" if it is in range."""
        if value is not None and self.low is not None and value < self.low:
            return "below"
        return "above" if value is not None and self.high is not None and value > self.high else ""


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
    # No reading has a null value.
    never = Q(value__isnull=True)
    return never if target.low is None else Q(value__lt=target.low), never if target.high is None else Q(
        value__gt=target.high
    )
