"""The quantity and category samples that are shown, by start and then UUID."""

from bisect import bisect_left, insort
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Annotated, Any, NamedTuple

from django.db.models import F, QuerySet
from msgspec import UNSET, Meta, UnsetType

from accounts.models import Person
from database.bulk import Row, execute, select_in
from ingest import catalog, models
from ingest.days import stored
from ingest.feeds import Form, forms
from ingest.instants import DAY
from ingest.merge import rules
from ingest.merge.buckets import finest_first
from ingest.merge.rows import is_close
from ingest.metadata import join_metadata
from ingest.models import SHOWN, DayCount, Device, Kind, MetadataKeys, Source
from ingest.models.fields import uuid_text
from ingest.models.lookups import Lookup
from ingest.models.samples import is_bucket
from ingest.sources import plain_name
from ingest.verdicts import COUNTED, LAST_SHOWN, Verdict
from productapi.queries import sessions
from productapi.queries.ranges import Page, Span
from productapi.queries.shapes import IsBucket, Ms, Shape, Uuid
from productapi.queries.types import TypeInfo

KINDS = ("quantity", "category")
EXTRAS = ("device", "metadata")
SLICE = 5_000
# Null for a plain sample, as nearly all are.
_FORM = f"CASE WHEN verdict = {Verdict.SINGLE} THEN {Form.POINT} ELSE form END"
_COLUMNS = ("uuid", "start_us", "end_us", "value", "source_id", "kind", _FORM)
_WITH_EXTRAS = (*_COLUMNS, "device_id", "metadata_keys_id", "metadata_values")
_PAGE = f"""FROM ingest_sample WHERE type_id = %s AND start_us >= %s AND start_us < %s
    AND kind IN ({Kind.QUANTITY}, {Kind.CATEGORY}) AND (start_us > %s OR uuid > %s)
    AND verdict <= {LAST_SHOWN} ORDER BY start_us, uuid LIMIT %s OFFSET %s"""

_COUNTS = """SELECT column1, (SELECT COUNT(*) FROM ingest_sample
        WHERE type_id = %s AND start_us >= column1 AND start_us < column2 {})
    FROM (VALUES {}) AS spans ORDER BY column1"""


class Sample(Shape):
    uuid: Uuid
    start: Ms
    end: Ms
    value: Annotated[float | None, Meta(description="In the page's unit, or a category's number.")]
    label: Annotated[str | None, Meta(description="The name of a category's value.")]
    source: str | None
    bucket: IsBucket = UNSET
    device: Annotated[str | None, Meta(description="With `include=device`.")] | UnsetType = UNSET
    metadata: Annotated[dict[str, Any], Meta(description="With `include=metadata`.")] | UnsetType = UNSET


class Position(NamedTuple):
    """A place in the sort order. Unlike an offset, it does not shift when rows are added or removed."""

    start: int
    uuid: bytes


class Extreme(NamedTuple):
    # Its bucket's start and id.
    start: int
    value: float
    sample_id: int


