"""Tools for workouts, medication doses and moods."""

from typing import Annotated, Any

from django_mcpz.server import ToolError
from msgspec import Meta, field

from accounts.models import Person
from accounts.people import parse_uuid
from ingest import catalog
from ingest.care.entries import key_of
from ingest.catalog import units
from ingest.instants import local_iso
from ingest.models import Workout
from ingest.wire.workouts import named
from productapi.access import Access
from productapi.datasets import YEAR_DAYS
from productapi.mcp.answers import (
    Answer,
    DatedAnswer,
    Item,
    Quoted,
    Time,
    about,
    fitted,
    number,
    quoted,
    type_name,
    unit_name,
)
from productapi.mcp.calls import Call, DatedCall, has_words, person_for, require_allowed
from productapi.mcp.server import tool
from productapi.queries import (
    care,
    details,
    journal,
    medicine_changes,
    medicines,
    sessions,
    streams,
    workouts,
)
from productapi.text.doses import change_text

# One workout's lists are cut to these lengths, so that the answer fits.
MAX_MEDICINE_CHANGES = 10
MAX_STATISTICS, MAX_PARTS, MAX_CURVES, CURVE_POINTS = 20, 30, 6, 30
MAX_LABELS = 12


class WorkoutsCall(DatedCall):
    activity: Annotated[
        str | None, Meta(description='Only this sport, such as "running" or "strength training".')
    ] = None


class WorkoutItem(Item):
    id: str
    activity: Quoted
    start: Time
    duration_min: float | None
    distance_km: float | None = None
    energy_kcal: float | None = None


class Workouts(DatedAnswer):
    workouts: list[WorkoutItem]


class WorkoutCall(Call):
    id: Annotated[str, Meta(description="An id from list_workouts.")]


class Statistic(Item):
    name: str
    unit: str
    sum: float | None = None
    min: float | None = None
    avg: float | None = None
    max: float | None = None


class Part(Item):
    name: Quoted
    at_min: float | None
    length_min: float | None = None


class Curve(Item):
    name: str
    unit: str
    points: Annotated[
        list[list[float | None]], Meta(description="Minutes since the start, and the mean then.")
    ]


class WorkoutAnswer(Answer):
    workout: WorkoutItem
    source: Quoted | None
    statistics: list[Statistic]
    parts: Annotated[list[Part], Meta(description="Legs, laps and pauses.")]
    curves: list[Curve]


class DoseItem(Item):
    time: Time
    medication: Quoted | None
    status: Quoted | None
    amount: float | None = None
    unit: Quoted | None = None


class Doses(DatedAnswer):
    taken: int
    skipped: int
    not_logged: Annotated[int, Meta(description="Nobody logged these. They may have been taken.")] = field(
        name="notLogged"
    )
    as_needed: Annotated[int, Meta(description="How many of those taken had no schedule.")] = field(
        name="asNeeded"
    )
    doses: list[DoseItem]
    changes: Annotated[
        list[str], Meta(description="Ends and new schedules, in these days and the 30 before. Newest first.")
    ] = []


class MoodItem(Item):
    time: Time
    kind: Quoted
    valence: Annotated[float | None, Meta(description="From -1, very unpleasant, to 1, very pleasant.")]
    feelings: list[Quoted] = []
    about: list[Quoted] = []


class Moods(DatedAnswer):
    moods: list[MoodItem]


@tool
def list_workouts(access: Access, call: WorkoutsCall) -> Workouts:
    """List workouts, newest first, with their duration, distance and energy. A session that several apps
    recorded is listed once.
    """
    person = person_for(access, call)
    days = call.days(person)
    done = sessions.within(person, days.span(person.zone))[::-1]
    if wanted := named((call.activity or "").strip("«» ")):
        sports = _activities(sorted({session.activity_type for session in done}), wanted)
        done = [session for session in done if session.activity_type in sports]
    rows = workouts.of_sessions(person, done[call.page.slice])
    shown, more = fitted((_workout(person, row) for row in rows), call.offset)
    return Workouts(shown, **about(person, days), more=more)


def _activities(done: list[str], wanted: str) -> list[str]:
    """The activity of that name, or else those whose names have its words."""
    matches = [name for name in done if has_words(name, wanted)]
    if done and not matches:
        listed = ", ".join(map(quoted, done[:40]))
        raise ToolError(f"No workout on those dates is {quoted(wanted)}. The activities are: {listed}.")
    return [name for name in matches if has_words(wanted, name)] or matches


