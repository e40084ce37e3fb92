"""The routes that answer with a type's own rows."""

from typing import Annotated, get_args

from msgspec import Meta

from accounts.refusals import Refusal
from ingest.wire import lines
from productapi.datasets import SAMPLE_DAYS
from productapi.endpoint import endpoint
from productapi.parameters import (
    INT64,
    Choice,
    Cursor,
    Names,
    Query,
    WholeNumber,
    one_type,
    paging,
    time_range,
    type_list,
)
from productapi.queries import aggregates, metrics, samples, types
from productapi.queries.metrics import LatestMetric
from productapi.queries.samples import Sample
from productapi.queries.shapes import NextOffset, Shape, Unit
from productapi.queries.types import CatalogType


class Catalog(Shape):
    types: list[CatalogType]


class LatestMetrics(Shape):
    metrics: list[LatestMetric]


class Samples(Shape):
    type: str
    kind: str
    unit: Unit
    samples: list[Sample]
    next_offset: NextOffset
    next_cursor: Annotated[str | None, Meta(description="The next page's `cursor`.")]


class Aggregates(Shape):
    type: str
    unit: Unit
    buckets: list[aggregates.Bucket]
    next_offset: NextOffset


@endpoint("listCatalogTypes", "Catalog")
def catalog(query: Query) -> Catalog:
    """List the types that have data.

    With exact row counts and time spans, current as of the last upload.
    """
    return Catalog(types.with_data(query.person))


@endpoint("getLatestMetrics", "Metrics", types=type_list())
def latest(query: Query) -> LatestMetrics:
    """Get the latest readings.

    The newest sample of each quantity type. A type without one is left out.
    """
    return LatestMetrics(metrics.latest(query.person, query["types"]))


@endpoint(
    "getSamples",
    "Samples",
    type=one_type(),
    **time_range(),
    **paging(1_000, 5_000),
    cursor=Cursor(required=False, help_text="The last `nextCursor`, in place of `offset`."),
    include=Names(samples.EXTRAS, required=False, help_text="`device`, `metadata`, or both with a comma."),
)
def sample_page(query: Query) -> Samples:
    """List raw samples.

    The samples that start in the range, by start and then UUID, from every device. At most 31 days.
    Page by `cursor` if a phone may be syncing: it neither repeats nor skips a row when others arrive.
    """
    query.limit_range(SAMPLE_DAYS)
    if query["cursor"] and query["offset"]:
        raise Refusal(400, "cursor and offset cannot be used together")
    type_info = query.known_type(samples.KINDS)
    found, last = samples.page_of(
        query.person, type_info, query.span, query.page, query["cursor"], query["include"] or ()
    )
    return Samples(
        type_info.identifier,
        type_info.kind,
        type_info.unit,
        found,
        query["offset"] + len(found),
        Cursor.of(last),
    )


@endpoint(
    "listAggregates",
    "Samples",
    type=one_type(),
    **time_range(),
    func=Choice(get_args(lines.Func), required=False),
    intervalValue=WholeNumber(required=False, min_value=1, max_value=INT64),
    intervalUnit=Choice(get_args(lines.IntervalUnit), required=False),
    deviceFilter=Choice(get_args(lines.DeviceFilter), required=False),
    **paging(1_000, 5_000),
)
def aggregate_page(query: Query) -> Aggregates:
    """List the phone's own buckets.

    The buckets that start in the range, oldest first, of every series that the filters allow.
    """
    type_info = query.known_type()
    given = zip(aggregates.SERIES, ("func", "intervalValue", "intervalUnit", "deviceFilter"), strict=True)
    series = {column: query[name] for column, name in given if query[name]}
    found = aggregates.buckets(type_info, query.span, series, query.page)
    return Aggregates(type_info.identifier, type_info.unit, found, query["offset"] + len(found))