def page_of(
    person: Person,
    type_info: TypeInfo,
    span: Span,
    page: Page,
    after: Position | None = None,
    include: Collection[str] = (),
) -> tuple[list[Sample], Position | None]:
    """The samples, and the position of the last."""
    after_start, after_uuid = after if after and after.start >= span.start else (span.start, b"")
    sql = f"SELECT {', '.join(_WITH_EXTRAS if include else _COLUMNS)} {_PAGE}"
    rows = execute(sql, [type_info.id, after_start, span.end, after_start, after_uuid, *page])
    if not rows:
        return [], after
    names, labels = _lookup(person, Source, "name", rows, "source_id"), catalog.labels(type_info.identifier)
    category = Kind.CATEGORY.value
    found = [
        Sample(uuid_text(uuid), start // 1000, end // 1000, int(value), labels.get(value), names.get(source))
        if kind == category
        else Sample(uuid_text(uuid), start // 1000, end // 1000, value, None, names.get(source))
        for uuid, start, end, value, source, kind, _ in (
            [r[: len(_COLUMNS)] for r in rows] if include else rows
        )
    ]
    if type_info.has_buckets:
        _mark_buckets(found, rows)
    if include:
        _add_extras(person, found, rows, include)
    last_uuid, last_start, *_ = rows[-1]
    return found, Position(last_start, last_uuid)


def slices(person: Person, type_info: TypeInfo, span: Span) -> Iterator[list[Sample]]:
    """All samples in slices. Each is a separate query, so a slow download keeps no transaction open."""
    after = None
    while True:
        found, after = page_of(person, type_info, span, Page(SLICE), after)
        yield found
        if len(found) < SLICE:
            return


def readings(type_id: int, span: Span) -> QuerySet[models.Sample]:
    """The quantity samples that have a value."""
    return newest_first(type_id, span).filter(kind=Kind.QUANTITY, value__isnull=False).order_by()


def points(type_id: int, span: Span) -> list[tuple[int, Any]]:
    """The start and value of each reading, oldest first."""
    return list(readings(type_id, span).order_by("start_us").values_list("start_us", "value"))


def bucket_extremes(type_info: TypeInfo, span: Span) -> list[Extreme]:
    """The lowest and highest readings that are known only from a sender's buckets. Oldest first."""
    counted = [row for row in stored.marked(type_info, *span) if row.verdict in COUNTED]
    if type_info.daily in rules.CUMULATIVE or not counted:
        return []
    found = [
        Extreme(row.start, value, row.id)
        for row in counted
        if row.is_shown and row.has_spread
        for value in row.extremes
        if value != row.value
    ]
    covered = sorted((row for row in counted if not row.is_shown), key=finest_first)
    around = Span(span.start, max((row.end for row in covered), default=span.start))
    known = sorted(points(type_info.id, around) + [one[:2] for one in found]) if covered else []
    for row in covered:
        inside = [
            value for _, value in known[bisect_left(known, (row.start,)) : bisect_left(known, (row.end,))]
        ]
        for value in set(row.extremes):
            if not inside or not is_close(value, min(max(value, min(inside)), max(inside))):
                found.append(Extreme(row.start, value, row.id))
                insort(known, (row.start, value))
    return sorted(found)


def bucket_ends(type_info: TypeInfo, span: Span) -> dict[int, int]:
    """By id, the end of each of a sender's buckets."""
    return {row.id: row.end for row in stored.marked(type_info, *span) if is_bucket(row.form, row.verdict)}


def newest_first(type_id: int, span: Span) -> QuerySet[models.Sample]:
    """Of any kind."""
    rows = models.Sample.objects.filter(SHOWN, type=type_id, start_us__gte=span.start, start_us__lt=span.end)
    return rows.order_by("-start_us", "-uuid")


def counts_between(sample_type: models.SampleType, edges: Sequence[int]) -> list[int]:
    """How many samples start between each two neighbouring instants. Of workouts, how many sessions."""
    if sample_type.identifier == catalog.WORKOUT:
        starts = [session.start_us for session in sessions.within(sample_type.person, Span())]
        return [bisect_left(starts, end) - bisect_left(starts, start) for start, end in pairwise(edges)]
    spans = ", ".join(f"({first:d}, {following:d})" for first, following in pairwise(edges))
    # Without this condition, they are counted in the index alone.
    shown = f"AND verdict <= {LAST_SHOWN}" if sample_type.is_mixed else ""
    return [count for _, count in execute(_COUNTS.format(shown, spans), [sample_type.pk])]


def source_names(person: Person, type_ids: Collection[int], span: Span) -> list[str]:
    """The sources that have samples of these types on the UTC days that the span touches."""
    days = DayCount.objects.filter(type__in=type_ids, start_us__gt=span.start - DAY, start_us__lt=span.end)
    used = Source.objects.filter(person=person, pk__in=days.filter(samples__gt=F("hidden")).values("source"))
    return sorted({plain_name(str(source)) for source in used})


def _mark_buckets(found: list[Sample], rows: list[Row]) -> None:
    for sample, row in zip(found, rows, strict=True):
        form = row[_COLUMNS.index(_FORM)]
        if form == Form.POINT:
            sample.end = sample.start
        elif form in forms.BUCKETS:
            sample.bucket = True


def _add_extras(person: Person, found: list[Sample], rows: list[Row], include: Collection[str]) -> None:
    devices = _lookup(person, Device, "name", rows, "device_id")
    keys = _lookup(person, MetadataKeys, "keys", rows, "metadata_keys_id")
    for sample, (*_, device_id, keys_id, values) in zip(found, rows, strict=True):
        if "device" in include:
            sample.device = devices.get(device_id)
        if "metadata" in include:
            sample.metadata = join_metadata(keys.get(keys_id), values)


def _lookup(person: Person, model: type[Lookup], field: str, rows: list[Row], column: str) -> dict[int, Any]:
    """By id, that field of each lookup row which the samples refer to in `column`."""
    ids = set(map(itemgetter(_WITH_EXTRAS.index(column)), rows)) - {None}
    sql = f"SELECT id, {field} FROM {model._meta.db_table} WHERE person_id = %s AND id"
    return dict(select_in(sql, [person.pk], list(ids)))
