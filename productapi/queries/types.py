"""The types that a person has data of."""

from collections.abc import Sequence
from typing import NamedTuple

from accounts.models import Person
from database.bulk import select_in
from ingest import catalog
from ingest.models import SampleType
from ingest.store.lookups import digest_of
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


def with_data(person: Person) -> list[CatalogType]:
    found = []
    for sample_type in SampleType.objects.filter(person=person):
        if span := sample_type.span:
            counts = sample_type.rows, sample_type.raw_rows, sample_type.aggregate_rows
            first, last = span[0] // 1000, span[1] // 1000
            found.append(
                CatalogType(sample_type.identifier, sample_type.kind, sample_type.unit, *counts, first, last)
            )
    return sorted(found, key=lambda entry: entry.identifier)


def stored(person: Person, identifiers: Sequence[str]) -> list[TypeInfo]:
    """Those of the types that this person has, in the order asked for."""
    sql = "SELECT id, identifier, kind, unit FROM ingest_sampletype WHERE person_id = %s AND digest"
    rows = select_in(sql, [person.pk], [digest_of([name]) for name in identifiers])
    # A type without a kind has appeared only in a batch's header, and has never had rows.
    found = {type_info.identifier: type_info for type_info in map(TypeInfo._make, rows) if type_info.kind}
    return [found[name] for name in identifiers if name in found]


def find(person: Person, identifier: str) -> TypeInfo | None:
    if found := stored(person, [identifier]):
        return found[0]
    entry = catalog.entries().get(identifier)
    return TypeInfo(0, identifier, entry.kind, entry.unit) if entry else None
