"""The chart of one type over a period, as JSON for charts.js. The catalog says which kind each type gets."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from itertools import groupby
from typing import Any

from django.urls import reverse
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, pgettext, pgettext_lazy

from accounts.models import Person
from ingest import catalog, display
from ingest.care.entries import AS_NEEDED, NOT_LOGGED, SKIPPED, TAKEN
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import local_date, midnight
from ingest.merge.rules import average
from ingest.models import SampleType
from productapi.queries import buckets, history, medicines, pressure, rings, samples, sleep, targets, types
from productapi.queries.ranges import Days
from productapi.text import markers as marked_days
from productapi.text.doses import status_text
from pulshealth import wording
from pulshealth.console.charts import (
    baselines,
    captions,
    comparisons,
    cycles,
    headlines,
    kinds,
    moods,
    periods,
    series,
)
from pulshealth.console.charts.periods import Period
from pulshealth.console.charts.series import colour

Chart = dict[str, Any]
MOVE, EXERCISE, STAND = "#f43f5e", "#65c41a", "#06b6d4"
STAGES = {
    "deep": (pgettext_lazy("sleep stage", "Deep"), "#4338ca"),
    "core": (pgettext_lazy("sleep stage", "Core"), "#3b82f6"),
    "rem": (pgettext_lazy("sleep stage", "REM"), "#67d4f5"),
    "unspecified": (pgettext_lazy("sleep stage", "Asleep"), "#14b8a6"),
    "awake": (pgettext_lazy("sleep stage", "Awake"), "#fb923c"),
}
_RINGS = (
    (pgettext_lazy("ring", "Move"), MOVE),
    (pgettext_lazy("ring", "Exercise"), EXERCISE),
    (pgettext_lazy("ring", "Stand"), STAND),
)
_DOSE_COLOURS = {
    TAKEN: "#14b8a6",
    AS_NEEDED: "#3b82f6",
    SKIPPED: "#ef4444",
    NOT_LOGGED: "#8b93a1",
}
MAX_MARKERS = 30
_HOURS = units.Scale("h", 1 / 60)
_COUNT = units.Scale("")


def can_draw(sample_type: SampleType) -> bool:
    return bool(kinds.chart_kind(sample_type))


def title(sample_type: SampleType) -> str:
    if kinds.chart_kind(sample_type) == "pressure":
        return gettext("Blood Pressure")
    return display.type_name(sample_type.identifier)


def chart(person: Person, sample_type: SampleType, period: Period) -> Chart:
    drawn = _KINDS[kinds.chart_kind(sample_type) or "total"](person, sample_type, period)
    drawn["series"] = [one for one in drawn["series"] if set(one["values"]) != {None}]
    headline, comparison = comparisons.compared(person, sample_type, period)
    return {
        "labels": list(map(period.label, period.starts)),
        "links": _links(person, sample_type, period),
        "heading": str(captions.HEADINGS[period.bucket]),
        "headline": headline.text if headline else "",
        "detail": _in_a_row(headline.detail if headline else "", comparison),
        "note": str(captions.DAILY_AVERAGES.get(period.bucket, "")),
        **drawn,
    }


def marked(person: Person, sample_type: SampleType, period: Period, with_notes: bool) -> list[dict[str, Any]]:
    return [
        marker(
            one, [max(bisect_right(period.starts, day) - 1, 0) for day in one.days], person, sample_type.pk
        )
        for one in marked_days.within(person, period.days, with_notes)[-MAX_MARKERS:]
    ]


def marker(one: marked_days.Marker, points: list[int], person: Person, type_id: int = 0) -> dict[str, Any]:
    """`points` are its first and last place on the axis. Its link compares the weeks around it."""
    page, (first, last) = reverse("admin:compare", args=[person.pk]), one.days
    return {
        "points": points,
        "text": f"{wording.days(first, last)}: {Truncator(one.text).chars(60)}",
        "link": f"{page}?from={first}&until={last}&type={type_id}",
    }


def overlay(person: Person, sample_type: SampleType, period: Period, name: str, points: int) -> series.Series:
    """A type with daily values, or mood, to lay over a chart of so many points.

    What happens now and then is drawn as bars. A line would give the days between a value too.
    """
    kind, scale = kinds.chart_kind(sample_type), kinds.scale_of(sample_type)
    if kind in ("daily", "mood"):
        (line,) = _KINDS[kind](person, sample_type, period)["series"]
    else:
        values = series.values_of(_buckets(person, types.info(sample_type), period, period.days))
        scale = _HOURS if kind == "sleep" else scale
        line = series.plain("", "", values, scale, hours_and_minutes if kind == "sleep" else None)
    fitted = {
        key: (line[key] + [blank] * points)[:points] for key, blank in (("values", None), ("texts", ""))
    }
    as_bars = history.is_occasional(types.info(sample_type))
    return {"name": name, "colour": "#8b93a1", "overlay": True, "bars": as_bars, "unit": scale.unit, **fitted}


def goals(day: rings.ActivityDay) -> list[tuple[str, str, float | None, float | None, str]]:
    """Each ring's name, colour, value, goal and canonical unit."""
    names = ("min" if day.move_mode == rings.MOVE_TIME else "kcal", "min", "h")
    return [
        (str(name), color, *pair, unit)
        for (name, color), pair, unit in zip(_RINGS, rings.goals(day), names, strict=True)
    ]


