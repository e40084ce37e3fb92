"""A person's types for the length of one write: their kind, unit and daily rule."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import DEFAULT_DB_ALIAS
from django.db.models import F, Q
from django.db.models.functions import Abs

from accounts.db.bulk import select_among, upsert
from ingest import catalog
from ingest.apple.errors import Skip
from ingest.apple.units import converted
from ingest.models import Sample, SampleType
from ingest.store.lookups import digest_of

_COLUMNS = [field.attname for field in SampleType._meta.concrete_fields]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM ingest_sampletype WHERE person_id = %s AND"


class Types:
    """Changes are made on the objects, and saved together."""

    def __init__(self, person_id: int) -> None:
        self.person_id = person_id
        self.by_id: dict[int, SampleType] = {}
        self.by_name: dict[str, SampleType] = {}
        self.rules_before: dict[int, str] = {}

    def __getitem__(self, identifier: str) -> SampleType:
        if identifier not in self.by_name:
            self.load([identifier])
        return self.by_name[identifier]

    def load(self, identifiers: Iterable[str]) -> None:
        """Fetch the types, creating those that are new."""
        wanted = {digest_of([name]): name for name in identifiers if name not in self.by_name}
        self._fetch("digest", list(wanted))
        new = [
            SampleType(person_id=self.person_id, digest=digest, identifier=name)
            for digest, name in wanted.items()
            if name not in self.by_name
        ]
        for created in SampleType.objects.bulk_create(new):
            self._keep(created)

    def load_ids(self, ids: Iterable[int]) -> None:
        self._fetch("id", list(set(ids) - self.by_id.keys()))

    def save(self) -> None:
        rows = [tuple(getattr(kept, name) for name in _COLUMNS) for kept in self.by_id.values()]
        upsert(SampleType, _COLUMNS[:1], _COLUMNS[1:], rows)

    def with_new_rule(self) -> list[SampleType]:
        return [kept for pk, kept in self.by_id.items() if kept.daily != self.rules_before[pk]]

    def _fetch(self, column: str, keys: list[int] | list[bytes]) -> None:
        for row in select_among(f"{_SELECT} {column}", [self.person_id], keys):
            self._keep(SampleType.from_db(DEFAULT_DB_ALIAS, _COLUMNS, row))

    def _keep(self, kept: SampleType) -> None:
        self.by_id[kept.pk] = self.by_name[kept.identifier] = kept
        self.rules_before[kept.pk] = kept.daily
        if entry := catalog.entries().get(kept.identifier):
            kept.kind, kept.unit, kept.daily = entry.kind, entry.unit, entry.daily


def learn_from_line(kept: SampleType, kind: str, unit: str | None, imported: bool = False) -> None:
    """Outside the catalog, a sample or series line says what a type is, over any aggregate before it."""
    if kept.identifier in catalog.entries():
        return
    if not imported:
        _convert_imported(kept, unit)
    first = not kept.raw_rows
    if first:
        kept.kind = kind
    if unit and kind == "quantity" and (first or not kept.unit):
        kept.unit = unit
    _settle_rule(kept)


def learn_from_aggregate(kept: SampleType, func: str, unit: str | None) -> None:
    if kept.identifier in catalog.entries():
        return
    kept.kind = kept.kind or "quantity"
    if func != "duration":
        _convert_imported(kept, unit)
        kept.unit = kept.unit or unit
    if func == "sum" or (func == "average" and not kept.daily):
        kept.daily = "sum" if func == "sum" else "mean"
    _settle_rule(kept)


def _convert_imported(kept: SampleType, unit: str | None) -> None:
    """An export has the unit that the phone displayed. The first row that it syncs has the lasting one."""
    if unit in (None, kept.unit) or not kept.imported_rows or kept.synced_rows or kept.aggregate_rows:
        return
    with suppress(Skip):
        zero, one = (converted(value, kept.unit, unit) for value in (0, 1))
        # PostgreSQL fails on a product that overflows or underflows.
        rows = Sample.objects.alias(size=Abs("value")).filter(Q(size__range=(1e-150, 1e150)) | Q(value=0))
        rows.filter(type=kept).exclude(imported_by=None).update(value=F("value") * (one - zero) + zero)
        kept.unit = unit


def _settle_rule(kept: SampleType) -> None:
    if kept.daily in ("mean", "sound"):
        kept.daily = "sound" if kept.unit == "dBASPL" else "mean"
