"""The readings for which a glucose monitor said only Low or High. Their stored value is its limit."""

from bisect import bisect_left
from collections.abc import Container, Iterable
from typing import Annotated, Any, Literal, NamedTuple

from django.db.models import Q
from msgspec import Meta

from accounts.models import Person
from ingest import catalog
from ingest.merge.rows import grouped
from ingest.metadata import OUT_OF_RANGE, join_metadata
from ingest.models import MetadataKeys
from productapi.queries import samples
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Span
from productapi.queries.types import TypeInfo

OutOfRange = Annotated[
    Literal["low", "high"],
    Meta(description="A monitor said only Low or High. The value is its limit, and was not measured."),
]
# Half of 0.1 mmol/L, in mg/dL. A limit of 40 is also written 2.2 mmol/L, which is stored as 39.6.
_ROUNDING = 0.9
_ALL_TIME = Span()


class AtLimit(NamedTuple):
    start_us: int
    sample_id: int
    value: float
    # None if the limit itself was measured.
    out_of_range: OutOfRange | None

    @property
    def rank(self) -> float:
        """The value to compare with others and with thresholds: for a Low or High, just past the limit."""
        if self.out_of_range == "low":
            return self.value - _ROUNDING
        if self.out_of_range == "high":
            return self.value + _ROUNDING
        return self.value


class Limits:
    """The Lows and Highs, and the measured readings of the same values."""

    def __init__(self, readings: Iterable[AtLimit] = ()) -> None:
        self.readings = sorted(readings)
        self.marked = {reading.sample_id: reading for reading in self.readings if reading.out_of_range}

    def among(self, starts: Container[int]) -> "Limits":
        return Limits(reading for reading in self.readings if reading.start_us in starts)

    def rank(self, sample_id: int, value: float) -> float:
        """The `AtLimit.rank` of any sample."""
        reading = self.marked.get(sample_id)
        return reading.rank if reading else value

    def of_sample(self, sample_id: int) -> OutOfRange | None:
        return _mark(self.marked.get(sample_id))

    def of_reading(self, start_us: int, value: float | None) -> OutOfRange | None:
        return self.of_lowest(value, Span(start_us, start_us + 1))

    def of_lowest(self, value: float | None, span: Span = _ALL_TIME) -> OutOfRange | None:
        """Whether the span's lowest value is only a limit."""
        return _mark(self.lowest(value, span))

    def of_highest(self, value: float | None, span: Span = _ALL_TIME) -> OutOfRange | None:
        return _mark(self.highest(value, span))

    def lowest(self, value: float | None, span: Span = _ALL_TIME) -> AtLimit | None:
        """The reading behind the span's lowest value, if that is at a limit. Of several, the newest."""
        return min(self._newest_first(value, span), key=lambda reading: reading.rank, default=None)

    def highest(self, value: float | None, span: Span = _ALL_TIME) -> AtLimit | None:
        return max(self._newest_first(value, span), key=lambda reading: reading.rank, default=None)

    def _newest_first(self, value: float | None, span: Span) -> list[AtLimit]:
        if value is None or not self.readings:
            return []
        first, end = bisect_left(self.readings, (span.start,)), bisect_left(self.readings, (span.end,))
        inside = reversed(self.readings[first:end])
        return [reading for reading in inside if abs(reading.value - value) < _ROUNDING]


def mark_in(metadata: dict[str, Any]) -> OutOfRange | None:
    mark = metadata.get(OUT_OF_RANGE)
    return mark if mark in ("low", "high") else None


def within(person: Person, type_info: TypeInfo, span: Span) -> Limits:
    if type_info.identifier != catalog.GLUCOSE:
        return Limits()
    # Most people have no such keys, and their samples are then not read at all.
    with_mark = MetadataKeys.objects.filter(person=person, keys__contains=f'"{OUT_OF_RANGE}"')
    keys = tuple(with_mark.order_by("pk").values_list("pk", "keys"))
    if not keys:
        return Limits()
    return _within(person, type_info.id, span, keys)


@until_changed
def _within(person: Person, type_id: int, span: Span, keys: tuple[tuple[int, str], ...]) -> Limits:
    keys_by_id = dict(keys)
    readings = samples.readings(type_id, span)
    rows: Any = readings.filter(metadata_keys__in=list(keys_by_id))
    columns = ("start_us", "pk", "value")
    by_id = {}
    for start_us, pk, value, keys_id, values in rows.values_list(
        *columns, "metadata_keys", "metadata_values"
    ):
        if mark := mark_in(join_metadata(keys_by_id[keys_id], values)):
            by_id[pk] = AtLimit(start_us, pk, value, mark)
    if not by_id:
        return Limits()

    # Makers differ in their limits. One range for each side holds them all.
    measured = Q()
    for of_side in grouped(by_id.values(), _mark).values():
        limits = [reading.value for reading in of_side]
        measured |= Q(value__gt=min(limits) - _ROUNDING, value__lt=max(limits) + _ROUNDING)
    rows = readings.filter(measured)
    for start_us, pk, value in rows.values_list(*columns):
        by_id.setdefault(pk, AtLimit(start_us, pk, value, None))
    return Limits(by_id.values())


def _mark(reading: AtLimit | None) -> OutOfRange | None:
    return reading.out_of_range if reading else None