def _links(person: Person, sample_type: SampleType, period: Period) -> list[str]:
    """Where a click on each point leads: a day to its page, a longer bucket to the chart of its days."""
    if period.bucket == "day":
        day_page = reverse("admin:day", args=[person.pk, "DAY"])
        return [day_page.replace("DAY", str(start)) for start in period.starts]
    page = reverse("admin:type", args=[person.pk, sample_type.pk])
    links = []
    for start in period.starts:
        days = period.days_of(start)
        if days == buckets.period_of(start, period.bucket):
            links.append(f"{page}?period={period.bucket}&until={days.last}")
        else:
            # A bar that is cut short opens only its own days, so that the two agree.
            links.append(f"{page}?from={days.first}&until={days.last}")
    return links


def _buckets(
    person: Person, info: types.TypeInfo, period: Period, days: Days
) -> list[buckets.MetricBucket | None]:
    """The type's values for each bucket of the period, with None where it has no data."""
    found = buckets.buckets(person, info, days.span(person.zone), period.bucket)
    by_start = {period.start_of(local_date(bucket.start * 1000, person.zone)): bucket for bucket in found}
    return [by_start.get(start) for start in period.starts]


def _means(by_date: Mapping[date, float], period: Period) -> list[float | None]:
    grouped = defaultdict(list)
    for day, value in by_date.items():
        grouped[period.start_of(day)].append(value)
    return [average(grouped[start]) if start in grouped else None for start in period.starts]


def _bars(sample_type: SampleType, values: list[float | None], scale: units.Scale) -> Chart:
    one = series.plain(title(sample_type), colour(sample_type.identifier), values, scale)
    return {"kind": "bar", "unit": scale.unit, "series": [one]}


def _daily(person: Person, sample_type: SampleType, period: Period) -> Chart:
    days = period.days if period.bucket == "day" else periods.finished(person, period.days)
    found = _buckets(person, types.info(sample_type), period, days)
    means = [bucket.value / bucket.days if bucket else None for bucket in found]
    return _bars(sample_type, means, kinds.scale_of(sample_type))


def _total(person: Person, sample_type: SampleType, period: Period) -> Chart:
    found = _buckets(person, types.info(sample_type), period, period.days)
    drawn = _bars(sample_type, series.values_of(found), kinds.scale_of(sample_type))
    return drawn | {"note": str(captions.TOTALS[period.bucket])}


def _count(person: Person, sample_type: SampleType, period: Period) -> Chart:
    start, end = period.days.span(person.zone)
    edges = [start, *(midnight(day.toordinal(), person.zone) for day in period.starts[1:]), end]
    counts = samples.counts_between(sample_type, edges)
    return _bars(sample_type, [count or None for count in counts], _COUNT) | {
        "note": str(captions.ENTRIES[period.bucket])
    }


def _range(person: Person, sample_type: SampleType, period: Period) -> Chart:
    scale, target = kinds.scale_of(sample_type), targets.of(person)[sample_type.identifier]
    found = _buckets(person, types.info(sample_type), period, period.days)
    one = series.with_band(title(sample_type), colour(sample_type.identifier), found, scale, target)
    drawn = {"kind": "line", "unit": scale.unit, "series": [one], "note": _band_note(period)}
    if target and sum(
        shares := targets.shares(person, types.info(sample_type), period.days.span(person.zone), target)
    ):
        if targets.is_by_time(sample_type.identifier):
            text = gettext("Target %(range)s. Time with readings: %(shares)s")
        else:
            text = gettext("Target %(range)s. Readings: %(shares)s")
        drawn["target"] = text % {"range": wording.target(target, scale), "shares": wording.shares(shares)}
    baselines.add_to(drawn, person, sample_type, period)
    return drawn


