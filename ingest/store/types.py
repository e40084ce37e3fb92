"""A person's SampleType rows during one write, and what new rows reveal about unknown types."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Abs

from database.bulk import select_in, upsert
from ingest import catalog
from ingest.catalog.units import DECIBELS, Conversion, UnitError, conversion, conversion_for, usable
from ingest.models import Aggregate, Sample, SampleType, Series
from ingest.store.lookups import digest_of

_COLUMNS = [field.attname for field in SampleType._meta.concrete_fields]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM ingest_sampletype WHERE person_id = %s AND"


class _Rule(NamedTuple):
    """What decides a type's daily values."""

    daily: str
    unit: str | None
    ignores_totals: bool

    @classmethod
    def of(cls, sample_type: SampleType) -> "_Rule":
        return cls(sample_type.daily, sample_type.unit, sample_type.ignores_totals)


class Types:
    """Loads types on demand. Change the objects freely: `save` writes them all at the end."""

    def __init__(self, person_id: int) -> None:
        self.person_id = person_id
        self.by_id: dict[int, SampleType] = {}
        self.by_name: dict[str, SampleType] = {}
        self.created: set[int] = set()
        # By type id, as they were when the type was loaded.
        self.rules_before: dict[int, _Rule] = {}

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
            self.created.add(created.pk)
            self._keep(created)

    def if_stored(self, identifier: str) -> SampleType | None:
        if identifier not in self.by_name:
            self._fetch("digest", [digest_of([identifier])])
        return self.by_name.get(identifier)

    def load_ids(self, ids: Iterable[int]) -> None:
        self._fetch("id", list(set(ids) - self.by_id.keys()))

    def save(self) -> None:
        rows = [tuple(getattr(sample_type, name) for name in _COLUMNS) for sample_type in self.by_id.values()]
        upsert(SampleType, _COLUMNS[:1], _COLUMNS[1:], rows)

    def with_new_rule(self) -> list[SampleType]:
        """The types whose earlier days must all be recalculated."""
        changed = []
        for sample_type in self._stored_before():
            if sample_type.daily and _Rule.of(sample_type) != self.rules_before[sample_type.pk]:
                changed.append(sample_type)
        return changed

    def with_new_unit(self) -> list[SampleType]:
        """The types whose earlier values are now in another unit."""
        changed = []
        for sample_type in self._stored_before():
            if sample_type.unit != self.rules_before[sample_type.pk].unit:
                changed.append(sample_type)
        return changed

    def _stored_before(self) -> list[SampleType]:
        return [sample_type for pk, sample_type in self.by_id.items() if pk not in self.created]

    def _fetch(self, column: str, keys: list[int] | list[bytes]) -> None:
        for row in select_in(f"{_SELECT} {column}", [self.person_id], keys):
            self._keep(SampleType.from_db(DEFAULT_DB_ALIAS, _COLUMNS, row))

    def _keep(self, sample_type: SampleType) -> None:
        self.by_id[sample_type.pk] = self.by_name[sample_type.identifier] = sample_type
        self.rules_before[sample_type.pk] = _Rule.of(sample_type)
        if entry := catalog.entries().get(sample_type.identifier):
            sample_type.kind, sample_type.unit, sample_type.daily = entry.kind, entry.unit, entry.daily
        _complete_rule(sample_type)


def learn_from_line(sample_type: SampleType, kind: str, unit: str | None, imported: bool = False) -> None:
    """For a type outside the catalog, take the kind and unit from its first sample or series line.

    An export uses the phone's display unit, which can change, but the app always syncs the same one. So the
    first synced line decides the unit, and rows from before it are converted.
    """
    if sample_type.identifier in catalog.entries():
        return
    if not _has_samples(sample_type):
        sample_type.kind = kind
    if kind == "quantity" and usable(unit) not in (None, sample_type.unit):
        if not sample_type.unit:
            sample_type.unit = unit
        elif not (sample_type.synced_rows or (imported and sample_type.rows) or _has_series(sample_type)):
            _change_unit(sample_type, unit)
    _complete_rule(sample_type)


def learn_from_aggregate(sample_type: SampleType, func: str, unit: str | None) -> None:
    """An aggregate gives a type outside the catalog its daily rule, and its unit if nothing synced has."""
    if sample_type.identifier in catalog.entries():
        return
    sample_type.kind = sample_type.kind or "quantity"
    if func != "duration" and usable(unit) not in (None, sample_type.unit):
        if not sample_type.unit:
            sample_type.unit = unit
        elif _has_samples(sample_type) and not (
            sample_type.synced_rows or sample_type.aggregate_rows or _has_series(sample_type)
        ):
            _change_unit(sample_type, unit)
    if func == "sum":
        sample_type.daily = "sum"
    elif func == "average" and not sample_type.daily:
        sample_type.daily = "mean"
    _complete_rule(sample_type)


def convert_aggregates(sample_type: SampleType) -> None:
    """Convert the stored aggregates that name another unit than their type's."""
    rows = Aggregate.objects.filter(type=sample_type).exclude(func="duration")
    for unit in set(rows.values_list("unit", flat=True).distinct()):
        with suppress(UnitError):
            if convert := conversion_for(sample_type.identifier, unit, sample_type.unit):
                _convert_rows(rows.filter(unit=unit), convert)
                rows.filter(unit=unit).update(unit=sample_type.unit)


def _has_samples(sample_type: SampleType) -> bool:
    return bool(sample_type.shown_rows) or Sample.objects.filter(type=sample_type).exists()


def _has_series(sample_type: SampleType) -> bool:
    return Series.objects.filter(person=sample_type.person_id, type=sample_type).exists()


def _change_unit(sample_type: SampleType, unit: str | None) -> None:
    """Convert the type's rows to this unit. If its samples cannot be converted, it keeps their unit."""
    try:
        convert = conversion(sample_type.unit, unit)
    except UnitError:
        if _has_samples(sample_type):
            return
        convert = None
    if convert:
        _convert_rows(Sample.objects.filter(type=sample_type), convert)
        unlabelled = Aggregate.objects.filter(type=sample_type, unit=None).exclude(func="duration")
        _convert_rows(unlabelled, convert)
    sample_type.unit = unit
    convert_aggregates(sample_type)


def _convert_rows(rows: QuerySet[Any], convert: Conversion) -> None:
    offset = convert(0)
    factor = convert(1) - offset
    # PostgreSQL fails on a product that overflows or underflows.
    in_range = rows.alias(size=Abs("value")).filter(Q(size__range=(1e-150, 1e150)) | Q(value=0))
    in_range.update(value=F("value") * factor + offset)


def _complete_rule(sample_type: SampleType) -> None:
    """The part of the daily rule that follows from the kind and the unit."""
    if sample_type.kind == "category" and not sample_type.daily:
        sample_type.daily = "events"
    if sample_type.daily in ("mean", "sound"):
        sample_type.daily = "sound" if sample_type.unit == DECIBELS else "mean"
