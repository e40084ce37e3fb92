"""The report's later pages: home blood pressure, readings out of range, ECG strips and charts."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import Any

from django.utils.translation import gettext

from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import DAY
from ingest.merge.rows import grouped
from ingest.models import Ecg
from productapi import findings
from productapi.findings.shapes import FindingTime
from productapi.queries import (
    buckets,
    care,
    details,
    heart,
    history,
    monitor_limits,
    pressure,
    samples,
    targets,
    types,
)
from productapi.queries.pressure import BloodPressure
from productapi.queries.ranges import Days
from productapi.text import events as event_words
from productapi.text import trends as words
from productapi.text.monitor_limits import beyond
from pulshealth import wording
from pulshealth.console.charts import drawings, kinds
from pulshealth.console.charts.plots import Plot
from pulshealth.console.health import type_facts
from pulshealth.console.health.report.form import Choice, section_of
from pulshealth.console.health.report.lists import readings_text
from pulshealth.console.tables import shortened

GRID_DAYS = 31
MAX_LISTED = 12
# Four strips of 187.5 mm hold 30 seconds, and fit between the margins of A4 and Letter.
STRIP_SECONDS, MAX_STRIPS, DRAWN_ECGS = 7.5, 4, 2


def blood_pressure(choice: Choice) -> dict[str, Any] | None:
    person, span = choice.person, choice.days.span(choice.person.zone)
    if not choice.includes(catalog.SYSTOLIC):
        return None
    summary = care.pressure_summary(person, span, choice.pressures)
    if not summary:
        return None
    readings, ranges = choice.pressures, targets.of(person)
    app_means = care.PressureBuckets(person, span)

    def when(reading: BloodPressure) -> str:
        return display.period(reading.time * 1000, app_means.until(reading) * 1000, person.zone)

    means = [(_window_title(name), mean) for name, mean in pressure.means(person, readings).items()]
    guideline_mean = pressure.guideline_mean(readings, person.zone)
    if guideline_mean:
        means.append((gettext("Without the first day"), guideline_mean))
    ends = {gettext("Highest systolic"): summary.highest, gettext("Lowest systolic"): summary.lowest}
    highest_diastolic = max(readings, key=lambda reading: reading.diastolic or 0)
    if highest_diastolic.diastolic != summary.highest.diastolic:
        ends[gettext("Highest diastolic")] = highest_diastolic

    grid, marked = [], []
    if (choice.days.last - choice.days.first).days < GRID_DAYS:
        grid = list(_grid(choice, readings, ranges, app_means))
    else:
        marked = [reading for reading in reversed(readings) if _sign(reading, ranges)]
    listed = shortened(marked, 2 * MAX_LISTED, lambda reading: _distance(reading, summary))
    return {
        "means": [(title, _pair(mean), readings_text(mean.readings)) for title, mean in means],
        "has_guideline_mean": guideline_mean is not None,
        "is_short_run": pressure.is_short_run(readings, person.zone),
        "ends": [(title, _starred(reading), when(reading)) for title, reading in ends.items()],
        "plot": _pressure_plot(choice, readings),
        "grid": grid,
        "has_means": any(reading.bucket for reading in readings),
        "aims": _aims(ranges),
        "marked": len(marked),
        "listed": [(when(reading), _starred(reading) + _sign(reading, ranges)) for reading in listed],
    }


def _window_title(name: str) -> str:
    """`name` is a key of `pressure.means`."""
    if name not in pressure.WINDOWS:
        return gettext("All readings")
    titles = {"Morning": gettext("Morning, %(hours)s"), "Evening": gettext("Evening, %(hours)s")}
    return titles[name] % {"hours": wording.hours(*pressure.WINDOWS[name])}


def _aims(ranges: targets.Targets) -> str:
    halves = {
        catalog.SYSTOLIC: gettext("systolic %(range)s"),
        catalog.DIASTOLIC: gettext("diastolic %(range)s"),
    }
    aims = []
    for half, text in halves.items():
        if ranges[half]:
            aims.append(text % {"range": wording.target(ranges[half], units.Scale(""))})
    return ", ".join(aims)


def outside(choice: Choice, has_monitor: bool) -> Iterator[dict[str, Any]]:
    """For each type without a form of its own, its readings past a threshold or the person's range."""
    person, ranges = choice.person, targets.of(choice.person)
    span = choice.days.span(person.zone)
    for identifier, sample_type in choice.types.items():
        target = ranges[identifier] or targets.within(catalog.entry_of(identifier).marked)
        if not target or identifier in pressure.HALVES or (has_monitor and identifier == catalog.GLUCOSE):
            continue
        info = types.info(sample_type)
        readings = targets.outside(info, span, target)
        if not readings:
            continue

        # Each side has its own places, so that many highs cannot push out the one low.
        sides = grouped(readings, lambda reading: reading.side).values()
        shown: list[targets.Outside] = []
        for side in sides:
            shown += shortened(side, MAX_LISTED // len(sides), partial(_excess, target))
        scale = display.scale(identifier, sample_type.unit)
        bucket_ends = samples.bucket_ends(info, span)
        at_limit = monitor_limits.within(person, info, span)
        listed = []
        for reading in sorted(shown, reverse=True):
            when = display.period(reading.start_us, bucket_ends.get(reading.sample_id, 0), person.zone)
            value = beyond(scale.text(reading.value), at_limit.of_sample(reading.sample_id))
            listed.append((when, f"{value} {wording.MARKS[reading.side]}"))

        if ranges[identifier]:
            title = gettext("%(name)s outside %(range)s: %(readings)s")
        else:
            title = gettext("%(name)s past a common threshold: %(readings)s")
        values = {
            "name": display.type_name(identifier),
            "range": wording.target(target, scale),
            "readings": readings_text(len(readings)),
        }
        yield {
            "section": section_of(identifier),
            "title": title % values,
            "count": len(readings),
            "listed": listed,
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


def facts(choice: Choice) -> dict[str, type_facts.Facts]:
    """By section, so that flow and period records give one list of cycles."""
    by_section = {}
    for identifier, sample_type in choice.types.items():
        if of_type := type_facts.of(choice.person, sample_type, choice.days):
            by_section[section_of(identifier)] = of_type
    return by_section


def charts(choice: Choice) -> Iterator[dict[str, Any]]:
    """For more than a month, where a sparkline is too small."""
    first, last = (day.toordinal() for day in choice.days)
    for identifier, sample_type in choice.types.items() if last - first >= GRID_DAYS else ():
        kind, info = kinds.chart_kind(sample_type), types.info(sample_type)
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


def _starred(reading: BloodPressure) -> str:
    """A star marks an app's mean of several readings."""
    if reading.bucket:
        return f"{_pair(reading)}*"
    return _pair(reading)


def _sign(reading: BloodPressure, ranges: targets.Targets) -> str:
    sides: set[str] = set()
    for half, value in zip(pressure.HALVES, (reading.systolic, reading.diastolic), strict=True):
        if mark := findings.mark_of(half, value, ranges):
            sides.add(mark.side)
    return "".join(sign for side, sign in wording.MARKS.items() if side in sides)


def _distance(one: BloodPressure, summary: care.PressureSummary) -> float:
    """The extremes come first, and then those furthest from an ordinary reading."""
    if one in (summary.lowest, summary.highest):
        return float("inf")
    return max(abs((one.systolic or 125) - 125), 1.5 * abs((one.diastolic or 80) - 80))


def _grid(
    choice: Choice, readings: list[BloodPressure], ranges: targets.Targets, app_means: care.PressureBuckets
) -> Iterator[tuple[str, list[Any]]]:
    """Yields each day with its readings."""
    zone = choice.person.zone
    by_day = grouped(readings, lambda reading: FindingTime(reading.time, app_means.until(reading)).day(zone))
    for day, of_day in by_day.items():
        cells = []
        for reading in of_day:
            time = display.period(reading.time * 1000, app_means.until(reading) * 1000, zone, "{time}")
            cells.append((time, _starred(reading), _sign(reading, ranges)))
        yield display.day(day, "{weekday} {day}"), cells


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
        ecg.average_heart_rate_bpm and units.beats_a_minute().text(ecg.average_heart_rate_bpm),
    ]
    return {
        "caption": f"{display.moment(row.start_us, zone)}: {', '.join(text for text in said if text)}",
        "symptoms": wording.symptoms(ecg.symptoms_status),
        "strips": drawings.ecg_strips(ecg.voltages_uv, ecg.sampling_frequency_hz, STRIP_SECONDS)[:MAX_STRIPS],
        "fine": drawings.ecg_paper(25 * STRIP_SECONDS, top, height, 1),
        "coarse": drawings.ecg_paper(25 * STRIP_SECONDS, top, height, 5),
        "top": top,
        "height": height,
    }
