"""Workouts added up: totals, bests, and time in heart rate zones."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import zip_longest
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.json import Decoder

from accounts.models import Person
from database.bulk import execute, select_in
from ingest import catalog
from ingest.instants import DAY
from ingest.merge.rows import grouped
from ingest.merge.rules import total
from ingest.models import Workout
from ingest.models.fields import json_text, uuid_text
from ingest.store import figures as kept
from productapi.queries import buckets, efforts, profiles, sessions, types
from productapi.queries.efforts import Effort, Figures
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span
from productapi.queries.sessions import Session
from productapi.queries.shapes import Ms, Shape, Uuid

Every = Literal["week", "month", "year"]
# The share of the maximum heart rate at which each zone but the first begins.
ZONE_EDGES = (0.6, 0.7, 0.8, 0.9)
SLICE = 20
# A workout that was never stopped can last for years. Its figures do not read that far.
_MOST_DAYS = 31
_INPUTS = (catalog.WORKOUT, catalog.HEART_RATE, catalog.WALKING_DISTANCE, *catalog.SPORT_DISTANCES.values())
_decode = Decoder(Figures).decode


class Total(Shape):
    start: Ms
    end: Ms
    activity_type: str
    count: int
    duration_s: float
    distance_m: Annotated[float | None, Meta(description="Null if none of the workouts has one.")]
    energy_kcal: float | None


class Best(Shape):
    activity_type: str
    distance_m: float | None
    duration_s: float
    workout: Uuid
    start: Annotated[Ms, Meta(description="The workout's.")]
    kind: Annotated[
        Literal["fastest", "longest"],
        Meta(description="A run's fastest stretch of that distance, or the sport's longest workout."),
    ]


def totals(person: Person, span: Span, every: Every, activity_type: str | None = None) -> list[Total]:
    """By period and then sport. The first and last period cover only the time asked for."""
    found = []
    for period, inside in by_period(sessions.within(person, span, activity_type), every).items():
        start, end = period.span(person.zone)
        edges = max(start, span.start) // 1000, min(end, span.end) // 1000
        for sport, own in sorted(grouped(inside, lambda one: one.activity_type).items()):
            sums = (added(getattr(one, name) for one in own) for name in ("distance_m", "energy_kcal"))
            found.append(Total(*edges, sport, len(own), total(one.duration_s for one in own), *sums))
    return found


def by_period(found: Iterable[Session], every: Every) -> dict[Days, list[Session]]:
    periods: dict[Days, list[Session]] = {}
    period = None
    for one in found:
        if not (period and one.day <= period.last):
            period = buckets.period_of(one.day, every)
        periods.setdefault(period, []).append(one)
    return periods


def added(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return total(known) if known else None


def bests(person: Person, span: Span) -> list[tuple[Best, Session]]:
    """The fastest stretches, and then each sport's longest workout: by distance, or else by time."""
    left_out = sessions.left_out_of_bests(person)
    own = [session for session in sessions.within(person, span) if session.id not in left_out]
    figures, found = figures_of(person), []

    def add(one: Session, metres: float | None, seconds: float, kind: Literal["fastest", "longest"]) -> None:
        found.append(
            (Best(one.activity_type, metres, seconds, uuid_text(one.uuid), one.start_us // 1000, kind), one)
        )

    runs = [(figures[one.id].bests, one) for one in own if one.id in figures and figures[one.id].bests]
    for index, length in enumerate(efforts.BEST_DISTANCES):
        if times := [
            (seconds, one) for stretches, one in runs for seconds in stretches[index : index + 1] if seconds
        ]:
            seconds, one = min(times, key=lambda pair: pair[0])
            add(one, length, seconds, "fastest")
    for sport, alike in sorted(grouped(own, lambda one: one.activity_type).items()):
        if efforts.covers_distance(sport):
            longest = max(alike, key=lambda session: (session.distance_m or 0, session.duration_s))
            add(longest, longest.distance_m, longest.duration_s, "longest")
        else:
            longest = max(alike, key=lambda session: session.duration_s)
            add(longest, None, longest.duration_s, "longest")
    return found


def max_heart_rate(person: Person, day: date) -> int | None:
    """The person's own, or else 220 minus their age on that day."""
    if person.max_heart_rate or not (born := profiles.birth_date(person)):
        return person.max_heart_rate
    age = day.year - born.year - ((day.month, day.day) < (born.month, born.day))
    return 220 - age if 0 <= age < 120 else None


def zone_seconds(figures: Figures, maximum: int) -> list[int]:
    found, edges = [0] * (len(ZONE_EDGES) + 1), zone_starts(maximum)
    for rate, seconds in figures.heart.items():
        found[bisect_right(edges, rate)] += seconds
    return found


def zone_starts(maximum: int) -> list[int]:
    return [math.ceil(round(share * maximum, 6)) for share in ZONE_EDGES]


@until_changed
def figures_of(person: Person) -> dict[int, Figures]:
    """By the session's id. The job worker has usually calculated them all."""
    found, stale, gone = _stored(person)
    for first in range(0, max(len(stale), len(gone)), SLICE):
        found |= _calculate(person, dict(stale[first : first + SLICE]), gone[first : first + SLICE])
    return found


def calculate_some(person: Person, slices: int) -> bool:
    """Returns whether there is more to do."""
    _, stale, gone = _stored(person)
    for first in range(0, min(max(len(stale), 1), slices * SLICE), SLICE):
        _calculate(person, dict(stale[first : first + SLICE]), [] if first else gone)
    return len(stale) > slices * SLICE


def _stored(person: Person) -> tuple[dict[int, Figures], list[tuple[int, int]], list[int]]:
    """The figures that are current, the ids and versions of those that are not, and ids that are gone."""
    type_ids = [info.id for info in types.stored(person, _INPUTS)]
    changed: dict[int, int] = {}
    for start, version in select_in(
        "SELECT start_us, version FROM ingest_changedday WHERE type_id", [], type_ids
    ):
        changed[start // DAY] = max(version, changed.get(start // DAY, 0))
    wanted = {session.id: _version(session, changed) for session in sessions.within(person, Span())}
    rows = execute("SELECT id, version, figures FROM ingest_workoutfigures WHERE person_id = %s", [person.pk])
    found = {pk: _decode(text) for pk, version, text in rows if wanted.get(pk) == version}
    found = {pk: figures for pk, figures in found.items() if figures.rules == efforts.RULES}
    stale = [pair for pair in reversed(wanted.items()) if pair[0] not in found]
    return found, stale, [row[0] for row in rows if row[0] not in wanted]


def _version(session: Session, changed: dict[int, int]) -> int:
    """The last change on any of the session's UTC days, or on the day before, when a twin may have begun."""
    first = session.start_us // DAY
    last = min(max(session.end_us // DAY, first), first + _MOST_DAYS)
    return max(changed.get(day, 0) for day in range(first - 1, last + 1))


def _calculate(person: Person, versions: dict[int, int], gone: Sequence[int]) -> dict[int, Figures]:
    found = {effort.workout.pk: _session_figures(effort) for effort in _efforts(person, versions)}
    kept.keep(person.pk, [(pk, versions[pk], json_text(one)) for pk, one in found.items()], gone)
    return found


def _efforts(person: Person, workout_ids: Iterable[int]) -> Iterator[Effort]:
    rows = Workout.objects.filter(person=person, pk__in=list(workout_ids))
    for row in rows.select_related("sample__source", "sample__metadata_keys"):
        row.person = person
        yield Effort(sessions.completed(row))


def _session_figures(effort: Effort) -> Figures:
    """Return the figures of a workout that counts. A run without splits has the bests of its parts.

    A watch whose battery ran flat has the only route, while another app's bare copy has the whole run.
    """
    figures, workout = effort.figures(), effort.workout
    session = sessions.by_workout(workout.person).get(workout.pk)
    if not session or workout.activity_type != efforts.RUNNING or effort.track:
        return figures
    for part in _efforts(workout.person, sessions.parts_with_routes(session)):
        # No stretch is longer than the run itself.
        stretches = part.figures().bests[: len(figures.bests) if workout.distance_m else None]
        pairs = zip_longest(figures.bests, stretches)
        figures.bests = [min(filter(None, pair), default=None) for pair in pairs]
    return figures
