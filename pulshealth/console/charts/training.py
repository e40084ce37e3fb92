"""The charts of the Workouts page and of one workout, as JSON for charts.js."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from itertools import accumulate
from typing import Any, NamedTuple

from django.utils.translation import gettext, gettext_lazy, pgettext

from accounts.models import Person
from ingest import catalog, display, numbers
from ingest.catalog import units
from ingest.merge.rows import grouped
from productapi.analysis.track import Route
from productapi.queries import buckets, training
from productapi.queries.efforts import Figures
from productapi.queries.ranges import Days, today
from productapi.queries.sessions import Session
from productapi.queries.training import Every
from pulshealth import wording
from pulshealth.console.charts import series

Chart = dict[str, Any]
ZONE_COLOURS = ("#94a3b8", "#3b82f6", "#22c55e", "#f59e0b", "#ef4444")
PERIODS = {"week": 26, "month": 24, "year": 30}
PERIOD_NAMES = {"week": gettext_lazy("Week"), "month": gettext_lazy("Month"), "year": gettext_lazy("Year")}
YEARS, ZONE_WEEKS, PROFILE_POINTS = 6, 12, 300
_COLOURS = ("#f43f5e", "#0ea5e9", "#22c55e", "#a855f7", "#f59e0b", "#8b93a1")
_HOURS = units.Scale("h", 1 / 3600)


class Measure(NamedTuple):
    title: str
    scale: units.Scale
    of: Callable[[Session], float | None]
    text: Callable[[float], str]


def measures(sport: str | None, figures: dict[int, Figures]) -> dict[str, Measure]:
    distance, energy = wording.distance_scale(sport or ""), display.scale(catalog.ACTIVE_ENERGY)
    return {
        "count": Measure(
            pgettext("number of workouts", "Count"), units.Scale(""), lambda one: 1, units.Scale("").text
        ),
        "time": Measure(pgettext("duration", "Time"), _HOURS, lambda one: one.duration_s, duration),
        "distance": Measure(gettext("Distance"), distance, lambda one: one.distance_m, distance.text),
        "energy": Measure(gettext("Energy"), energy, lambda one: one.energy_kcal, energy.text),
        "climb": Measure(
            gettext("Climb"),
            wording.height_scale(),
            lambda one: figures.get(one.id, Figures()).climb,
            wording.climb,
        ),
    }


def duration(seconds: float) -> str:
    return units.hours_and_minutes(seconds / 60)


def periods_up_to(last: date, every: Every, count: int, oldest: date) -> list[Days]:
    found = [buckets.period_of(last, every)]
    while len(found) < count and found[-1].first > oldest:
        found.append(buckets.period_of(found[-1].first - timedelta(1), every))
    return found[::-1]


def label(period: Days, every: Every) -> str:
    return display.day(period.first, {"week": "{date}", "month": "{month}", "year": "Y"}[every])


def by_sport(found: list[Session], periods: list[Days], every: Every, measure: Measure) -> Chart:
    sports = sorted(grouped(found, lambda one: one.activity_type).items(), key=lambda pair: -len(pair[1]))
    named = [(display.sport(sport), own) for sport, own in sports[: len(_COLOURS) - 1]]
    named.append((gettext("Other sports"), sorted(one for _, own in sports[len(named) :] for one in own)))
    bars = []
    for (name, own), colour in zip(named, _COLOURS, strict=False):
        inside = training.by_period(own, every)
        values = [training.added(map(measure.of, inside.get(period, ()))) for period in periods]
        bars += [series.plain(name, colour, values, measure.scale, measure.text)] * any(values)
    newest = training.added(
        measure.of(one) for one in found if periods[-1].first <= one.day <= periods[-1].last
    )
    headlines = {
        "week": gettext("%(total)s in the week from %(period)s"),
        # Translators: the period is a month and its year.
        "month": pgettext("month", "%(total)s in %(period)s"),
        "year": pgettext("year", "%(total)s in %(period)s"),
    }
    return {
        "kind": "bar",
        "stacked": True,
        "unit": measure.scale.unit,
        "heading": str(PERIOD_NAMES[every]),
        "headline": headlines[every]
        % {"total": measure.text(newest or 0), "period": label(periods[-1], every)},
        "labels": [label(period, every) for period in periods],
        "series": bars,
    }


def over_the_years(person: Person, found: list[Session], measure: Measure, chosen_year: int) -> Chart | None:
    """Each year's running total at the end of each of its weeks, up to the chosen year if there is one."""
    now = today(person)
    last_day = min(now, date(chosen_year or now.year, 12, 31))
    measured = [session for session in found if session.day <= last_day and measure.of(session)]
    by_year = grouped(measured, lambda session: session.day.year)
    if not by_year:
        return None
    lines = []
    for year, colour in zip(sorted(by_year, reverse=True), _COLOURS[:YEARS], strict=False):
        weeks = [0.0] * 53
        for session in by_year[year]:
            weeks[_week(session.day)] += measure.of(session) or 0
        if year == now.year:
            weeks = weeks[: _week(now) + 1]
        totals = [*accumulate(weeks), *[None] * (53 - len(weeks))]
        lines.append(series.plain(str(year), colour, totals, measure.scale, measure.text) | {"plain": True})
    headline, detail = _newest_year(by_year, measure, now)
    return {
        "kind": "line",
        "unit": measure.scale.unit,
        "heading": gettext("By about"),
        "headline": headline,
        "detail": detail,
        "fromZero": True,
        "labels": [
            display.day(date(2001, 1, 1) + timedelta(min(7 * week + 6, 364)), "{day}") for week in range(53)
        ],
        "series": lines,
    }


