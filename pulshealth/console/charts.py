"""What each chart shows, as JSON for charts.js."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from itertools import pairwise
from typing import Any

from accounts.models import Person
from database.bulk import select
from ingest import catalog, units
from ingest.days.rules import average
from ingest.instants import midnight
from ingest.models import SampleType
from productapi.formats.markdown import hours_and_minutes
from productapi.queries import metrics, rings, sleep
from pulshealth.console.periods import Period

Chart = dict[str, Any]
MOVE, EXERCISE, STAND = "#f43f5e", "#65c41a", "#06b6d4"
_GROUP_COLOURS = {
    "activity": "#f97316",
    "heart": "#f43f5e",
    "body": "#a855f7",
    "sleep": "#6366f1",
    "nutrition": "#22c55e",
}
_STAGES = {
    "deep": ("Deep", "#4338ca"),
    "core": ("Core", "#3b82f6"),
    "rem": ("REM", "#67d4f5"),
    "unspecified": ("Asleep", "#94a3d8"),
    "awake": ("Awake", "#fb923c"),
}

# Counted in the index alone.
_ENTRIES = """SELECT column1, (SELECT COUNT(*) FROM ingest_sample
        WHERE type_id = %s AND start_us >= column1 AND start_us < column2)
    FROM (VALUES {}) AS spans ORDER BY column1"""


def can_draw(sample_type: SampleType) -> bool:
    return bool(sample_type.daily) or sample_type.kind != "quantity"


def chart(person: Person, sample_type: SampleType, period: Period) -> Chart:
    special = {catalog.SLEEP: _sleep, catalog.RINGS: _rings}.get(sample_type.identifier)
    drawn = (special or (_entries if sample_type.kind != "quantity" else _quantity))(
        person, sample_type, period
    )
    drawn["series"] = [series for series in drawn["series"] if set(series["values"]) != {None}]
    note = "" if period.bucket == "day" else f"Daily average of each {period.bucket}"
    return {"labels": list(map(period.label, period.starts)), "note": note, **drawn}


def colour(identifier: str) -> str:
    entry = catalog.entries().get(identifier)
    return _GROUP_COLOURS.get(entry.group if entry else "", "#0ea5e9")


def goals(day: rings.ActivityDay) -> list[tuple[str, str, float | None, float | None, str]]:
    """Each ring's name, colour, value, goal and unit."""
    by_time = day.move_mode == rings.MOVE_TIME
    move = (
        (day.move_time_min, day.move_time_goal_min, "min")
        if by_time
        else (day.move_kcal, day.move_goal_kcal, "kcal")
    )
    return [
        ("Move", MOVE, *move),
        ("Exercise", EXERCISE, day.exercise_min, day.exercise_goal_min, "min"),
        ("Stand", STAND, day.stand_hours, day.stand_goal_hours, "h"),
    ]


def only_in_bed(nights: list[sleep.SleepNight]) -> dict[date, float]:
    """Minutes, for the dates without any sleep: an iPhone without a watch records only time in bed."""
    slept = sleep.longest_by_date(nights)
    ordered = sorted(nights, key=lambda night: night.in_bed_minutes)
    return {n.date: n.in_bed_minutes for n in ordered if n.in_bed_minutes and n.date not in slept}


def _series(name: str, color: str, by_date: Mapping[date, float], period: Period, factor: float = 1) -> Chart:
    """A bucket without data is null, which is drawn as a gap."""
    buckets = defaultdict(list)
    for day, value in by_date.items():
        buckets[period.start_of(day)].append(value)
    values = [average(buckets[start]) * factor if start in buckets else None for start in period.starts]
    return {"name": name, "colour": color, "values": values}


def _quantity(person: Person, sample_type: SampleType, period: Period) -> Chart:
    found = metrics.daily(person, [sample_type.identifier], period.days)
    by_date = {day.date: day.value for metric in found for day in metric.days}
    scale = units.display_scale(sample_type.identifier, sample_type.unit)
    cumulative = sample_type.daily == "sum"
    mean = scale.text(average(list(by_date.values()))) if by_date else ""
    return {
        "kind": "bar" if cumulative else "line",
        "unit": scale.unit,
        "headline": f"{mean} {'a day' if cumulative else 'on average'}",
        "series": [_series(str(sample_type), colour(sample_type.identifier), by_date, period, scale.factor)],
    }


def _sleep(person: Person, sample_type: SampleType, period: Period) -> Chart:
    found = sleep.nights(person, period.days)
    nights = sleep.longest_by_date(found)
    series = []
    for stage, (name, color) in _STAGES.items():
        minutes = {day: getattr(night.stages, stage) for day, night in nights.items()}
        if any(minutes.values()):
            series.append(_series(name, color, minutes, period, 1 / 60))
    in_bed = only_in_bed(found)
    # Show time in bed only where a bar has no sleep. Stacked on top of it, the night would look doubled.
    slept = {period.start_of(day) for day in nights}
    alone = {day: minutes for day, minutes in in_bed.items() if period.start_of(day) not in slept}
    series.append(_series("In bed", "#a5b4fc", alone, period, 1 / 60))
    lengths = [night.asleep_minutes for night in nights.values()] or list(in_bed.values()) or [0]
    headline = f"{hours_and_minutes(average(lengths))} {'asleep' if nights else 'in bed'} a night"
    return {"kind": "bar", "stacked": True, "unit": "h", "headline": headline, "series": series}


def _rings(person: Person, sample_type: SampleType, period: Period) -> Chart:
    shares: dict[tuple[str, str], dict[date, float]] = defaultdict(dict)
    days = rings.ring_days(person, period.days)
    for day in days:
        for name, color, value, goal, _ in goals(day):
            if value is not None and goal and math.isfinite(100 * value / goal):
                shares[name, color][day.date] = value / goal
    closed = Counter(day for by_date in shares.values() for day, share in by_date.items() if share >= 1)
    return {
        "kind": "line",
        "unit": "% of goal",
        "headline": f"All three closed on {list(closed.values()).count(3)} of {len(days)} days",
        "series": [_series(name, color, by_date, period, 100) for (name, color), by_date in shares.items()],
    }


def _entries(person: Person, sample_type: SampleType, period: Period) -> Chart:
    start, end = period.days.span(person.zone)
    edges = [start, *(midnight(day.toordinal(), person.zone) for day in period.starts[1:]), end]
    spans = ", ".join(f"({first:d}, {following:d})" for first, following in pairwise(edges))
    found = select(_ENTRIES.format(spans), [sample_type.pk])
    counts = Counter({day: rows for day, (_, rows) in zip(period.starts, found, strict=True) if rows})
    return {
        "kind": "bar",
        "unit": "",
        "headline": f"{counts.total():,} in all",
        "note": f"Entries each {period.bucket}",
        "series": [_series(str(sample_type), colour(sample_type.identifier), counts, period)],
    }
