"""Route points and series points: inserted if absent, and removed with their workout.

The number of queries does not depend on how a batch divides its points among lines and workouts.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from database.bulk import Row, delete_in, insert_new, select_in, upsert
from ingest.batch import NewRoute, NewSeries
from ingest.models import Deletion, Route, RoutePoint, Sample, Series, SeriesPoint
from ingest.store import conversion, identity
from ingest.store.imports import holds
from ingest.store.lookups import context_ids
from ingest.store.types import learn_from_line
from ingest.store.write import Write
from ingest.verdicts import Verdict

# What identifies a stream for one person: its workout's UUID and, for a series, its type's id.
Key = tuple[Any, ...]
_KEY_COLUMNS = {Route: ["workout_uuid"], Series: ["workout_uuid", "type_id"]}
_POINTS: dict[Any, Any] = {Route: RoutePoint, Series: SeriesPoint}


class _Stored(NamedTuple):
    id: int
    first_us: int
    last_us: int


def add_routes(write: Write, routes: Sequence[NewRoute], import_id: int | None = None) -> int:
    """Add route points, and return how many were new."""
    points: dict[Key, list[Row]] = defaultdict(list)
    for route in routes:
        if route.points:
            points[route.workout,] += route.points
    return _add_own_points(write, Route, points, import_id)


def add_series(write: Write, lines: Sequence[NewSeries], import_id: int | None = None) -> int:
    """Add series points in their types' units, and return how many were new."""
    write.types.load(line.type for line in lines)
    points: dict[Key, list[Row]] = defaultdict(list)
    learned = set()
    for line in lines:
        sample_type = write.types[line.type]
        if line.type not in learned or not sample_type.unit:
            learned.add(line.type)
            learn_from_line(sample_type, "quantity", line.unit)
        if not line.points:
            continue
        converted: Sequence[Row] = line.points
        if convert := conversion.converter(sample_type, line.unit):
            converted = [(time, convert(value), context) for time, value, context in line.points]
        points[line.workout, sample_type.pk] += converted
    return _add_own_points(write, Series, points, import_id)


def route_ids(write: Write, lines: Sequence[NewRoute]) -> dict[bytes, int]:
    """By workout, the ids of the stored routes that these lines belong to."""
    stored = _stored(write, Route, {(line.workout,): [] for line in lines})
    return {bytes(workout): route.id for (workout,), route in stored.items()}


def series_ids(write: Write, lines: Sequence[NewSeries]) -> dict[tuple[bytes, str], int]:
    """By workout and type, the ids of the stored series that these lines belong to."""
    write.types.load(line.type for line in lines)
    keys = {(line.workout, write.types[line.type].pk): (line.workout, line.type) for line in lines}
    stored = _stored(write, Series, {key: [] for key in keys})
    return {keys[key]: series.id for key, series in stored.items() if key in keys}


def remove_routes(write: Write, ids: Sequence[int]) -> None:
    _remove_and_note(write, Route, ids)


def remove_series(write: Write, ids: Sequence[int]) -> None:
    _remove_and_note(write, Series, ids)


def _remove_and_note(write: Write, model: type[Route | Series], ids: Sequence[int]) -> None:
    stored = model._default_manager.filter(person=write.person, pk__in=ids)
    workouts = dict(stored.values_list("pk", "workout_uuid"))
    remove_by_id(model.__name__.lower(), list(workouts))
    note_changed(write, list({bytes(uuid)[:16] for uuid in workouts.values()}))


def remove(write: Write, workouts: Sequence[bytes]) -> None:
    """Remove the routes and series of these workouts, even if the workouts never arrived."""
    for name in ("route", "series"):
        sql = f"SELECT id FROM ingest_{name} WHERE person_id = %s AND workout_uuid"
        remove_by_id(name, [pk for (pk,) in select_in(sql, [write.person.pk], workouts)])


def set_aside(write: Write, workouts: Sequence[bytes], deletion: Deletion) -> None:
    """Give deleted workouts' streams a longer key, so that the phone can send new ones under those UUIDs."""
    for model in _POINTS:
        for stream in model.objects.filter(person=write.person, workout_uuid__in=workouts):
            stream.workout_uuid, stream.deletion = stream.workout_uuid + deletion.pk.to_bytes(8), deletion
            stream.save()


