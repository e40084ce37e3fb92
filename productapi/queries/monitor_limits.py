"""The readings for which a glucose monitor said only Low or High. Their stored value is its limit."""

from typing import Literal, NamedTuple

from accounts.models import Person
from ingest import catalog
from ingest.metadata import OUT_OF_RANGE, join_metadata
from ingest.models import MetadataKeys
from productapi.queries import samples
from productapi.queries.ranges import Span
from productapi.queries.types import TypeInfo

OutOfRange = Literal["low", "high"]


class _AtLimit(NamedTuple):
    start_us: int
    value: float | None
    out_of_range: OutOfRange


class Limits(NamedTuple):
    by_sample_id: dict[int, _AtLimit]

    def of_sample(self, sample_id: int) -> OutOfRange | None:
        reading = self.by_sample_id.get(sample_id)
        return reading.out_of_range if reading else None

    def of_extreme(self, value: float | None, span: Span | None = None) -> OutOfRange | None:
        """Whether a lowest or highest value, of all these readings or of those in `span`, is only a limit."""
        start, end = span or Span()
        for reading in self.by_sample_id.values():
            if reading.value == value and start <= reading.start_us < end:
                return reading.out_of_range
        return None


def within(person: Person, type_info: TypeInfo, span: Span) -> Limits:
    limits = Limits({})
    if type_info.identifier != catalog.GLUCOSE:
        return limits
    # Most people have no such keys, and their samples are then not read at all.
    with_mark = MetadataKeys.objects.filter(person=person, keys__contains=f'"{OUT_OF_RANGE}"')
    keys = dict(with_mark.values_list("pk", "keys"))
    marked = samples.readings(type_info.id, span).filter(metadata_keys__in=list(keys))
    columns = ("pk", "start_us", "value", "metadata_keys", "metadata_values")
    for pk, start_us, value, keys_id, values in marked.values_list(*columns):
        mark = join_metadata(keys[keys_id], values).get(OUT_OF_RANGE)
        if mark in ("low", "high"):
            limits.by_sample_id[pk] = _AtLimit(start_us, value, mark)
    return limits
