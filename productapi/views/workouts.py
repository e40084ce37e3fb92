from django.http import HttpResponse
from rest_framework.serializers import CharField

from ingest.models import Workout
from productapi.endpoint import endpoint
from productapi.formats import gpx
from productapi.parameters import Choice, Clamped, Query, Uuid, paging, time_range, type_list
from productapi.queries import details, shapes, streams, workouts
from productapi.queries.shapes import Ms, NextOffset, Shape
from productapi.queries.workouts import WorkoutSummary


class Workouts(Shape):
    workouts: list[WorkoutSummary]
    next_offset: NextOffset


class WorkoutStreams(Shape):
    uuid: shapes.Uuid
    start: Ms
    end: Ms
    max_points: int
    series: list[streams.WorkoutSeries]


class WorkoutRoute(Shape):
    uuid: shapes.Uuid
    start: Ms
    end: Ms
    points: list[streams.RoutePoint]


@endpoint(
    "listWorkouts",
    "Workouts",
    **time_range(required=False),
    activityType=CharField(required=False, help_text="Only this activity, such as `running`."),
    **paging(50, 200),
)
def workout_page(query: Query) -> Workouts:
    """List workouts.

    Those that start in the range, newest first. To count each session once, skip those with `sameAs`.
    """
    found = workouts.page_of(query.person, query.span, query["activityType"], query.page)
    return Workouts(found, query["offset"] + len(found))


@endpoint("getWorkout", "Workouts", uuid=Uuid())
def workout(query: Query) -> workouts.WorkoutDetail:
    """Get a workout.

    With its statistics, events and activities.
    """
    return workouts.detail(query.person, query.row(Workout))


@endpoint(
    "getWorkoutSeries",
    "Workouts",
    uuid=Uuid(),
    types=type_list(required=False),
    maxPoints=Clamped("Points in each stream", 500, 5_000),
)
def series(query: Query) -> WorkoutStreams:
    """Get a workout's streams.

    A longer stream keeps its first and last point, and those between are averaged in buckets.
    """
    found = query.row(Workout)
    curves = streams.series(found, query["types"], query["maxPoints"])
    return WorkoutStreams(*details.uuid_and_times(found), query["maxPoints"], curves)


@endpoint(
    "getWorkoutRoute",
    "Workouts",
    [gpx.MEDIA_TYPE],
    uuid=Uuid(),
    format=Choice(["json", "gpx"], default="json"),
)
def route(query: Query) -> WorkoutRoute | HttpResponse:
    """Get a workout's route.

    Every point, in order of time. A workout without a route has none.
    """
    found = query.row(Workout)
    if query["format"] == "gpx":
        return gpx.download(found)
    return WorkoutRoute(*details.uuid_and_times(found), streams.route(found))
