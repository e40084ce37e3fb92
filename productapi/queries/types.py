"""The types that a person has data of.

Every query finds its rows through a type from here, so this is where intimate data is kept from those who
may not see it.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet

from accounts.models import Person
from database.bulk import select_in
from ingest import catalog
from ingest.models import SHOWN, Aggregate, DailyValue, MedicinePlan, RingDay, Sample, SampleType
from ingest.store.lookups import digest_of
from productapi.queries.ranges import Days, Span
from productapi.queries.shapes import Ms, Shape, Unit


class CatalogType(Shape):
    identifier: str
    kind: str
    unit: Unit
    rows: int
    raw_rows: int
    aggregate_rows: int
    earliest: Ms | None
    latest: Ms | None


class TypeInfo(NamedTuple):
    # 0, which no row has, for a type of the catalog that this person has never sent.
    id: int
    identifier: str
    kind: str
    unit: str | None
    # The daily rule. Empty while the type has no daily values.
    daily: str = ""
    has_buckets: bool = False
    longest_us: int = 0


def may_see(person: Person, identifier: str) -> bool:
    """Whether the reader for whom this Person was loaded may see the type."""
    return not (person.hides_intimate and catalog.is_intimate(identifier))


def types_of(person: Person) -> list[SampleType]:
    """The person's types that the reader may see, by id. Some may have no rows."""
    every_type = SampleType.objects.filter(person=person).order_by("pk")
    return [sample_type for sample_type in every_type if may_see(person, sample_type.identifier)]


def by_id(person: Person, type_id: int) -> SampleType | None:
    sample_type = SampleType.objects.filter(person=person, pk=type_id).first()
    if sample_type and may_see(person, sample_type.identifier):
        return sample_type
    return None


def digests(person: Person, identifiers: Sequence[str]) -> list[bytes]:
    """The keys by which SQL finds those of the types that the reader may see."""
    return [digest_of([identifier]) for identifier in identifiers if may_see(person, identifier)]


def with_data(person: Person) -> list[CatalogType]:
    found = []
    for sample_type in types_of(person):
        if span := sample_type.span:
            counts = sample_type.rows, sample_type.shown_rows, sample_type.aggregate_rows
            first, last = span[0] // 1000, span[1] // 1000
            found.append(
                CatalogType(sample_type.identifier, sample_type.kind, sample_type.unit, *counts, first, last)
            )
    return sorted(found, key=lambda entry: entry.identifier)


def starts_within(sample_type: SampleType, span: Span) -> tuple[int, ...]:
    """The starts of the type's oldest and newest row in the span, or nothing if it has none there."""
    edges = sample_type.span or ()
    if all(span.start <= edge < span.end for edge in edges):
        return edges
    tables: list[QuerySet[Any]] = [
        Sample.objects.filter(SHOWN, type=sample_type),
        Aggregate.objects.filter(type=sample_type),
    ]
    if sample_type.identifier == catalog.RINGS:
        tables = [RingDay.objects.filter(person=sample_type.person_id)]
    starts: list[int] = []
    for table in tables:
        inside = table.filter(start_us__gte=span.start, start_us__lt=span.end).values_list(
            "start_us", flat=True
        )
        starts += [*inside.order_by("start_us")[:1], *inside.order_by("-start_us")[:1]]
    return (min(starts), max(starts)) if starts else ()


def info(sample_type: SampleType) -> TypeInfo:
    return TypeInfo._make(getattr(sample_type, name) for name in TypeInfo._fields)


def identifiers(person: Person) -> list[str]:
    return [entry.identifier for entry in with_data(person)]


def stored(person: Person, identifiers: Sequence[str]) -> list[TypeInfo]:
    """Those of the types that this person has, in the order asked for."""
    sql = f"SELECT {', '.join(TypeInfo._fields)} FROM ingest_sampletype WHERE person_id = %s AND digest"
    rows = select_in(sql, [person.pk], digests(person, identifiers))
    # A type without a kind has appeared only in a batch's header, and has never had rows.
    found = {type_info.identifier: type_info for type_info in map(TypeInfo._make, rows) if type_info.kind}
    return [found[name] for name in identifiers if name in found]


def find(person: Person, identifier: str) -> TypeInfo | None:
    if found := stored(person, [identifier]):
        return found[0]
    entry = catalog.entries().get(identifier)
    return TypeInfo(0, identifier, entry.kind, entry.unit) if entry else None


def with_rows_in(person: Person, among: list[SampleType], days: Days) -> list[SampleType]:
    span = days.span(person.zone)
    valued = set(
        DailyValue.objects.filter(person=person, date__range=days).values_list("type", flat=True).distinct()
    )
    return [one for one in among if one.pk in valued or (not one.daily and _has_rows_in(one, span))]


def _has_rows_in(sample_type: SampleType, span: Span) -> bool:
    # A span that ends today mostly has the type's newest row, which is known without a query.
    if any(span.start <= edge < span.end for edge in sample_type.span or ()):
        return True
    return bool(starts_within(sample_type, span))


def types_with_rows(person: Person) -> list[SampleType]:
    """The types as model rows, for the console. `with_data` gives them in the API's shape."""
    with_rows = []
    for sample_type in types_of(person):
        # The sleep goal is a setting of the phone, and no measurement.
        if sample_type.identifier == catalog.SLEEP_GOAL:
            continue
        # A listed medicine has due doses before any is logged.
        if sample_type.rows or (sample_type.identifier == catalog.DOSES and has_medicine_list(person)):
            with_rows.append(sample_type)
    return with_rows


def has_medicine_list(person: Person) -> bool:
    return MedicinePlan.objects.filter(person=person).exists()
