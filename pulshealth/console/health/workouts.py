"""A person's Workouts page: totals, the years side by side, zones, bests and the list."""

from collections.abc import Callable
from datetime import date
from typing import Any, cast

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.models.fields import json_text
from productapi.queries import efforts, sessions, training
from productapi.queries.efforts import Figures
from productapi.queries.ranges import Days, Span, today
from productapi.queries.sessions import Session
from productapi.queries.training import Every
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts import training as charts
from pulshealth.console.health import bests
from pulshealth.console.tables import Row, Table

LISTED = 25
_ORDERS: dict[str, tuple[str, Callable[[Session], float]]] = {
    "newest": ("Newest", lambda one: -one.start_us),
    "oldest": ("Oldest", lambda one: one.start_us),
    "distance": ("Furthest", lambda one: -(one.distance_m or 0)),
    "time": ("Longest", lambda one: -one.duration_s),
    "pace": ("Fastest", lambda one: -(one.distance_m or 0) / max(one.duration_s, 1)),
}


@of_viewed_person
def workouts_page(request: HttpRequest, person: Person) -> HttpResponse:
    if request.method == "POST":
        return bests.choose(request, person)
    everything = sessions.within(person, Span())
    if not everything:
        return person_page(request, person, "workouts")
    sports, years = (
        sorted({one.activity_type for one in everything}),
        sorted({one.day.year for one in everything}),
    )
    sport, year = _chosen(request, "sport", sports), int(_chosen(request, "year", list(map(str, years))) or 0)
    every = cast(Every, _chosen(request, "every", list(charts.PERIODS)) or "week")
    figures, of_sport = training.figures_of(person), sessions.within(person, Span(), sport)
    measures = charts.measures(sport, figures)
    shown = _chosen(request, "show", list(measures)) or (
        "distance" if any(one.distance_m for one in of_sport) else "time"
    )
    order = _chosen(request, "order", list(_ORDERS)) or "newest"
    span = Days(date(year, 1, 1), date(year, 12, 31)).span(person.zone) if year else Span()
    found = sessions.within(person, span, sport)
    last = max((one.day for one in found if one.day <= today(person)), default=today(person))
    periods = charts.periods_up_to(
        last, every, 53 if year else charts.PERIODS[every], found[0].day if found else last
    )
    drawn = {
        f"{measures[shown].title} by {every}": charts.by_sport(found, periods, every, measures[shown]),
        f"{measures[shown].title} through each year": charts.over_the_years(
            person, of_sport, measures[shown], year
        ),
        "Time in zones by week": found and charts.zones_by_week(person, found, figures, last),
    }
    listed = Paginator(sorted(found, key=_ORDERS[order][1]), LISTED).get_page(request.GET.get("page"))
    return person_page(
        request,
        person,
        "workouts",
        menus=[
            ("Sport", "sport", sport, [("", "All"), *((one, wording.phrase(one)) for one in sports)]),
            ("Year", "year", str(year), [("", "All time"), *((str(one), str(one)) for one in years[::-1])]),
            ("By", "every", every, [(one, one.capitalize()) for one in charts.PERIODS]),
            ("Chart", "show", shown, [(name, one.title) for name, one in measures.items()]),
            ("List first", "order", order, [(name, title) for name, (title, _) in _ORDERS.items()]),
        ],
        charts=[{"name": name, "data": json_text(chart)} for name, chart in drawn.items() if chart],
        no_zones="" if training.max_heart_rate(person, last) else charts.zones_basis(person, last),
        totals=_totals(found, periods, every, measures),
        every=every,
        year=str(year or ""),
        bests=_bests(person, span, sport),
        table=Table(
            ["Workout", "When", "Time", "Distance", "Pace or speed", "Climb", "Energy"],
            [_row(person, one, figures.get(one.id, Figures())) for one in listed],
        ).without_empty_columns(),
        listed=listed,
    )


def _chosen(request: HttpRequest, name: str, choices: list[str]) -> Any:
    return request.GET[name] if request.GET.get(name) in choices else None


def _totals(
    found: list[Session], periods: list[Days], every: Every, measures: dict[str, charts.Measure]
) -> Table:
    inside = training.by_period((one for one in found if one.day >= periods[0].first), every)
    rows = []
    for period in (period for period in reversed(periods) if period in inside):
        sums = ((one, training.added(map(one.of, inside[period]))) for one in measures.values())
        cells = ["–" if value is None else one.text(value) for one, value in sums]
        rows.append(Row("", [charts.label(period, every), *cells]))
    headings = [
        "Week from" if every == "week" else every.capitalize(),
        *(one.title for one in measures.values()),
    ]
    return Table(headings, rows).without_empty_columns()


def _bests(person: Person, span: Span, sport: str | None) -> Table:
    rows = []
    for best, session in training.bests(person, span):
        if sport in (None, best.activity_type):
            is_fastest = best.kind == "fastest"
            name = (
                f"Fastest {efforts.BEST_DISTANCES[best.distance_m or 0].lower()}"
                if is_fastest
                else f"Longest {wording.phrase(best.activity_type).lower()}"
            )
            distance = (
                ""
                if is_fastest or not best.distance_m
                else f"{wording.distance_scale(best.activity_type).text(best.distance_m)} in "
            )
            pace = wording.pace(best.activity_type, best.distance_m, best.duration_s)
            rows.append(
                Row(
                    _link(session),
                    [name, distance + units.clock(best.duration_s), pace, display.day(session.day)],
                )
            )
    return Table(["Best", "Result", "Pace or speed", "When"], rows).without_empty_columns()


def _row(person: Person, one: Session, figures: Figures) -> Row:
    cells = [
        wording.phrase(one.activity_type),
        display.moment(one.start_us, person.zone),
        units.clock(one.duration_s),
        wording.distance_scale(one.activity_type).text(one.distance_m),
        wording.pace(one.activity_type, one.distance_m, one.duration_s),
        wording.climb(figures.climb),
        display.scale(catalog.ACTIVE_ENERGY).text(one.energy_kcal),
    ]
    return Row(_link(one), cells)


def _link(session: Session) -> str:
    return reverse("admin:workout", args=[session.id])