def _newest_year(by_year: Mapping[int, list[Session]], measure: Measure, now: date) -> tuple[str, str]:
    """The total of the newest year that has one, and that of the year before it."""
    year = max(by_year)
    year_before = by_year.get(year - 1, [])
    if year == now.year:
        headline = gettext("%(total)s so far this year")
        detail = gettext("%(total)s by this day last year")
        year_before = [
            session for session in year_before if (session.day.month, session.day.day) <= (now.month, now.day)
        ]
    else:
        headline = detail = gettext("%(total)s in %(year)d")
    headline %= {"total": measure.text(training.added(map(measure.of, by_year[year])) or 0), "year": year}
    earlier = training.added(map(measure.of, year_before))
    if not earlier:
        return headline, ""
    return headline, detail % {"total": measure.text(earlier), "year": year - 1}


def zones_by_week(
    person: Person, found: list[Session], figures: dict[int, Figures], last: date
) -> Chart | None:
    weeks = periods_up_to(last, "week", ZONE_WEEKS, found[0].day)
    inside = training.by_period((one for one in found if one.day >= weeks[0].first), "week")
    rows = []
    for week in weeks:
        own = [
            training.zone_seconds(figures.get(one.id, Figures()), maximum)
            for one in inside.get(week, ())
            if (maximum := training.max_heart_rate(person, one.day))
        ]
        rows.append([sum(zones[n] for zones in own) or None for n in range(len(ZONE_COLOURS))])
    if not any(map(any, rows)):
        return None
    total = sum(seconds or 0 for row in rows for seconds in row)
    return {
        "kind": "bar",
        "stacked": True,
        "unit": "h",
        "heading": gettext("Week from"),
        "headline": gettext("%(length)s with a heart rate") % {"length": duration(total)},
        "detail": zones_basis(person, last),
        "labels": [display.day(week.first, "{day}") for week in weeks],
        "series": [
            series.plain(
                gettext("Zone %(number)s") % {"number": n + 1},
                colour,
                [row[n] for row in rows],
                _HOURS,
                duration,
            )
            for n, colour in enumerate(ZONE_COLOURS)
        ],
    }


def zones_basis(person: Person, day: date) -> str:
    if not (maximum := training.max_heart_rate(person, day)):
        return gettext(
            "For heart rate zones, enter a date of birth or a maximum heart rate in the person's settings."
        )
    if person.max_heart_rate:
        text = gettext(
            "Zones 2 to 5 begin at 60, 70, 80 and 90%% of a maximum of %(maximum)d bpm, "
            "as set in the person's settings."
        )
    else:
        text = gettext(
            "Zones 2 to 5 begin at 60, 70, 80 and 90%% of a maximum of %(maximum)d bpm, "
            "estimated as 220 minus the age."
        )
    return text % {"maximum": maximum}


def elevation(route: Route) -> Chart | None:
    known = [
        (metres, fix.altitude)
        for metres, fix in zip(route.metres, route.fixes, strict=False)
        if fix.altitude is not None
    ]
    if len(known) < 2 or not known[-1][0]:
        return None
    shown, (length, unit) = (
        [*known[: -1 : -(-len(known) // PROFILE_POINTS)], known[-1]],
        wording.split_length(),
    )
    total, heights = known[-1][0] / length, [height for _, height in known]
    return {
        "kind": "line",
        "unit": wording.height_scale().unit,
        "heading": pgettext("after a distance", "After"),
        "headline": display.span(wording.climb(min(heights)), wording.climb(max(heights))),
        "labels": [f"{numbers.written(metres / length, '.2f')} {unit}" for metres, _ in shown],
        "times": [metres / length for metres, _ in shown],
        "length": total,
        "ticks": [[mark, f"{mark} {unit}"] for mark in range(0, int(total) + 1, int(total // 6) + 1)],
        "series": [
            series.plain(
                gettext("Elevation"),
                "#0ea5e9",
                [height for _, height in shown],
                wording.height_scale(),
                wording.climb,
            )
        ],
    }


def _week(day: date) -> int:
    return (day.timetuple().tm_yday - 1) // 7
