"""A person's pages: their main charts, their catalog, and any one type."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse

from accounts.admin.scope import page
from accounts.models import Person
from accounts.people import visible_to
from ingest import catalog, display, units
from ingest.instants import local_date
from ingest.models import Kind, Sample, SampleType, Workout
from ingest.sync.caller import json_response
from productapi.queries import workouts
from productapi.queries.ranges import Span
from pulshealth.console import charts, wording
from pulshealth.console.home import shown_jobs
from pulshealth.console.periods import CHOICES, Period, chosen_period

MAIN = (
    catalog.STEPS,
    catalog.ACTIVE_ENERGY,
    catalog.SLEEP,
    catalog.RINGS,
    catalog.RESTING_HEART_RATE,
    catalog.HRV,
    catalog.WEIGHT,
)
LISTED = 25
_OWN_PAGES: dict[int, str] = {Kind.WORKOUT: "admin:workout", Kind.ECG: "admin:ecg"}


def of_person(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Turns the URL's key into a person whom the viewer may see."""

    @wraps(view)
    def scoped(request: HttpRequest, pk: int, **path: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(visible_to(request.user), pk=pk), **path)

    return scoped


def person_page(request: HttpRequest, person: Person, template: str, **context: Any) -> HttpResponse:
    jobs = shown_jobs(request).filter(person=person)
    return page(request, template, str(person), person=person, tab=template, jobs=jobs, **context)


def types_with_data(person: Person) -> list[SampleType]:
    return [sample_type for sample_type in SampleType.objects.filter(person=person) if sample_type.rows]


@of_person
def overview(request: HttpRequest, person: Person) -> HttpResponse:
    types = types_with_data(person)
    main = [
        sample_type for identifier in MAIN for sample_type in types if sample_type.identifier == identifier
    ]
    period = chosen_period(request, person, main or types)
    return person_page(
        request,
        person,
        "person",
        types=main,
        groups=_grouped(person, types),
        workouts=_workout_rows(person, period.days.span(person.zone), 5),
        **_period_context(period),
    )


@of_person
def type_page(request: HttpRequest, person: Person, type_pk: int) -> HttpResponse:
    sample_type = get_object_or_404(SampleType, person=person, pk=type_pk)
    period = chosen_period(request, person, [sample_type])
    span = period.days.span(person.zone)
    is_workouts = sample_type.identifier == catalog.WORKOUT
    table = "ringday" if sample_type.identifier == catalog.RINGS else "sample"
    return person_page(
        request,
        person,
        "type",
        sample_type=sample_type,
        drawable=charts.can_draw(sample_type),
        workouts=_workout_rows(person, span, LISTED) if is_workouts else [],
        samples=[] if is_workouts else _sample_rows(person, sample_type, span),
        all_rows=f"{reverse(f'admin:ingest_{table}_changelist')}?person={person.pk}&type={sample_type.pk}",
        **_period_context(period),
    )


@of_person
def chart(request: HttpRequest, person: Person, type_pk: int) -> HttpResponse:
    types = list(SampleType.objects.filter(person=person))
    for sample_type in types:
        if sample_type.pk == type_pk:
            # Side by side, the charts of all time share one axis.
            beside = [other for other in types if other.identifier in MAIN and "main" in request.GET]
            return json_response(
                charts.chart(person, sample_type, chosen_period(request, person, beside or [sample_type]))
            )
    raise Http404


def _period_context(period: Period) -> dict[str, Any]:
    return {"period": period, "periods": CHOICES.items()}


def _grouped(person: Person, types: list[SampleType]) -> list[tuple[str, list[dict[str, Any]]]]:
    entries = catalog.entries()
    groups: dict[str, list[dict[str, Any]]] = {entry.group: [] for entry in entries.values()}
    for sample_type in sorted(types, key=lambda sample_type: str(sample_type).lower()):
        entry, span = entries.get(sample_type.identifier), sample_type.span
        latest = local_date(span[1], person.zone) if span else None
        groups[entry.group if entry else "other"].append({"sample_type": sample_type, "latest": latest})
    return [(name, listed) for name, listed in groups.items() if listed]


def _workout_rows(person: Person, span: Span, limit: int) -> list[dict[str, Any]]:
    def row(workout: Workout) -> dict[str, Any]:
        return {
            "pk": workout.pk,
            "when": display.moment(workout.start_us, person.zone),
            "activity": wording.phrase(workout.activity_type),
            "duration": wording.clock(workout.duration_s),
            "distance": units.KILOMETRES.text(workout.distance_m),
            "energy": display.scale(catalog.ACTIVE_ENERGY).text(workout.energy_kcal),
        }

    return list(map(row, workouts.listed(person, span)[:limit]))


def _sample_rows(person: Person, sample_type: SampleType, span: Span) -> list[dict[str, Any]]:
    scale, labels = (
        units.display_scale(sample_type.identifier, sample_type.unit),
        catalog.labels(sample_type.identifier),
    )

    def row(sample: Sample) -> dict[str, Any]:
        value = sample.value
        is_category = sample.kind == Kind.CATEGORY and value is not None
        return {
            "link": reverse(_OWN_PAGES.get(sample.kind, "admin:ingest_sample_change"), args=[sample.pk]),
            "when": display.moment(sample.start_us, person.zone),
            "length": wording.clock(seconds) if (seconds := (sample.end_us - sample.start_us) / 1e6) else "–",
            "value": (is_category and labels.get(int(value or 0))) or scale.text(value),
            "source": sample.source,
        }

    rows = Sample.objects.filter(type=sample_type, start_us__gte=span.start, start_us__lt=span.end)
    return list(map(row, rows.order_by("-start_us").prefetch_related("source")[:LISTED]))
