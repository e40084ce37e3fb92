"""A person's Workouts page: totals, the years side by side, zones, bests and the list."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any, cast

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy, pgettext, pgettext_lazy

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.models.fields import json_text
from ingest.spelling import plain_letters
from productapi.queries import sessions, training
from productapi.queries.efforts import Figures
from productapi.queries.ranges import Days, Span, today
from productapi.queries.sessions import Session
from productapi.queries.training import Every
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts import captions
from pulshealth.console.charts import training as charts
from pulshealth.console.health import bests
from pulshealth.console.tables import Row, Table

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

LISTED = 25
_ORDERS: dict[str, tuple["StrOrPromise", Callable[[Session], float]]] = {
    "newest": (pgettext_lazy("order of workouts", "Newest"), lambda one: -one.start_us),
    "oldest": (pgettext_lazy("order of workouts", "Oldest"), lambda one: one.start_us),
    "distance": (pgettext_lazy("order of workouts", "Furthest"), lambda one: -(one.distance_m or 0)),
    "time": (pgettext_lazy("order of workouts", "Longest"), lambda one: -one.duration_s),
    "pace": (
        pgettext_lazy("order of workouts", "Fastest"),
        lambda one: -(one.distance_m or 0) / max(one.duration_s, 1),
    ),
}
_CHART_TITLES = {
    "week": gettext_lazy("%(measure)s by week"),
    "month": gettext_lazy("%(measure)s by month"),
    "year": gettext_lazy("%(measure)s by year"),
}
_TOTALS_TITLES = {
    "week": gettext_lazy("Count, time, distance, energy and climb by week"),
    "month": gettext_lazy("Count, time, distance, energy and climb by month"),
    "year": gettext_lazy("Count, time, distance, energy and climb by year"),
}
# By the lengths in `efforts.BEST_DISTANCES`.
FASTEST = {
    1000: gettext_lazy("Fastest 1 km"),
    1609.344: gettext_lazy("Fastest 1 mile"),
    5000: gettext_lazy("Fastest 5 km"),
    10_000: gettext_lazy("Fastest 10 km"),
    21_097.5: gettext_lazy("Fastest half marathon"),
    42_195: gettext_lazy("Fastest marathon"),
}


@of_viewed_person
def workouts_page(request: HttpRequest, person: Person) -> HttpResponse:
    if request.method == "POST":
        return bests.choose(request, person)
    everything = sessions.within(person, Span())
    if not everything:
        return person_page(request, person, "workouts")
    sports = sorted({one.activity_type for one in everything}, key=_sport_order)
    years = sorted({one.day.year for one in everything})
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
    measure = {"measure": measures[shown].title}
    drawn = {
        _CHART_TITLES[every] % measure: charts.by_sport(found, periods, every, measures[shown]),
        gettext("%(measure)s through each year") % measure: charts.over_the_years(
            person, of_sport, measures[shown], year
        ),
        gettext("Time in zones by week"): found and charts.zones_by_week(person, found, figures, last),
    }
    listed = Paginator(sorted(found, key=_ORDERS[order][1]), LISTED).get_page(request.GET.get("page"))
    return person_page(
        request,
        person,
        "workouts",
        menus=[
            (
                gettext("Sport"),
                "sport",
                sport,
                [("", pgettext("sports", "All")), *((one, display.sport(one)) for one in sports)],
            ),
            (
                gettext("Year"),
                "year",
                str(year),
                [("", gettext("All time")), *((str(one), str(one)) for one in years[::-1])],
            ),
            (pgettext("by week, month or year", "By"), "every", every, charts.PERIOD_NAMES.items()),
            (gettext("Chart"), "show", shown, [(name, one.title) for name, one in measures.items()]),
            (gettext("List first"), "order", order, [(name, title) for name, (title, _) in _ORDERS.items()]),
        ],
        charts=[{"name": name, "data": json_text(chart)} for name, chart in drawn.items() if chart],
        no_zones="" if training.max_heart_rate(person, last) else charts.zones_basis(person, last),
        totals=_totals(found, periods, every, measures),
        totals_title=_TOTALS_TITLES[every],
        year=str(year or ""),
        bests=_bests(person, span, sport),
        table=Table(
            [
                gettext("Workout"),
                gettext("When"),
                pgettext("duration", "Time"),
                gettext("Distance"),
                gettext("Pace or speed"),
                gettext("Climb"),
                gettext("Energy"),
            ],
            [_row(person, one, figures.get(one.id, Figures())) for one in listed],
        ).without_empty_columns(),
        listed=listed,
    )


def _sport_order(activity_type: str) -> str:
    return plain_letters(display.sport(activity_type))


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
    first_heading = captions.HEADINGS[every] if every == "week" else charts.PERIOD_NAMES[every]
    headings = [str(first_heading), *(one.title for one in measures.values())]
    return Table(headings, rows).without_empty_columns()


def _bests(person: Person, span: Span, sport: str | None) -> Table:
    rows = []
    for best, session in training.bests(person, span):
        if sport not in (None, best.activity_type):
            continue
        result = units.clock(best.duration_s)
        if best.kind == "fastest":
            name = str(FASTEST[best.distance_m or 0])
        else:
            name = gettext("Longest: %(sport)s") % {"sport": display.sport(best.activity_type)}
            if best.distance_m:
                distance = wording.distance_scale(best.activity_type).text(best.distance_m)
                result = gettext("%(distance)s in %(duration)s") % {"distance": distance, "duration": result}
        pace = wording.pace(best.activity_type, best.distance_m, best.duration_s)
        rows.append(Row(_link(session), [name, result, pace, display.day(session.day)]))
    return Table(
        [pgettext("personal best", "Best"), gettext("Result"), gettext("Pace or speed"), gettext("When")],
        rows,
    ).without_empty_columns()


def _row(person: Person, one: Session, figures: Figures) -> Row:
    cells = [
        display.sport(one.activity_type),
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
