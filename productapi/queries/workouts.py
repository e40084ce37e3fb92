from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from msgspec import UNSET, Meta, UnsetType
from msgspec.structs import asdict

from accounts.models import Person
from ingest.instants import from_ms
from ingest.models import Workout
from ingest.models.fields import unpack, uuid_text
from ingest.wire.workouts import named
from productapi.queries import details, sessions, streams, types
from productapi.queries.ranges import Page, Span
from productapi.queries.sessions import Session
from productapi.queries.shapes import Ms, Shape, Uuid

SLICE = 500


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
    same_as: (
        Annotated[
            Uuid, Meta(description="Only on a workout that does not count: the one that counts instead.")
        ]
        | UnsetType
    ) = UNSET


class WorkoutDetail(WorkoutSummary, kw_only=True):
    statistics_detail: Annotated[
        dict[str, dict[str, float]], Meta(description="By type: `sum`, or `min`, `avg` and `max`.")
    ]
    statistics: Annotated[dict[str, float], Meta(description="By type: one representative value.")]
    events: Annotated[list[dict[str, Any]], Meta(description="Pauses, laps and segments.")]
    activities: Annotated[list[dict[str, Any]], Meta(description="The parts of a multisport workout.")]
    device: str | None
    metadata: dict[str, Any]


def page_of(person: Person, span: Span, activity_type: str | None, page: Page) -> list[WorkoutSummary]:
    """Stored workouts, newest first, with those that do not count."""
    rows = details.newest_first(Workout, person, span).defer("extras")
    if activity_type:
        rows = rows.filter(activity_type=named(activity_type))
    return _summaries(person, list(rows[page.slice]))


def of_sessions(person: Person, chosen: Sequence[Session]) -> list[WorkoutSummary]:
    """The workouts that count for these sessions, newest first."""
    rows = details.newest_first(Workout, person, Span()).defer("extras")
    return _summaries(person, list(rows.filter(pk__in=[session.id for session in chosen])))


def slices(person: Person, span: Span, activity_type: str | None) -> Iterator[list[WorkoutSummary]]:
    """The workouts that count, newest first."""
    sport = named(activity_type) if activity_type else None
    newest_first = sessions.within(person, span, sport)[::-1]
    for first in range(0, len(newest_first), SLICE):
        yield of_sessions(person, newest_first[first : first + SLICE])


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
    by_workout = sessions.by_workout(person)
    return [_summary(person, workout, by_workout.get(workout.pk)) for workout in workouts]


def _summary(person: Person, workout: Workout, session: Session | None) -> WorkoutSummary:
    available = streams.available(person, workout.pk, session)
    summary = WorkoutSummary(
        **details.common(workout),
        activity_type=workout.activity_type,
        duration_s=workout.duration_s,
        distance_m=workout.distance_m,
        energy_kcal=workout.energy_kcal,
        has_route=available.route is not None,
        available_metrics=sorted(available.series),
    )
    if session and session.id == workout.pk:
        summary.distance_m, summary.energy_kcal = session.distance_m, session.energy_kcal
    elif session:
        summary.same_as = uuid_text(session.uuid)
    return summary


def _statistics(person: Person, by_type: dict[str, Any]) -> dict[str, Any]:
    """Those that have a value, and that the reader may see."""
    return {
        identifier: value
        for identifier, value in by_type.items()
        if value is not None and types.may_see(person, identifier)
    }


def _with_whole_times(part: dict[str, Any]) -> dict[str, Any]:
    return part | {name: from_ms(part[name]) // 1000 for name in ("start", "end") if name in part}
