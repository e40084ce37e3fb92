"""The pages of one workout and of one ECG."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Access, allowed_people, may
from accounts.admin.scope import page
from ingest import catalog, display, units
from ingest.models import Ecg, Workout
from ingest.models.fields import json_text
from ingest.verdicts import LAST_SHOWN
from productapi.formats import gpx
from productapi.queries import details, events, heart, streams, workouts
from productapi.queries.ranges import Span
from pulshealth import wording
from pulshealth.console.charts import drawings, timelines

MAX_EVENTS = 500


def workout_page(request: HttpRequest, pk: int) -> HttpResponse:
    row = _visible(request, Workout, pk)
    workout = workouts.detail(row.person, row)
    totals = {
        "Duration": wording.clock(workout.duration_s),
        "Distance": workout.distance_m
        and wording.distance_scale(workout.activity_type).text(workout.distance_m),
        "Pace": _pace(workout),
        "Energy": workout.energy_kcal and display.scale(catalog.ACTIVE_ENERGY).text(workout.energy_kcal),
    }
    return page(
        request,
        "workout",
        wording.phrase(workout.activity_type),
        **_heading(row),
        totals=[(name, text) for name, text in totals.items() if text],
        statistics=[_statistic(*pair) for pair in workout.statistics_detail.items()],
        laps=list(_parts(workout)),
        charts=list(_curves(row)),
        route=may(request.user, Access.ROUTES, row.person) and drawings.route_map(streams.route(row)),
    )


def route_file(request: HttpRequest, pk: int) -> HttpResponse:
    return gpx.download(_visible(request, Workout, pk, Access.ROUTES))


def ecg_page(request: HttpRequest, pk: int) -> HttpResponse:
    row = _visible(request, Ecg, pk)
    ecg = heart.ecg_detail(row)
    totals = {
        "Classification": events.verdict(ecg.classification),
        "Average heart rate": units.BPM.text(ecg.average_heart_rate_bpm),
        "Symptoms": wording.symptoms(ecg.symptoms_status),
        "Sampling": units.Scale("Hz").text(ecg.sampling_frequency_hz),
    }
    strips = drawings.ecg_strips(ecg.voltages_uv, ecg.sampling_frequency_hz)
    top, height = drawings.ecg_frame(ecg.voltages_uv)
    return page(
        request, "ecg", "ECG", **_heading(row), totals=totals.items(), strips=strips, top=top, height=height
    )


def _visible(
    request: HttpRequest, model: type[details.D], pk: int, access: Access = Access.VIEW
) -> details.D:
    rows = model._default_manager.filter(sample__verdict__lte=LAST_SHOWN).select_related(
        "person", "sample__source"
    )
    return get_object_or_404(rows, pk=pk, person__in=allowed_people(request.user, access))


def _heading(row: Workout | Ecg) -> dict[str, Any]:
    return {"row": row, "person": row.person, "when": display.moment(row.start_us, row.person.zone)}


def _pace(workout: workouts.WorkoutDetail) -> str:
    on_foot = workout.activity_type in ("running", "walking", "hiking")
    if not on_foot or not workout.distance_m or workout.distance_m < 1000:
        return ""
    scale = wording.distance_scale(workout.activity_type)
    return f"{wording.clock(workout.duration_s / max(scale.shown(workout.distance_m), 1e-3))} /{scale.unit}"


def _statistic(identifier: str, figures: dict[str, float]) -> list[str]:
    scale = display.scale(identifier)
    return [
        catalog.display_name(identifier),
        *(scale.text(figures.get(n)) for n in ("sum", "min", "avg", "max")),
    ]


def _parts(workout: workouts.WorkoutDetail) -> Iterator[list[str]]:
    numbers: Counter[str] = Counter()
    for part in (workout.activities + workout.events)[:MAX_EVENTS]:
        length = wording.clock((part["end"] - part["start"]) / 1000) if part.get("end") else "–"
        name = wording.phrase(part.get("type") or part.get("activityType"))
        numbers[name] += 1
        yield [f"{name} {numbers[name]}", wording.clock((part["start"] - workout.start) / 1000), length]


def _curves(row: Workout) -> Iterator[dict[str, Any]]:
    span = Span(row.start_us, max(row.sample.end_us, row.start_us))
    for stream in streams.with_heart_rate(row):
        points = [(time * 1000, value) for time, value in stream.points]
        data = timelines.curve(
            stream.type, stream.unit, points, span, lambda t: wording.clock((t - span.start) / 1e6)
        )
        yield {"name": catalog.display_name(stream.type), "data": json_text(data)}
