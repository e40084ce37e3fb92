"""Which kind of chart a type gets, and in which scale."""

from ingest import catalog, display
from ingest.catalog import units
from ingest.merge import rules
from ingest.models import SampleType
from productapi.queries import buckets, types


def chart_kind(sample_type: SampleType) -> str:
    """The type's kind of chart (see fixtures/catalog.toml), or "" if the type cannot be drawn."""
    entry = catalog.entries().get(sample_type.identifier)
    if entry and entry.chart:
        return entry.chart
    if sample_type.daily:
        return "total" if sample_type.daily in rules.CUMULATIVE else "range"
    return "" if sample_type.kind == "quantity" else "count"


def scale_of(sample_type: SampleType) -> units.Scale:
    """The scale in which the type's daily values are shown."""
    return display.scale(sample_type.identifier, buckets.unit_of(types.info(sample_type)))
