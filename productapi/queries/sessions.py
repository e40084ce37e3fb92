"""A person's sessions: each workout once, however many apps and feeds have recorded it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from operator import attrgetter
from typing import NamedTuple

from accounts.models import Person
from database.bulk import execute
from ingest import feeds
from ingest.instants import local_date
from ingest.metadata import DETECTED
from ingest.models import LeftOutOfBests, Workout
from ingest.verdicts import LAST_SHOWN, Verdict
from productapi.analysis.sessions import NEARLY_ALL, Recording, are_twins, by_session, shared
from productapi.queries import types
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Span

_WORKOUTS = f"""SELECT w.start_us, s.end_us, s.id, s.uuid, activity_type, duration_s, distance_m, energy_kcal,
        s.verdict, s.user_entered, k.keys, s.device_id, s.feed, s.imported_by_id, t.identifier
    FROM ingest_workout w JOIN ingest_sample s ON s.id = w.sample_id
    JOIN ingest_sampletype t ON t.id = s.type_id
    LEFT JOIN ingest_metadatakeys k ON k.id = s.metadata_keys_id
    WHERE w.person_id = %s AND s.verdict <= {Verdict.COPY.value}"""
_ANY_WORKOUT = """SELECT 1 FROM ingest_workout
    WHERE person_id = %s AND start_us >= %s AND start_us < %s LIMIT 1"""
_ROUTES = "SELECT workout_uuid, id FROM ingest_route WHERE person_id = %s"
_SERIES = """SELECT s.workout_uuid, t.identifier, s.id FROM ingest_series s
    JOIN ingest_sampletype t ON t.id = s.type_id WHERE s.person_id = %s"""

_start = attrgetter("start_us")


class Session(NamedTuple):
    """The workout that counts, with the distance and energy of a twin where it has none."""

    start_us: int
    end_us: int
    id: int
    uuid: bytes
    activity_type: str
    duration_s: float
    distance_m: float | None
    energy_kcal: float | None
    day: date
    # The one that counts is first.
    recordings: list[Recording]


class _Sessions(NamedTuple):
    oldest_first: list[Session]
    # By the id of each of their recordings.
    by_workout: dict[int, Session]


def within(person: Person, span: Span, activity_type: str | None = None) -> list[Session]:
    """The sessions that start in the span, oldest first."""
    # After a sync all sessions are found anew, which a day without a workout need not wait for.
    if not execute(_ANY_WORKOUT, [person.pk, *span]):
        return []
    every = _sessions(person).oldest_first
    inside = every[bisect_left(every, span.start, key=_start) : bisect_left(every, span.end, key=_start)]
    return [session for session in inside if activity_type in (None, session.activity_type)]


def by_workout(person: Person) -> dict[int, Session]:
    """Each workout's session, by the workout's id. One that a sync is storing just now may be missing."""
    return _sessions(person).by_workout


def completed(workout: Workout) -> Workout:
    """Give a workout that counts its session's distance and energy. It must not be saved afterwards."""
    session = by_workout(workout.person).get(workout.pk)
    if session and session.id == workout.pk:
        workout.distance_m, workout.energy_kcal = session.distance_m, session.energy_kcal
    return workout


def parts_with_routes(session: Session) -> list[int]:
    """The ids of the session's other recordings that have a route, and lie nearly all within its time."""
    return [
        part.id
        for part in session.recordings[1:]
        if part.route_id is not None and shared(part, session) >= NEARLY_ALL * (part.end_us - part.start_us)
    ]


def left_out_of_bests(person: Person) -> dict[int, list[int]]:
    """By the id of each session that the person has left out of bests, the ids of the marks that say so."""
    marks = defaultdict(list)
    for mark in LeftOutOfBests.objects.filter(person=person):
        for session in _sessions(person).oldest_first:
            if any(are_twins(mark, recording) for recording in session.recordings):
                marks[session.id].append(mark.pk)
    return dict(marks)


@until_changed
def _sessions(person: Person) -> _Sessions:
    sessions = _Sessions([], {})
    for recordings in by_session(_recordings(person)):
        session = _session(person, recordings)
        sessions.oldest_first.append(session)
        for recording in recordings:
            sessions.by_workout[recording.id] = session
    return sessions


def _session(person: Person, recordings: list[Recording]) -> Session:
    counted = recordings[0]
    twins = [recording for recording in recordings if are_twins(counted, recording)]
    distances = [twin.distance_m for twin in twins if twin.activity_type == counted.activity_type]
    return Session(
        counted.start_us,
        counted.end_us,
        counted.id,
        counted.uuid,
        counted.activity_type,
        counted.duration_s,
        _first_known(distances, counted.distance_m),
        _first_known([twin.energy_kcal for twin in twins], counted.energy_kcal),
        local_date(counted.start_us, person.zone),
        recordings,
    )


def _first_known(values: Iterable[float | None], otherwise: float | None) -> float | None:
    """Old exports write 0 for what was not measured."""
    return next(filter(None, values), otherwise)


def _recordings(person: Person) -> Iterator[Recording]:
    routes: dict[bytes, int] = dict(execute(_ROUTES, [person.pk]))
    series: dict[bytes, dict[str, int]] = defaultdict(dict)
    for uuid, identifier, series_id in execute(_SERIES, [person.pk]):
        series[uuid][identifier] = series_id
    for row in execute(_WORKOUTS, [person.pk]):
        start, end, pk, uuid, sport, duration, distance, energy = row[:8]
        verdict, is_typed, metadata_keys, device_id, feed, import_id, identifier = row[8:]
        if not types.may_see(person, identifier):
            continue
        yield Recording(
            start,
            end,
            pk,
            uuid,
            sport,
            duration,
            distance,
            energy,
            is_shown=verdict <= LAST_SHOWN,
            is_estimate=bool(is_typed) or f'"{DETECTED}"' in (metadata_keys or ""),
            has_device=device_id is not None,
            feed_rank=feeds.of_sample(feed, import_id).rank,
            route_id=routes.get(uuid),
            series_ids=series.get(uuid, {}),
        )
