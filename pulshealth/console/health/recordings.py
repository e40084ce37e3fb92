"""The pages of one workout and of one ECG."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext, pgettext, pgettext_lazy

from accounts.access import Access, allowed_people, may
from accounts.admin.scope import page
from ingest import catalog, display, numbers
from ingest.catalog import units
from ingest.instants import local_date
from ingest.models import Ecg, Workout
from ingest.models.fields import json_text
from productapi.formats import gpx
from productapi.queries import details, efforts, heart, sessions, streams, training, workouts
from productapi.queries.ranges import Span
from productapi.text import events as event_words
from pulshealth import wording
from pulshealth.console.charts import drawings, routes, timelines
from pulshealth.console.charts import training as charts
from pulshealth.console.health import bests
from pulshealth.console.health.lists import source_name
from pulshealth.console.tables import Row, Table

MAX_EVENTS = 500
_EVENT_NAMES = {
    "lap": pgettext_lazy("workout event", "Lap"),
    "segment": pgettext_lazy("workout event", "Segment"),
    "marker": pgettext_lazy("workout event", "Marker"),
    "pause": pgettext_lazy("workout event", "Pause"),
    "resume": pgettext_lazy("workout event", "Resume"),
    "motionPaused": pgettext_lazy("workout event", "Motion paused"),
    "motionResumed": pgettext_lazy("workout event", "Motion resumed"),
    "pauseOrResumeRequest": pgettext_lazy("workout event", "Pause or resume request"),
}


def workout_page(request: HttpRequest, pk: int) -> HttpResponse:
    row = sessions.completed(_visible(request, Workout, pk))
    workout, effort = workouts.detail(row.person, row), efforts.Effort(row)
    profile = charts.elevation(effort.route)
    covers_distance = efforts.covers_distance(row.activity_type)
    totals = {
        gettext("Duration"): units.clock(workout.duration_s),
        gettext("Distance"): workout.distance_m
        and wording.distance_scale(workout.activity_type).text(workout.distance_m),
        _pace_title(workout.activity_type): covers_distance
        and workout.distance_m
        and wording.pace(workout.activity_type, workout.distance_m, workout.duration_s),
        gettext("Climb"): effort.climb is not None and wording.climb(effort.climb),
        gettext("Energy"): workout.energy_kcal
        and display.scale(catalog.ACTIVE_ENERGY).text(workout.energy_kcal),
    }
    return page(
        request,
        "workout",
        display.sport(workout.activity_type),
        **_heading(row),
        session=bests.standing(request, row),
        totals=[(name, text) for name, text in totals.items() if text],
        statistics=[_statistic(*pair) for pair in workout.statistics_detail.items()],
        laps=list(_parts(workout)),
        charts=[
            *_curves(row),
            *([{"name": gettext("Elevation"), "data": json_text(profile)}] if profile else ()),
        ],
        splits=_splits(effort),
        expects_splits=covers_distance and bool(workout.distance_m),
        zones=_zones(row, efforts.Figures(heart=effort.seconds_by_rate())),
        route=may(request.user, Access.ROUTES, row.person)
        and routes.route_map(effort.route, row.activity_type),
    )


def route_file(request: HttpRequest, pk: int) -> HttpResponse:
    return gpx.download(_visible(request, Workout, pk, Access.ROUTES))


def ecg_page(request: HttpRequest, pk: int) -> HttpResponse:
    row = _visible(request, Ecg, pk)
    ecg = heart.ecg_detail(row)
    totals = {
        gettext("Classification"): event_words.verdict(ecg.classification),
        gettext("Average heart rate"): units.beats_a_minute().text(ecg.average_heart_rate_bpm),
        gettext("Symptoms"): wording.symptoms(ecg.symptoms_status),
        gettext("Sampling"): units.Scale("Hz").text(ecg.sampling_frequency_hz),
    }
    strips = drawings.ecg_strips(ecg.voltages_uv, ecg.sampling_frequency_hz)
    top, height = drawings.ecg_frame(ecg.voltages_uv)
    return page(
        request,
        "ecg",
        gettext("ECG"),
        **_heading(row),
        totals=totals.items(),
        strips=strips,
        top=top,
        height=height,
    )


def _visible(
    request: HttpRequest, model: type[details.D], pk: int, access: Access = Access.VIEW
) -> details.D:
    """The row with this key, whose `person` is as the login may see them."""
    owner = model._default_manager.filter(pk=pk).values("person")
    person = get_object_or_404(allowed_people(request.user, access), pk__in=owner)
    row = get_object_or_404(details.newest_first(model, person, Span()), pk=pk)
    row.person = person
    return row


def _heading(row: Workout | Ecg) -> dict[str, Any]:
    return {
        "row": row,
        "person": row.person,
        "source": source_name(row.sample.source),
        "when": display.moment(row.start_us, row.person.zone),
    }


def _pace_title(sport: str) -> str:
    return gettext("Pace") if sport in efforts.ON_FOOT else gettext("Speed")


def _splits(effort: efforts.Effort) -> Table:
    (length, unit), sport = wording.split_length(), effort.workout.activity_type
    rows = [
        [
            str(number)
            if split.distance_m > length - 1
            else numbers.written(number - 1 + split.distance_m / length, ".2f"),
            units.clock(split.duration_s),
            wording.pace(sport, split.distance_m, split.duration_s),
            wording.climb(split.climb_m),
            units.beats_a_minute().text(split.heart_rate and round(split.heart_rate)),
        ]
        for number, split in enumerate(effort.splits(length)[:MAX_EVENTS], 1)
    ]
    headings = [
        # Translators: above the distances at which a workout's splits end. The unit is km or mi.
        gettext("To %(unit)s") % {"unit": unit},
        pgettext("duration", "Time"),
        _pace_title(sport),
        gettext("Climb"),
        gettext("Heart rate"),
    ]
    return Table(headings, [Row("", cells) for cells in rows]).without_empty_columns()


def _zones(row: Workout, figures: efforts.Figures) -> dict[str, Any] | None:
    day = local_date(row.start_us, row.person.zone)
    if not any(figures.heart.values()):
        return None
    rows = []
    if maximum := training.max_heart_rate(row.person, day):
        seconds, starts = training.zone_seconds(figures, maximum), training.zone_starts(maximum)
        limits = [
            gettext("under %(value)s") % {"value": starts[0]},
            *(display.span(str(start), str(following - 1)) for start, following in pairwise(starts)),
            gettext("%(value)s or more") % {"value": starts[-1]},
        ]
        shares = (f"{100 * time / sum(seconds):.1f}" for time in seconds)
        rows = list(zip(limits, map(units.clock, seconds), shares, charts.ZONE_COLOURS, strict=True))
    return {"rows": rows, "basis": charts.zones_basis(row.person, day)}


def _statistic(identifier: str, figures: dict[str, float]) -> list[str]:
    scale = display.scale(identifier)
    return [
        display.type_name(identifier),
        *(scale.text(figures.get(n)) for n in ("sum", "min", "avg", "max")),
    ]


def _parts(workout: workouts.WorkoutDetail) -> Iterator[list[str]]:
    counts: Counter[str] = Counter()
    for part in (workout.activities + workout.events)[:MAX_EVENTS]:
        length = units.clock((part["end"] - part["start"]) / 1000) if part.get("end") else "–"
        # A part of a multisport workout is named by its sport. An unknown event is made readable likewise.
        code = part.get("type") or part.get("activityType")
        name = str(_EVENT_NAMES.get(code or "") or display.sport(code))
        counts[name] += 1
        yield [f"{name} {counts[name]}", units.clock((part["start"] - workout.start) / 1000), length]


def _curves(row: Workout) -> Iterator[dict[str, Any]]:
    span = Span(row.start_us, max(row.sample.end_us, row.start_us))
    for stream in streams.with_heart_rate(row):
        points = [(time * 1000, value) for time, value in stream.points]
        data = timelines.curve(
            stream.type, stream.unit, points, span, lambda t: units.clock((t - span.start) / 1e6)
        )
        yield {"name": display.type_name(stream.type), "data": json_text(data)}