@tool
def get_workout(access: Access, call: WorkoutCall) -> WorkoutAnswer:
    """Get one workout's statistics, laps, and curves such as heart rate. Its route is not included."""
    person, uuid = person_for(access, call), parse_uuid(call.id.strip())
    row = uuid and details.find(Workout, person, uuid.bytes)
    if not row:
        raise ToolError(
            "This person has no such workout. Take `id` from list_workouts, with the same `person`."
        )
    workout, curves = workouts.detail(person, row), streams.series(row, None, CURVE_POINTS)
    statistics, parts = list(workout.statistics_detail.items()), workout.activities + workout.events
    is_cut = len(statistics) > MAX_STATISTICS or len(parts) > MAX_PARTS or len(curves) > MAX_CURVES
    return WorkoutAnswer(
        _workout(person, workout),
        quoted(workout.source),
        [_statistic(*pair) for pair in statistics[:MAX_STATISTICS]],
        [_part(part, workout.start) for part in parts[:MAX_PARTS]],
        [_curve(curve, workout.start) for curve in curves[:MAX_CURVES]],
        **about(person),
        more=f"Long lists were cut. The REST API has them whole at /v1/workouts/{uuid}." if is_cut else "",
    )


@tool
def get_doses(access: Access, call: DatedCall) -> Doses:
    """List the entries of medication doses, newest first. The counts are of doses, each once however often it
    was snoozed: taken, skipped, and not logged. A `notLogged` entry after a `taken` one undoes it.
    """
    person = person_for(access, call)
    days = call.days(person)
    span = days.span(person.zone)
    given = medicines.names(person)
    found = (
        DoseItem(
            local_iso(dose.start, person.zone),
            quoted(given.get(key_of(dose.medication_id, dose.medication), dose.medication)),
            quoted(dose.status),
            number(dose.dose_quantity),
            quoted(dose.dose_unit),
        )
        for dose in journal.doses(person, span, call.page)
    )
    shown, more = fitted(found, call.offset)
    counts = care.doses(person, span) or care.SummaryDoses(0, 0, 0, 0, [])
    changes = []
    for change in medicine_changes.recent(person, days)[:MAX_MEDICINE_CHANGES]:
        name = quoted(change.medication) or "an unnamed medication"
        changes.append(f"{change_text(change, str(change.date))}: {name}")
    return Doses(
        counts.taken,
        counts.skipped,
        counts.not_logged,
        counts.as_needed,
        shown,
        changes=changes,
        **about(person, days),
        more=more,
    )


@tool
def get_moods(access: Access, call: DatedCall) -> Moods:
    """List logged moods and emotions (Apple's State of Mind), oldest first. At most 366 days."""
    person = person_for(access, call)
    require_allowed(person, catalog.MOODS)
    days = call.days(person, YEAR_DAYS)
    found = (
        MoodItem(
            local_iso(entry.timestamp, person.zone),
            quoted(entry.kind),
            number(entry.valence),
            [quoted(label) for label in entry.labels[:MAX_LABELS]],
            [quoted(name) for name in entry.associations[:MAX_LABELS]],
        )
        for entry in journal.states_of_mind(person, days)[call.offset :]
    )
    shown, more = fitted(found, call.offset)
    return Moods(shown, **about(person, days), more=more)


def _workout(person: Person, workout: workouts.WorkoutSummary) -> WorkoutItem:
    return WorkoutItem(
        workout.uuid,
        quoted(workout.activity_type),
        local_iso(workout.start, person.zone),
        number(workout.duration_s / 60),
        number(workout.distance_m, units.KILOMETRES.factor),
        number(workout.energy_kcal),
    )


def _statistic(identifier: str, figures: dict[str, float]) -> Statistic:
    entry = catalog.entries().get(identifier)
    unit = entry.unit if entry else None
    factor = units.display_scale(identifier, unit).factor
    scaled = {name: number(value, factor) for name, value in figures.items()}
    return Statistic(type_name(identifier), unit_name(identifier, unit) if entry else "unknown", **scaled)


def _part(part: dict[str, Any], start: int) -> Part:
    length = _minutes(part["end"] - part["start"]) if part.get("end") else None
    return Part(
        quoted(str(part.get("type") or part.get("activityType"))), _minutes(part["start"] - start), length
    )


def _curve(curve: streams.WorkoutSeries, start: int) -> Curve:
    factor = units.display_scale(curve.type, curve.unit).factor
    points = [[_minutes(time - start), number(value, factor)] for time, value in curve.points]
    return Curve(type_name(curve.type), unit_name(curve.type, curve.unit), points)


def _minutes(milliseconds: float) -> float | None:
    return number(round(milliseconds / 60_000, 1))
