"""The form in which deleted samples are kept: all their columns, with details, routes and series."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

from msgspec import Struct, msgpack

from database.bulk import select_in
from ingest import models
from ingest.batch import Context, NewRoute, NewSample, NewSeries, Traits
from ingest.models import Kind, SampleType
from ingest.store.samples import DETAILS, StoredSample


class KeptSample(Struct, array_like=True, gc=False):
    """Stored by position, so a new field must come last and have a default."""

    id: int
    uuid: bytes
    start_us: int
    end_us: int
    value: float | None
    metadata_values: str | None
    source_id: int
    kind: int
    device_id: int | None
    start_context_id: int | None
    end_context_id: int | None
    metadata_keys_id: int | None
    user_entered: Any
    imported_by_id: int | None


class KeptStream(Struct):
    workout: bytes
    # In the order of the table's columns, from the time on. The last is the id of a time context.
    points: list[tuple[Any, ...]]
    # Of a route.
    imported_by_id: int | None = None
    # Of a series.
    type: str = ""
    unit: str | None = None


class Kept(Struct):
    unit: str | None
    samples: list[KeptSample]
    # By the sample's id.
    details: dict[int, dict[str, Any]] = {}
    routes: list[KeptStream] = []
    series: list[KeptStream] = []

    def only(self, chosen: list[KeptSample]) -> "Kept":
        uuids = {one.uuid for one in chosen}
        return Kept(
            self.unit,
            chosen,
            {one.id: self.details[one.id] for one in chosen if one.id in self.details},
            [route for route in self.routes if route.workout in uuids],
            [series for series in self.series if series.workout in uuids],
        )

    def packed(self) -> bytes:
        return zlib.compress(msgpack.encode(self), level=1)


def unpack(contents: bytes | memoryview) -> Kept:
    return msgpack.decode(zlib.decompress(contents), type=Kept)


def read(sample_type: SampleType, stored: Sequence[StoredSample]) -> Kept:
    sql = f"SELECT {', '.join(KeptSample.__struct_fields__)} FROM ingest_sample WHERE id"
    rows = select_in(sql, [], [sample.id for sample in stored])
    kept = Kept(sample_type.unit, [KeptSample(*row) for row in sorted(rows)])
    for kind in DETAILS.keys() & {sample.kind for sample in stored}:
        for detail in DETAILS[kind].objects.filter(pk__in=[sample.id for sample in stored]).values():
            del detail["person_id"], detail["start_us"]
            kept.details[detail.pop("sample_id")] = detail
    if workouts := [sample.uuid for sample in stored if sample.kind == Kind.WORKOUT]:
        theirs = {"person": sample_type.person_id, "workout_uuid__in": workouts}
        for route in models.Route.objects.filter(**theirs):
            points = _points(models.RoutePoint.objects.filter(route=route))
            kept.routes.append(KeptStream(bytes(route.workout_uuid), points, route.imported_by_id))
        for series in models.Series.objects.filter(**theirs).select_related("type"):
            points = _points(models.SeriesPoint.objects.filter(series=series))
            own_type = series.type.identifier, series.type.unit
            kept.series.append(KeptStream(bytes(series.workout_uuid), points, None, *own_type))
    return kept


def _points(rows: Any) -> list[tuple[Any, ...]]:
    return list(rows.values_list(*(field.attname for field in rows.model._meta.concrete_fields[2:])))


class Reviver:
    """Turns what was kept into the typed batch, with its samples marked as restored."""

    def __init__(self, sample_type: SampleType, kept: Kept) -> None:
        self.sample_type, self.kept = sample_type, kept
        self.row, self.traits = cache(self._row), cache(self._traits)

    def sample(self, one: KeptSample) -> NewSample:
        traits = self.traits(*(getattr(one, name) for name in KeptSample.__struct_fields__[6:]))
        detail = self.kept.details.get(one.id)
        return NewSample(one.uuid, one.start_us, one.end_us, one.value, traits, one.metadata_values, detail)

    def route(self, stream: KeptStream) -> NewRoute:
        return NewRoute(stream.workout, self._with_contexts(stream))

    def series(self, stream: KeptStream) -> NewSeries:
        return NewSeries(stream.workout, stream.type, stream.unit, self._with_contexts(stream))

    def _with_contexts(self, stream: KeptStream) -> list[Any]:
        return [(*point[:-1], self._context(point[-1])) for point in stream.points]

    def _traits(
        self,
        source_id: int,
        kind: int,
        device_id: int | None,
        start_context_id: int | None,
        end_context_id: int | None,
        metadata_keys_id: int | None,
        user_entered: bool,
        imported_by_id: int | None,
    ) -> Traits:
        source, device = self.row(models.Source, source_id), self.row(models.Device, device_id)
        keys = self.row(models.MetadataKeys, metadata_keys_id)
        return Traits(
            type=self.sample_type.identifier,
            kind=Kind(kind),
            unit=self.kept.unit,
            source_name=source.name,
            bundle_id=source.bundle_id,
            source_version=device and device.source_version,
            device=device and device.name,
            start_context=self._context(start_context_id),
            end_context=self._context(end_context_id),
            metadata_keys=keys and keys.keys,
            user_entered=bool(user_entered),
            imported=imported_by_id is not None,
            restored=True,
        )

    def _context(self, pk: int | None) -> Context | None:
        found = self.row(models.TimeContext, pk)
        return found and Context._make(getattr(found, name) for name in Context._fields)

    def _row(self, model: Any, pk: int | None) -> Any:
        return pk and model.objects.get(person=self.sample_type.person_id, pk=pk)
