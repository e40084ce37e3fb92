"""A person's SampleType rows during one write, and what new rows reveal about unknown types."""

from collections.abc import Iterable
from contextlib import suppress

from django.db import DEFAULT_DB_ALIAS
from django.db.models import F, Q
from django.db.models.functions import Abs

from database.bulk import select_in, upsert
from ingest import catalog
from ingest.models import Sample, SampleType
from ingest.store.lookups import digest_of
from ingest.units import DECIBELS, UnitError, converted

_COLUMNS = [field.attname for field in SampleType._meta.concrete_fields]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM ingest_sampletype WHERE person_id = %s AND"


class Types:
    """Loads types on demand. Change the objects freely: `save` writes them all at the end."""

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
        rows = [tuple(getattr(sample_type, name) for name in _COLUMNS) for sample_type in self.by_id.values()]
        upsert(SampleType, _COLUMNS[:1], _COLUMNS[1:], rows)

    def with_new_rule(self) -> list[SampleType]:
        return [
            sample_type
            for pk, sample_type in self.by_id.items()
            if sample_type.daily != self.rules_before[pk]
        ]

    def _fetch(self, column: str, keys: list[int] | list[bytes]) -> None:
        for row in select_in(f"{_SELECT} {column}", [self.person_id], keys):
            self._keep(SampleType.from_db(DEFAULT_DB_ALIAS, _COLUMNS, row))

    def _keep(self, sample_type: SampleType) -> None:
        self.by_id[sample_type.pk] = self.by_name[sample_type.identifier] = sample_type
        self.rules_before[sample_type.pk] = sample_type.daily
        if entry := catalog.entries().get(sample_type.identifier):
            sample_type.kind, sample_type.unit, sample_type.daily = entry.kind, entry.unit, entry.daily


def learn_from_line(sample_type: SampleType, kind: str, unit: str | None, imported: bool = False) -> None:
    """For a type outside the catalog, take the kind and unit from its first sample or series line."""
    if sample_type.identifier in catalog.entries():
        return
    if not imported:
        _convert_imported(sample_type, unit)
    first = not sample_type.raw_rows
    if first:
        sample_type.kind = kind
    if unit and kind == "quantity" and (first or not sample_type.unit):
        sample_type.unit = unit
    _choose_mean_or_sound(sample_type)


def learn_from_aggregate(sample_type: SampleType, func: str, unit: str | None) -> None:
    if sample_type.identifier in catalog.entries():
        return
    sample_type.kind = sample_type.kind or "quantity"
    if func != "duration":
        _convert_imported(sample_type, unit)
        sample_type.unit = sample_type.unit or unit
    if func == "sum" or (func == "average" and not sample_type.daily):
        sample_type.daily = "sum" if func == "sum" else "mean"
    _choose_mean_or_sound(sample_type)


def _convert_imported(sample_type: SampleType, unit: str | None) -> None:
    """Convert imported rows to the unit of the type's first synced row.

    An export uses the phone's display unit, which can change, but the app always syncs the same unit.
    """
    if (
        unit in (None, sample_type.unit)
        or not sample_type.imported_rows
        or sample_type.synced_rows
        or sample_type.aggregate_rows
    ):
        return
    with suppress(UnitError):
        zero, one = (converted(value, sample_type.unit, unit) for value in (0, 1))
        # PostgreSQL fails on a product that overflows or underflows.
        rows = Sample.objects.alias(size=Abs("value")).filter(Q(size__range=(1e-150, 1e150)) | Q(value=0))
        rows.filter(type=sample_type).exclude(imported_by=None).update(value=F("value") * (one - zero) + zero)
        sample_type.unit = unit


def _choose_mean_or_sound(sample_type: SampleType) -> None:
    if sample_type.daily in ("mean", "sound"):
        sample_type.daily = "sound" if sample_type.unit == DECIBELS else "mean"
