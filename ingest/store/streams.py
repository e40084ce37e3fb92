"""Route points and series points: inserted if absent, and removed with their workout."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Model

from database.bulk import Row, append, delete_in, select, select_in
from ingest.batch import NewRoute, NewSeries
from ingest.models import Route, RoutePoint, Series, SeriesPoint
from ingest.models.streams import Stream
from ingest.store.lookups import context_ids
from ingest.store.types import learn_from_line
from ingest.store.writing import Write


def add_routes(write: Write, routes: Sequence[NewRoute], import_id: int | None = None) -> int:
    """Add route points, and return how many were new.

    The phone's points replace an imported route, and an import never adds to a route that is not its own.
    """
    points: dict[Stream, list[Row]] = defaultdict(list)
    for new in routes:
        if not new.points:
            continue
        route, _ = Route.objects.get_or_create(
            person=write.person, workout_uuid=new.workout, defaults={"imported_by_id": import_id}
        )
        if route.imported_by_id and not import_id:
            remove_by_id("route", [route.pk])
            route = Route.objects.create(person=write.person, workout_uuid=new.workout)
        if route.imported_by_id == import_id:
            points[route] += new.points
    return _add_points(write, RoutePoint, points)


def hand_over_route(write: Write, imported: bytes, synced: bytes) -> None:
    """A synced workout keeps its imported twin's route until it has its own."""
    routes = Route.objects.filter(person=write.person)
    if not routes.filter(workout_uuid=synced).exists():
        routes.filter(workout_uuid=imported).update(workout_uuid=synced)
    remove(write, [imported])


def add_series(write: Write, lines: Sequence[NewSeries]) -> int:
    points: dict[Stream, list[Row]] = defaultdict(list)
    for new in lines:
        sample_type = write.types[new.type]
        learn_from_line(sample_type, "quantity", new.unit)
        if new.points:
            series, _ = Series.objects.get_or_create(
                person=write.person, workout_uuid=new.workout, type=sample_type
            )
            points[series] += new.points
    return _add_points(write, SeriesPoint, points)


def remove(write: Write, workouts: Sequence[bytes]) -> None:
    """Remove the routes and series of these workouts, even if the workouts never arrived."""
    for name in ("route", "series"):
        sql = f"SELECT id FROM ingest_{name} WHERE person_id = %s AND workout_uuid"
        remove_by_id(name, [pk for (pk,) in select_in(sql, [write.person.pk], workouts)])


def remove_by_id(name: str, ids: Sequence[int]) -> None:
    """`name` is route or series."""
    stream_model, point_model = {"route": (Route, RoutePoint), "series": (Series, SeriesPoint)}[name]
    delete_in(point_model, f"{name}_id", ids)
    delete_in(stream_model, "id", ids)


def _add_points(write: Write, model: type[Model], streams: dict[Stream, list[Row]]) -> int:
    """Each point is a tuple in the order of the model's columns: the time first, the context last."""
    columns = [str(field.column) for field in model._meta.concrete_fields[1:]]
    sql = f"SELECT time_us FROM {model._meta.db_table} WHERE {columns[0]} = %s AND time_us BETWEEN %s AND %s"
    contexts = context_ids(write.person.pk, (point[-1] for points in streams.values() for point in points))
    rows: list[tuple[Any, ...]] = []
    for stream, points in streams.items():
        first_copies = {point[0]: point for point in reversed(points)}
        span = min(first_copies), max(first_copies)
        _widen(stream, span)
        for (time,) in select(sql, [stream.pk, *span]):
            first_copies.pop(time, None)
        rows += [(stream.pk, *p[:-1], contexts[p[-1]]) for _, p in sorted(first_copies.items())]
    append(model, columns, rows)
    return len(rows)


def _widen(stream: Stream, span: tuple[int, int]) -> None:
    times = [time for time in (stream.first_us, stream.last_us, *span) if time is not None]
    stream.first_us, stream.last_us = min(times), max(times)
    stream.save(update_fields=["first_us", "last_us"])
