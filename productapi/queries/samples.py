"""Quantity and category samples as they were stored, by start and then UUID."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, NamedTuple

from msgspec import UNSET, Meta, UnsetType

from accounts.db.bulk import Row, select, select_among
from accounts.models import Person
from ingest import catalog
from ingest.metadata import rejoin
from ingest.models.fields import uuid_text
from productapi.queries.ranges import Page, Span
from productapi.queries.shapes import Ms, Shape, Uuid
from productapi.queries.types import Known

KINDS = ("quantity", "category")
EXTRAS = ("device", "metadata")
SLICE = 5_000
_PAGE = """SELECT uuid, start_us, end_us, value, source_id, kind {} FROM ingest_sample
    WHERE type_id = %s AND start_us >= %s AND start_us < %s AND kind <= 1 AND (start_us > %s OR uuid > %s)
    ORDER BY start_us, uuid LIMIT %s OFFSET %s"""


class Sample(Shape):
    uuid: Uuid
    start: Ms
    end: Ms
    value: Annotated[float | None, Meta(description="In the page's unit, or a category's number.")]
    label: Annotated[str | None, Meta(description="The name of a category's value.")]
    source: str | None
    device: Annotated[str | None, Meta(description="With `include=device`.")] | UnsetType = UNSET
    metadata: Annotated[dict[str, Any], Meta(description="With `include=metadata`.")] | UnsetType = UNSET


class Position(NamedTuple):
    """A place in the order, which stays put while rows come and go."""

    start: int
    uuid: bytes


def page_of(
    person: Person,
    known: Known,
    span: Span,
    page: Page,
    after: Position | None = None,
    include: Collection[str] = (),
) -> tuple[list[Sample], Position | None]:
    """The samples, and the position of the last."""
    after_start, after_uuid = after if after and after.start >= span.start else (span.start, b"")
    sql = _PAGE.format(", device_id, metadata_keys_id, metadata_values" if include else "")
    rows = select(sql, [known.id, after_start, span.end, after_start, after_uuid, *page])
    names, labels = _looked_up(person, "source", "name", rows, 4), catalog.labels(known.identifier)
    found = [
        Sample(uuid_text(uuid), start // 1000, end // 1000, int(value), labels.get(value), names.get(source))
        if category
        else Sample(uuid_text(uuid), start // 1000, end // 1000, value, None, names.get(source))
        for uuid, start, end, value, source, category in ([row[:6] for row in rows] if include else rows)
    ]
    if include:
        _add_extras(person, found, rows, include)
    return found, Position(rows[-1][1], rows[-1][0]) if rows else after


def slices(person: Person, known: Known, span: Span) -> Iterator[list[Sample]]:
    """Each from a query of its own, so that a slow download holds nothing in the database."""
    after = None
    while True:
        found, after = page_of(person, known, span, Page(SLICE), after)
        yield found
        if len(found) < SLICE:
            return


def _add_extras(person: Person, found: list[Sample], rows: list[Row], include: Collection[str]) -> None:
    devices, keys = (
        _looked_up(person, "device", "name", rows, 6),
        _looked_up(person, "metadatakeys", "keys", rows, 7),
    )
    for sample, (*_, device_id, keys_id, values) in zip(found, rows, strict=True):
        if "device" in include:
            sample.device = devices.get(device_id)
        if "metadata" in include:
            sample.metadata = rejoin(keys.get(keys_id), values)


def _looked_up(person: Person, table: str, column: str, rows: list[Row], place: int) -> dict[int, Any]:
    ids = list({row[place] for row in rows} - {None})
    return dict(
        select_among(f"SELECT id, {column} FROM ingest_{table} WHERE person_id = %s AND id", [person.pk], ids)
    )
