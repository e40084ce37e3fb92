"""The phone's own buckets."""

from typing import Annotated, Any

from msgspec import Meta

from ingest import models
from productapi.queries.ranges import Page, Span
from productapi.queries.shapes import Ms, Shape
from productapi.queries.types import TypeInfo

SERIES = ("func", "interval_value", "interval_unit", "device_filter")


class Bucket(Shape):
    start: Ms
    end: Ms
    func: str
    interval_value: int
    interval_unit: str
    device_filter: str
    value: Annotated[float | None, Meta(description="Null where the phone found no data.")]
    unit: str | None


def buckets(type_info: TypeInfo, span: Span, series: dict[str, Any], page: Page) -> list[Bucket]:
    rows = models.Aggregate.objects.filter(
        type=type_info.id, start_us__gte=span.start, start_us__lt=span.end, **series
    )
    columns = rows.order_by("start_us", *SERIES).values_list("start_us", "end_us", *SERIES, "value", "unit")
    return [Bucket(start // 1000, end // 1000, *rest) for start, end, *rest in columns[page.slice]]
