"""The report's later pages: home blood pressure, readings out of range, ECG strips and charts."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import DAY, local_date
from ingest.merge.rows import grouped
from ingest.models import Ecg
from productapi.queries import buckets, care, details, heart, history, pressure, targets, types
from productapi.queries.pressure import BloodPressure
from productapi.queries.ranges import Days
from productapi.text import events as event_words
from productapi.text import trends as words
from pulshealth import wording
from pulshealth.console.charts import drawings, headlines
from pulshealth.console.charts.plots import Plot
from pulshealth.console.health.report.form import Choice, section_of
from pulshealth.console.tables import shortened

GRID_DAYS = 31
MAX_LISTED = 12
# Four strips of 187.5 mm hold 30 seconds, and fit between the margins of A4 and Letter.
STRIP_SECONDS, MAX_STRIPS, DRAWN_ECGS = 7.5, 4, 2


def blood_pressure(choice: Choice) -> dict[str, Any] | None:
    person, span = choice.person, choice.days.span(choice.person.zone)
    summary = care.blood_pressure(person, span) if choice.includes(catalog.SYSTOLIC) else None
    if not summary:
        return None
    found, ranges = pressure.readings(person, span), targets.of(person)
    means = [
        (
            f"{name}, {wording.hours(*pressure.WINDOWS[name])}"
            if name in pressure.WINDOWS
            else "All readings",
            one,
        )
        for name, one in pressure.means(found, person.zone).items()
    ]
    guideline_mean = pressure.guideline_mean(found, person.zone)
    if guideline_mean:
        means.append(("Without the first day", guideline_mean))
    ends = {"Highest systolic": summary.highest, "Lowest systolic": summary.lowest}
    highest_diastolic = max(found, key=lambda one: one.diastolic or 0)
    if highest_diastolic.diastolic != summary.highest.diastolic:
        ends["Highest diastolic"] = highest_diastolic
    has_grid = (choice.days.last - choice.days.first).days < GRID_DAYS
    listed = [] if has_grid else [one for one in reversed(found) if _sign(one, ranges)]
    aims = [
        f"{name} {wording.target(ranges[half], units.Scale(''))}"
        for name, half in zip(("systolic", "diastolic"), pressure.HALVES, strict=True)
        if ranges[half]
    ]
    return {
        "means": [(name, _pair(one), wording.count(one.readings, "reading")) for name, one in means],
        "has_guideline_mean": guideline_mean is not None,
        "is_short_run": pressure.is_short_run(found, person.zone),
        "ends": [
            (name, _pair(one), display.moment(one.time * 1000, person.zone)) for name, one in ends.items()
        ],
        "plot": _pressure_plot(choice, found),
        "grid": list(_grid(choice, found, ranges)) if has_grid else [],
        "has_means": has_grid and any(one.bucket for one in found),
        "aims": ", ".join(aims),
        "marked": len(listed),
        "listed": [
            (display.moment(one.time * 1000, person.zone), _pair(one) + _sign(one, ranges))
            for one in shortened(listed, 2 * MAX_LISTED, lambda one: _distance(one, summary))
        ],
    }


def outside(choice: Choice, has_monitor: bool) -> Iterator[dict[str, Any]]:
    """For each type without a form of its own, its readings past a threshold or the person's range."""
    person, ranges = choice.person, targets.of(choice.person)
    for identifier, sample_type in choice.types.items():
        target = ranges[identifier] or targets.within(catalog.entry_of(identifier).marked)
        if not target or identifier in pressure.HALVES or (has_monitor and identifier == catalog.GLUCOSE):
            continue
        found = targets.outside(types.info(sample_type), choice.days.span(person.zone), target)
        scale = display.scale(identifier, sample_type.unit)
        # Each side has its own places, so that many highs cannot push out the one low.
        sides = grouped(found, lambda one: one.side).values()
        weight = partial(_excess, target)
        shown = [one for own in sides for one in shortened(own, MAX_LISTED // len(sides), weight)]
        limit = (
            f"outside {wording.target(target, scale)}" if ranges[identifier] else "past a common threshold"
        )
        if shown:
            yield {
                "section": section_of(identifier),
                "title": f"{sample_type} {limit}",
                "count": len(found),
                "listed": [
                    (
                        display.moment(one.start_us, person.zone),
                        f"{scale.text(one.value)} {wording.MARKS[one.side]}",
                    )
                    for one in sorted(shown, reverse=True)
                ],
            }


def ecgs(choice: Choice) -> dict[str, Any] | None:
    person = choice.person
    rows = details.newest_first(Ecg, person, choice.days.span(person.zone))
    if catalog.ECG not in choice.types or not (
        results := list(rows.values_list("classification", flat=True))
    ):
        return None
    counts = grouped(map(event_words.verdict, results), str)
    others = rows.exclude(classification="sinusRhythm").filter(points__gt=0)
    # A poor recording must not push out one that the watch could classify.
    telling = sorted(
        others.values_list("classification", "pk"), key=lambda pair: pair[0] == "inconclusivePoorReading"
    )
    return {
        "counts": ", ".join(f"{name}: {len(own)}" for name, own in counts.items()),
        "drawn": [
            _strips(row, person.zone) for row in others.filter(pk__in=[pk for _, pk in telling[:DRAWN_ECGS]])
        ],
        "more": len(telling[DRAWN_ECGS:]),
    }


def charts(choice: Choice) -> Iterator[dict[str, Any]]:
    """For more than a month, where a sparkline is too small."""
    first, last = (day.toordinal() for day in choice.days)
    for identifier, sample_type in choice.types.items() if last - first >= GRID_DAYS else ():
        kind, info = headlines.chart_kind(sample_type), types.info(sample_type)
        series = history.finished_series(choice.person, info, choice.days)
        if kind in ("daily", "range", "sleep") and len(series.days) > 1:
            scale = (
                units.Scale("h", 1 / 60)
                if kind == "sleep"
                else display.scale(identifier, buckets.unit_of(info))
            )
            points = [(day - first, scale.shown(value)) for day, value in zip(*series, strict=True)]
            plot = _dated(Plot(last - first, [value for _, value in points], 350, 110), choice.days)
            plot.dots("dots", points)
            yield {
                "section": section_of(identifier),
                "name": words.name(identifier),
                "unit": scale.unit,
                "plot": plot,
            }


def _excess(target: targets.Target, one: targets.Outside) -> float:
    return target.excess(one.value)


def _pair(one: BloodPressure | pressure.Mean) -> str:
    return units.pair(one.systolic, one.diastolic)


def _sign(one: BloodPressure, ranges: targets.Targets) -> str:
    sides = {
        target.side(value)
        for half, value in zip(pressure.HALVES, (one.systolic, one.diastolic), strict=True)
        for target in (ranges[half], targets.within(catalog.entries()[half].marked))
    }
    return "".join(sign for side, sign in wording.MARKS.items() if side in sides)


def _distance(one: BloodPressure, summary: care.PressureSummary) -> float:
    """The extremes come first, and then those furthest from an ordinary reading."""
    if one in (summary.lowest, summary.highest):
        return float("inf")
    return max(abs((one.systolic or 125) - 125), 1.5 * abs((one.diastolic or 80) - 80))


def _grid(
    choice: Choice, found: list[BloodPressure], ranges: targets.Targets
) -> Iterator[tuple[str, list[Any]]]:
    zone = choice.person.zone
    for day, own in grouped(found, lambda one: local_date(one.time * 1000, zone)).items():
        cells = [
            (display.time(one.time * 1000, zone), _pair(one) + "*" * bool(one.bucket), _sign(one, ranges))
            for one in own
        ]
        yield display.day(day, "D {day}"), cells


def _pressure_plot(choice: Choice, found: list[BloodPressure]) -> Plot | None:
    start, end = choice.days.span(choice.person.zone)
    halves = {
        half: [
            ((one.time * 1000 - start) / DAY, value)
            for one in found
            if 0 < (value := getattr(one, half) or 0) < 1e3
        ]
        for half in ("systolic", "diastolic")
    }
    if len(values := [value for own in halves.values() for _, value in own]) < 6:
        return None
    plot = _dated(Plot((end - start) / DAY, values, height=120), choice.days)
    for half, points in halves.items():
        plot.dots(half, points)
    return plot


def _dated(plot: Plot, days: Days) -> Plot:
    middle = date.fromordinal(days.first.toordinal() + int(plot.length // 2))
    for place, day in ((0, days.first), (plot.length // 2, middle), (plot.length, days.last)):
        plot.label(place, display.day(day))
    return plot


def _strips(row: Ecg, zone: str) -> dict[str, Any]:
    ecg = heart.ecg_detail(row)
    top, height = drawings.ecg_frame(ecg.voltages_uv, (10, 25))
    said = [
        event_words.verdict(ecg.classification),
        ecg.average_heart_rate_bpm and units.BPM.text(ecg.average_heart_rate_bpm),
    ]
    return {
        "caption": f"{display.moment(row.start_us, zone)}: {', '.join(text for text in said if text)}",
        "symptoms": wording.symptoms(ecg.symptoms_status).lower(),
        "strips": drawings.ecg_strips(ecg.voltages_uv, ecg.sampling_frequency_hz, STRIP_SECONDS)[:MAX_STRIPS],
        "fine": drawings.ecg_paper(25 * STRIP_SECONDS, top, height, 1),
        "coarse": drawings.ecg_paper(25 * STRIP_SECONDS, top, height, 5),
        "top": top,
        "height": height,
    }
