"""A workout's curves and its route. What it lacks comes from another recording of its session."""

import sys
from collections.abc import Collection
from itertools import pairwise, starmap
from typing import Annotated, NamedTuple

from msgspec import Meta

from accounts.models import Person
from database.bulk import Row, execute
from ingest import catalog
from ingest.instants import DAY
from ingest.merge.rules import average
from ingest.models import Workout
from productapi.analysis.sessions import are_twins, shared
from productapi.queries import samples, sessions, types
from productapi.queries.ranges import Span
from productapi.queries.sessions import Session
from productapi.queries.shapes import Ms, Shape, Unit

_SERIES_POINTS = """SELECT time_us, value FROM ingest_seriespoint
    WHERE series_id = %s AND time_us >= %s AND time_us < %s ORDER BY time_us"""
_PLACES = """SELECT time_us, latitude, longitude, altitude FROM ingest_routepoint
    WHERE route_id = %s AND time_us >= %s AND time_us < %s ORDER BY time_us"""
_ROUTE_POINTS = """SELECT time_us, latitude, longitude, altitude, horizontal_accuracy, vertical_accuracy,
    speed, course FROM ingest_routepoint
    WHERE route_id = %s AND time_us >= %s AND time_us < %s ORDER BY time_us"""


class WorkoutSeries(Shape):
    type: str
    unit: Unit
    total_points: Annotated[int, Meta(description="Before downsampling.")]
    points: list[tuple[Ms, float]]


class RoutePoint(Shape):
    """Degrees, metres, and metres a second."""

    t: Ms
    lat: float
    lon: float
    alt: float | None
    h_acc: float | None
    v_acc: float | None
    speed: float | None
    course: float | None


class Stream(NamedTuple):
    """A stored route or series, and the part of it that belongs to a workout."""

    id: int
    span: Span


class Available(NamedTuple):
    route: Stream | None
    # By the identifier of their type.
    series: dict[str, Stream]


def available(person: Person, workout_id: int, session: Session | None) -> Available:
    """The workout's own streams, and then those of the recordings that share the most time with it."""
    if session is None:
        return Available(None, {})
    workout = next(recording for recording in session.recordings if recording.id == workout_id)
    route, by_type = None, {}
    for lender in sorted(session.recordings, key=lambda row: (row is not workout, -shared(workout, row))):
        if shared(workout, lender) <= 0:
            break
        span = Span()
        if not are_twins(workout, lender):
            span = Span(workout.start_us, workout.end_us + 1)
        if route is None and lender.route_id is not None:
            route = Stream(lender.route_id, span)
        for identifier, series_id in lender.series_ids.items():
            if identifier not in by_type and types.may_see(person, identifier):
                by_type[identifier] = Stream(series_id, span)
    return Available(route, by_type)


def series(workout: Workout, wanted: Collection[str] | None, maximum: int) -> list[WorkoutSeries]:
    streams = _available(workout).series
    curves = []
    for info in types.stored(workout.person, list(streams)):
        if wanted is None or info.identifier in wanted:
            points = _points(_SERIES_POINTS, streams[info.identifier])
            shown = [(time // 1000, value) for time, value in downsampled(points, maximum)]
            curves.append(WorkoutSeries(info.identifier, info.unit, len(points), shown))
    return sorted(curves, key=lambda curve: curve.type)


def with_heart_rate(workout: Workout) -> list[WorkoutSeries]:
    """Every point of every stream. Without a stream of heart rate, the samples taken meanwhile make one."""
    found = series(workout, None, sys.maxsize)
    if all(stream.type != catalog.HEART_RATE for stream in found):
        # A workout that was never stopped can last for weeks.
        span = Span(workout.start_us, min(workout.sample.end_us, workout.start_us + 2 * DAY) + 1)
        for info in types.stored(workout.person, [catalog.HEART_RATE]):
            points = [(time // 1000, value) for time, value in samples.points(info.id, span)]
            found.insert(0, WorkoutSeries(info.identifier, info.unit, len(points), points))
    return [stream for stream in found if stream.points]


def downsampled(points: list[Row], maximum: int) -> list[Row]:
    """Keep the first and last point, and average those between them in groups of equal size."""
    if len(points) <= maximum:
        return points
    if maximum <= 2:
        return [points[0], points[-1]][:maximum]
    inner, buckets = points[1:-1], maximum - 2
    means = []
    for first, last in pairwise(bucket * len(inner) // buckets for bucket in range(buckets + 1)):
        times, values = zip(*inner[first:last], strict=True)
        means.append((sum(times) // len(times), average(values)))
    return [points[0], *means, points[-1]]


def route(workout: Workout) -> list[RoutePoint]:
    rows = _points(_ROUTE_POINTS, _available(workout).route)
    return list(starmap(RoutePoint, ((time // 1000, *rest) for time, *rest in rows)))


def places(workout: Workout) -> list[Row]:
    """The route's times, latitudes, longitudes and altitudes."""
    return _points(_PLACES, _available(workout).route)


def heart_rates(workout: Workout, span: Span) -> list[Row]:
    """Times and values: of its own stream, or else of the samples taken meanwhile."""
    for info in types.stored(workout.person, [catalog.HEART_RATE]):
        points = _points(_SERIES_POINTS, _available(workout).series.get(catalog.HEART_RATE))
        return points or list(samples.points(info.id, span))
    return []


def _available(workout: Workout) -> Available:
    return available(workout.person, workout.pk, sessions.by_workout(workout.person).get(workout.pk))


def _points(sql: str, stream: Stream | None) -> list[Row]:
    if stream is None:
        return []
    return execute(sql, [stream.id, *stream.span])
