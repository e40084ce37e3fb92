"""A workout's curves and its route."""

import sys
from collections.abc import Collection, Sequence
from itertools import pairwise, starmap
from typing import Annotated

from msgspec import Meta

from database.bulk import Row, execute, select_in
from ingest import catalog
from ingest.instants import DAY, SECOND
from ingest.merge.rows import grouped
from ingest.merge.rules import average
from ingest.models import Series, Workout
from ingest.verdicts import Verdict
from productapi.queries import samples, types
from productapi.queries.ranges import Span
from productapi.queries.shapes import Ms, Shape, Unit

_ROUTES = "SELECT workout_uuid, id FROM ingest_route WHERE person_id = %s AND workout_uuid"
_SERIES_POINTS = "SELECT time_us, value FROM ingest_seriespoint WHERE series_id = %s ORDER BY time_us"
_PLACES = """SELECT time_us, latitude, longitude, altitude FROM ingest_routepoint
    WHERE route_id = %s ORDER BY time_us"""
_ROUTE_POINTS = """SELECT time_us, latitude, longitude, altitude, horizontal_accuracy, vertical_accuracy,
    speed, course FROM ingest_routepoint WHERE route_id = %s ORDER BY time_us"""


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


def series(workout: Workout, wanted: Collection[str] | None, maximum: int) -> list[WorkoutSeries]:
    streams = Series.objects.filter(person=workout.person_id, workout_uuid=workout.sample.uuid)
    found = []
    for pk, identifier, unit in streams.values_list("pk", "type__identifier", "type__unit"):
        if not types.may_see(workout.person, identifier):
            continue
        if wanted is None or identifier in wanted:
            points = execute(_SERIES_POINTS, [pk])
            shown = [(time // 1000, value) for time, value in downsampled(points, maximum)]
            found.append(WorkoutSeries(identifier, unit, len(points), shown))
    return sorted(found, key=lambda stream: stream.type)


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


def route_ids(workouts: Sequence[Workout]) -> dict[int, int]:
    """By the workout's id. One without a route has that of its hidden copy. All are one person's."""
    if not workouts:
        return {}
    person, starts = workouts[0].person_id, [workout.start_us for workout in workouts]
    near = Workout.objects.filter(person=person, start_us__range=(min(starts) - SECOND, max(starts) + SECOND))
    copies = near.filter(sample__verdict=Verdict.COPY).values_list(
        "start_us", "sample__end_us", "sample__uuid"
    )
    by_second = grouped(copies.order_by("sample__uuid"), lambda copy: copy[0] // SECOND)
    choices = {
        workout.pk: [bytes(workout.sample.uuid)]
        + [
            bytes(uuid)
            for step in (0, -1, 1)
            for _, end, uuid in by_second.get(workout.start_us // SECOND + step, ())
            if abs(end - workout.sample.end_us) <= SECOND
        ]
        for workout in workouts
    }
    routes: dict[bytes, int] = dict(
        select_in(_ROUTES, [person], [uuid for uuids in choices.values() for uuid in uuids])
    )
    return {pk: routes[uuid] for pk, uuids in choices.items() for uuid in reversed(uuids) if uuid in routes}


def route(workout: Workout) -> list[RoutePoint]:
    rows = [row for pk in route_ids([workout]).values() for row in execute(_ROUTE_POINTS, [pk])]
    return list(starmap(RoutePoint, ((time // 1000, *rest) for time, *rest in rows)))


def places(workout: Workout) -> list[Row]:
    """The route's times, latitudes, longitudes and altitudes."""
    return [row for pk in route_ids([workout]).values() for row in execute(_PLACES, [pk])]


def heart_rates(workout: Workout, span: Span) -> list[Row]:
    """Times and values: of its own stream, or else of the samples taken meanwhile."""
    for info in types.stored(workout.person, [catalog.HEART_RATE]):
        own = Series.objects.filter(person=workout.person_id, workout_uuid=workout.sample.uuid, type=info.id)
        points = [row for pk in own.values_list("pk", flat=True) for row in execute(_SERIES_POINTS, [pk])]
        return points or list(samples.points(info.id, span))
    return []