def _pressure(person: Person, sample_type: SampleType, period: Period) -> Chart:
    ranges, halves, aims = targets.of(person), [], []
    looks = {
        catalog.SYSTOLIC: (gettext("Systolic"), "#f43f5e"),
        catalog.DIASTOLIC: (gettext("Diastolic"), "#0ea5e9"),
    }
    for info in types.stored(person, pressure.HALVES):
        (name, color), target = looks[info.identifier], ranges[info.identifier]
        halves.append(
            series.with_band(name, color, _buckets(person, info, period, period.days), _COUNT, target)
        )
        if target:
            aims.append(headlines.of_half(info.identifier, wording.target(target, _COUNT)))
    aim = gettext("Target: %(ranges)s") % {"ranges": ", ".join(aims)} if aims else ""
    return {"kind": "line", "unit": "mmHg", "series": halves, "note": _band_note(period), "target": aim}


def _band_note(period: Period) -> str:
    return str(captions.BANDS[period.bucket])


def _sleep(person: Person, sample_type: SampleType, period: Period) -> Chart:
    asleep = series.values_of(_buckets(person, types.info(sample_type), period, period.days))
    if period.bucket in ("month", "year"):
        # Stages come from the samples, which would be slow for many years.
        name, color = STAGES["unspecified"]
        bars = [series.plain(str(name), color, asleep, _HOURS, hours_and_minutes)]
        found = [night for days in _without(asleep, period) for night in sleep.nights(person, days)]
    else:
        found = sleep.nights(person, period.days)
        nights, bars = sleep.longest_by_date(found), []
        for stage, (name, color) in STAGES.items():
            minutes = {day: getattr(night.stages, stage) for day, night in nights.items()}
            if any(minutes.values()):
                bars.append(
                    series.plain(str(name), color, _means(minutes, period), _HOURS, hours_and_minutes)
                )
    # Show time in bed only where a bar has no sleep. Stacked on top of it, the night would look doubled.
    means = zip(asleep, _means(sleep.only_in_bed(found), period), strict=True)
    alone = [None if slept else minutes for slept, minutes in means]
    in_bed = series.plain(pgettext("sleep stage", "In bed"), "#8b93a1", alone, _HOURS, hours_and_minutes) | {
        "hollow": True
    }
    total = None
    if len(bars) > 1:
        total = series.plain(gettext("Asleep in all"), "", asleep, _HOURS, hours_and_minutes)
    return {"kind": "bar", "stacked": True, "unit": "h", "series": [*bars, in_bed], "total": total}


def _without(values: list[float | None], period: Period) -> Iterator[Days]:
    """The runs of buckets that have no value."""
    for has_value, run in groupby(zip(values, period.starts, strict=True), lambda pair: bool(pair[0])):
        if not has_value:
            starts = [start for _, start in run]
            last = buckets.period_of(starts[-1], period.bucket).last
            yield Days(max(starts[0], period.days.first), min(last, period.days.last))


def _rings(person: Person, sample_type: SampleType, period: Period) -> Chart:
    shares: list[dict[date, float]] = [{} for _ in _RINGS]
    for day in rings.ring_days(person, period.days):
        for by_date, (value, goal) in zip(shares, rings.goals(day), strict=True):
            # A goal near 0 would overflow.
            if value is not None and goal and abs(value / goal) < 1e9:
                by_date[day.date] = value / goal
    lines = [
        series.plain(str(name), color, _means(by_date, period), units.PERCENT)
        for (name, color), by_date in zip(_RINGS, shares, strict=True)
    ]
    return {
        "kind": "line",
        "unit": gettext("%(percent)s of goal") % {"percent": units.PERCENT.unit},
        "series": lines,
    }


def _doses(person: Person, sample_type: SampleType, period: Period) -> Chart:
    doses = (
        dose for course in medicines.courses(person, period.days.span(person.zone)) for dose in course.doses
    )
    counts = Counter((period.start_of(local_date(dose.time_us, person.zone)), dose.status) for dose in doses)
    bars = [
        series.plain(
            capfirst(status_text(status)),
            color,
            [counts[start, status] or None for start in period.starts],
            _COUNT,
        )
        | {"hollow": status in (SKIPPED, NOT_LOGGED)}
        for status, color in _DOSE_COLOURS.items()
    ]
    return {
        "kind": "bar",
        "stacked": True,
        "unit": "",
        "series": bars,
        "note": str(captions.DOSES[period.bucket]),
    }


_KINDS: dict[str, Callable[[Person, SampleType, Period], Chart]] = {
    "daily": _daily,
    "total": _total,
    "count": _count,
    "range": _range,
    "pressure": _pressure,
    "sleep": _sleep,
    "rings": _rings,
    "doses": _doses,
    "mood": moods.chart,
    "cycles": cycles.chart,
}


def _in_a_row(first: str, second: str) -> str:
    """Puts one full stop between two sentences, also if the first ends in an abbreviation such as "Min."."""
    if first and second:
        return f"{first.removesuffix('.')}. {second}"
    return first or second
