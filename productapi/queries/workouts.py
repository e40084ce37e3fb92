from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from django.db.models import QuerySet
from msgspec import Meta
from msgspec.structs import asdict

from accounts.models import Person
from database.bulk import select_in
from ingest.instants import from_ms
from ingest.models import Workout
from ingest.models.fields import unpack
from ingest.wire.workouts import named
from productapi.queries import details, types
from productapi.queries.ranges import Page, Span
from productapi.queries.shapes import Ms, Shape, Uuid
from productapi.queries.streams import route_ids

SLICE = 500
_STREAMS = """SELECT s.workout_uuid, t.identifier FROM ingest_series s
    JOIN ingest_sampletype t ON t.id = s.type_id WHERE s.person_id = %s AND s.workout_uuid"""


class WorkoutSummary(Shape):
    uuid: Uuid
    activity_type: str
    start: Ms
    end: Ms
    duration_s: Annotated[float, Meta(description="Active seconds, without pauses.")]
    distance_m: float | None
    energy_kcal: float | None
    has_route: bool
    available_metrics: Annotated[list[str], Meta(description="The types that have a stream.")]
    source: str | None


class WorkoutDetail(WorkoutSummary):
    statistics_detail: Annotated[
        dict[str, dict[str, float]], Meta(description="By type: `sum`, or `min`, `avg` and `max`.")
    ]
    statistics: Annotated[dict[str, float], Meta(description="By type: one representative value.")]
    events: Annotated[list[dict[str, Any]], Meta(description="Pauses, laps and segments.")]
    activities: Annotated[list[dict[str, Any]], Meta(description="The parts of a multisport workout.")]
    device: str | None
    metadata: dict[str, Any]


def listed(person: Person, span: Span, activity_type: str | None = None) -> QuerySet[Workout]:
    rows = details.newest_first(Workout, person, span).defer("extras")
    return rows.filter(activity_type=named(activity_type)) if activity_type else rows


def page_of(person: Person, span: Span, activity_type: str | None, page: Page) -> list[WorkoutSummary]:
    return _summaries(person, list(listed(person, span, activity_type)[page.slice]))


def slices(person: Person, span: Span, activity_type: str | None) -> Iterator[list[WorkoutSummary]]:
    for rows in details.slices(listed(person, span, activity_type), SLICE):
        yield _summaries(person, rows)


def detail(person: Person, workout: Workout) -> WorkoutDetail:
    stored = unpack(workout.extras)
    return WorkoutDetail(
        **asdict(_summaries(person, [workout])[0]),
        **details.extras(workout),
        statistics_detail=_statistics(person, stored.get("statisticsDetail", {})),
        statistics=_statistics(person, stored.get("statistics", {})),
        events=[_with_whole_times(event) for event in stored.get("events", [])],
        activities=[_with_whole_times(activity) for activity in stored.get("activities", [])],
    )


def _summaries(person: Person, workouts: Sequence[Workout]) -> list[WorkoutSummary]:
    uuids = [workout.sample.uuid for workout in workouts]
    with_route = route_ids(workouts)
    streams = defaultdict(list)
    for uuid, identifier in sorted(select_in(_STREAMS, [person.pk], uuids)):
        if types.may_see(person, identifier):
            streams[uuid].append(identifier)
    return [
        WorkoutSummary(
            **details.common(workout),
            activity_type=workout.activity_type,
            duration_s=workout.duration_s,
            distance_m=workout.distance_m,
            energy_kcal=workout.energy_kcal,
            has_route=workout.pk in with_route,
            available_metrics=streams[uuid],
        )
        for uuid, workout in zip(uuids, workouts, strict=True)
    ]


def _statistics(person: Person, by_type: dict[str, Any]) -> dict[str, Any]:
    """Those that have a value, and that the reader may see."""
    return {
        identifier: value
        for identifier, value in by_type.items()
        if value is not None and types.may_see(person, identifier)
    }


def _with_whole_times(part: dict[str, Any]) -> dict[str, Any]:
    return part | {name: from_ms(part[name]) // 1000 for name in ("start", "end") if name in part}
