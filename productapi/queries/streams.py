"""A workout's curves and its route."""

import sys
from collections.abc import Collection
from itertools import pairwise, starmap
from typing import Annotated

from msgspec import Meta

from database.bulk import Row, execute
from ingest import catalog
from ingest.days.rules import average
from ingest.instants import DAY
from ingest.models import Route, Series, Workout
from productapi.queries import samples, types
from productapi.queries.ranges import Span
from productapi.queries.shapes import Ms, Shape, Unit

_SERIES_POINTS = "SELECT time_us, value FROM ingest_seriespoint WHERE series_id = %s ORDER BY time_us"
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


def route(workout: Workout) -> list[RoutePoint]:
    routes = Route.objects.filter(person=workout.person_id, workout_uuid=workout.sample.uuid)
    rows = [row for pk in routes.values_list("pk", flat=True) for row in execute(_ROUTE_POINTS, [pk])]
    return list(starmap(RoutePoint, ((time // 1000, *rest) for time, *rest in rows)))