def bring_back(write: Write, deletion: Deletion) -> None:
    """Give their streams back to the deletion's workouts that are restored, or that the phone sent again."""
    for model in _POINTS:
        for stream in model.objects.filter(person=write.person, deletion=deletion):
            stream.workout_uuid, stream.deletion = stream.workout_uuid[:16], None
            ids = identity.ids_of(write.person.pk, [stream.workout_uuid]).values()
            if not Sample.objects.filter(pk__in=ids, verdict__lt=Verdict.DELETED).exists():
                continue
            key = {column: getattr(stream, column) for column in _KEY_COLUMNS[model]}
            if newer := model.objects.filter(person=write.person, **key).first():
                _join(stream, newer)
            else:
                stream.save()
            note_changed(write, [stream.workout_uuid])


def _join(older: Any, newer: Any) -> None:
    """Give the newer stream the older one's points at the times that it lacks, and remove the older one."""
    name, points = type(older).__name__.lower(), _POINTS[type(older)].objects
    times = points.filter(**{name: newer.pk}).values("time_us")
    points.filter(**{name: older.pk}).exclude(time_us__in=times).update(**{name: newer.pk})
    remove_by_id(name, [older.pk])
    newer.first_us = min(newer.first_us, older.first_us)
    newer.last_us = max(newer.last_us, older.last_us)
    newer.save()


def remove_aside(write: Write, deletion: Deletion) -> None:
    for model in _POINTS:
        ids = model.objects.filter(person=write.person, deletion=deletion).values_list("pk", flat=True)
        remove_by_id(model.__name__.lower(), list(ids))


def remove_by_id(name: str, ids: Sequence[int]) -> None:
    """Remove streams with their points. `name` is "route" or "series"."""
    model: type[Route | Series] = Route if name == "route" else Series
    delete_in(_POINTS[model], f"{name}_id", ids)
    delete_in(model, "id", ids)


def note_changed(write: Write, workouts: Sequence[bytes]) -> None:
    """Record that these workouts have changed, as they have for a reader when their streams do."""
    ids = list(identity.ids_of(write.person.pk, workouts).values())
    for type_id, start in select_in("SELECT type_id, start_us FROM ingest_sample WHERE id", [], ids):
        write.changes.add(type_id, [start])


def _add_own_points(
    write: Write, model: type[Route | Series], points: dict[Key, list[Row]], import_id: int | None
) -> int:
    """Add the points that the phone or this import may add, and return how many were new.

    The phone's points replace an imported stream, and an import never adds to a stream that is not its own.
    """
    columns = ", ".join(["id", "imported_by_id", *_KEY_COLUMNS[model]])
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE person_id = %s AND workout_uuid"
    of_other_imports = []
    for pk, owner, *key in select_in(sql, [write.person.pk], list({workout for workout, *_ in points})):
        if tuple(key) not in points or owner == import_id:
            continue
        if owner is not None:
            of_other_imports.append(pk)
        if import_id is not None:
            del points[tuple(key)]
    if import_id is None:
        remove_by_id(model.__name__.lower(), of_other_imports)
    else:
        holds.record(write, import_id, model, of_other_imports)
    return _add_points(write, model, points, imported_by_id=import_id)


def _add_points(
    write: Write, model: type[Route | Series], points: dict[Key, list[Row]], **columns: Any
) -> int:
    """Store the streams and their points, and return how many points were new.

    Each point is a tuple in the order of its table's columns: the time first, the context last.
    """
    if not points:
        return 0
    before, stream_rows = _stored(write, model, points), []
    for key, of_stream in points.items():
        times = [point[0] for point in of_stream]
        if key in before:
            times += [before[key].first_us, before[key].last_us]
        stream_rows.append((write.person.pk, *key, min(times), max(times), *columns.values()))
    upsert(model, ["person_id", *_KEY_COLUMNS[model]], ["first_us", "last_us", *columns], stream_rows)

    streams = _stored(write, model, points)
    contexts = context_ids(
        write.person.pk, (point[-1] for of_stream in points.values() for point in of_stream)
    )
    rows: list[Row] = []
    for key, of_stream in points.items():
        first_copies = {point[0]: point for point in reversed(of_stream)}
        stream_id = streams[key].id
        rows += [(stream_id, *point[:-1], contexts[point[-1]]) for _, point in sorted(first_copies.items())]
    point_model = _POINTS[model]
    point_columns = [str(field.column) for field in point_model._meta.concrete_fields[1:]]
    if added := insert_new(point_model, point_columns, rows):
        note_changed(write, list({workout for workout, *_ in points}))
    return added


def _stored(write: Write, model: type[Route | Series], points: dict[Key, list[Row]]) -> dict[Key, _Stored]:
    columns = ", ".join([*_Stored._fields, *_KEY_COLUMNS[model]])
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE person_id = %s AND workout_uuid"
    rows = select_in(sql, [write.person.pk], list({workout for workout, *_ in points}))
    return {tuple(key): _Stored(pk, first, last) for pk, first, last, *key in rows}
