"""Charts whose axis is time to scale: a day's or a workout's readings, and a night's stages."""

import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext, pgettext, pgettext_lazy

from accounts.models import Person
from ingest import display
from ingest.catalog.units import hours_and_minutes
from ingest.days import nights
from ingest.instants import HOUR, MINUTE
from ingest.merge.intervals import merged
from productapi.queries.monitor_limits import Limits
from productapi.queries.ranges import Span
from productapi.queries.targets import Target
from productapi.text.monitor_limits import beyond
from pulshealth.console.charts import by_type, series

MAX_POINTS = 600
# A line is broken at a longer gap than this, if that is also several times the usual one.
SHORTEST_PAUSE = 2 * MINUTE
_TICK_STEPS = [minutes * MINUTE for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 240, 360)]
_HYPNOGRAM_ROWS = {
    nights.AWAKE: "awake",
    nights.REM: "rem",
    nights.CORE: "core",
    nights.DEEP: "deep",
    nights.UNSPECIFIED: "unspecified",
}

Point = tuple[int, float]


def curve(
    identifier: str,
    unit: str | None,
    points: Sequence[Point],
    span: Span,
    label: Callable[[int], str],
    target: Target | None = None,
    is_joined: bool = False,
    limits: Limits | None = None,
) -> by_type.Chart:
    """`points` are instants and stored values, oldest first. `label` writes an instant.

    The line is broken where the recording paused, unless it `is_joined`.
    """
    scale, target = display.scale(identifier, unit), target or Target()
    limits = limits or Limits()
    shown: Sequence[tuple[int, float | None]] = _thinned(points)
    if not is_joined:
        shown = _with_gaps(_thinned(points), points)
    line = series.plain(
        display.type_name(identifier), series.colour(identifier), [v for _, v in shown], scale
    )
    line |= {"target": series.shown_target(target, scale), "outside": []}
    for index, (time, value) in enumerate(shown):
        if limits.marked:
            line["texts"][index] = beyond(line["texts"][index], limits.of_reading(time, value))
        if side := target.side(value):
            line["outside"].append({"index": index, "value": line["values"][index], "side": side})
            line["texts"][index] = series.with_side(line["texts"][index], side)
    start, end = min(span.start, points[0][0]), max(span.end, points[-1][0], span.start + MINUTE)
    step = next((step for step in _TICK_STEPS if (end - start) / step <= 6), (end - start) // 5)
    lowest, highest = min(value for _, value in points), max(value for _, value in points)
    low = beyond(scale.text(lowest), limits.of_lowest(lowest))
    high = beyond(scale.text(highest), limits.of_highest(highest))
    return {
        "kind": "line",
        "unit": scale.unit,
        "heading": pgettext("point in time", "Time"),
        "headline": low if low == high else display.span(low, high),
        "labels": [label(time) for time, _ in shown],
        # In minutes from the start, as are the ticks.
        "times": [(time - start) / MINUTE for time, _ in shown],
        "length": (end - start) / MINUTE,
        "ticks": [[(time - start) / MINUTE, label(time)] for time in range(start, end + 1, step)],
        "series": [line],
    }


def hypnogram(person: Person, night: nights.Night) -> dict[str, Any]:
    """A night's sleep stages as bars. Positions and widths are percentages of the night's length."""
    length, stages = max(night.end - night.start, 1), nights.exclusive(night.intervals)
    looks = [(*by_type.STAGES[name], stages[stage]) for stage, name in _HYPNOGRAM_ROWS.items()]
    if not night.asleep:
        looks.append(
            (pgettext_lazy("sleep stage", "In bed"), "#8b93a1", merged(night.intervals[nights.IN_BED]))
        )

    def place(duration: int) -> str:
        return f"{100 * duration / length:.2f}"

    rows = [
        {
            "name": name,
            "colour": color,
            "total": hours_and_minutes(sum(end - start for start, end in intervals) / MINUTE),
            "bars": [(place(start - night.start), place(end - start)) for start, end in intervals],
        }
        for name, color, intervals in looks
        if intervals
    ]
    headline = gettext("%(length)s asleep") if night.asleep else gettext("%(length)s in bed")
    totals = [
        (by_type.STAGES[name][0], night.stage_lengths[stage]) for stage, name in _HYPNOGRAM_ROWS.items()
    ]
    return {
        "headline": headline % {"length": hours_and_minutes((night.asleep or night.in_bed) / MINUTE)},
        "rows": rows,
        # Shown if there are no rows, as for a night that was sent only as totals.
        "totals": [(name, hours_and_minutes(length / MINUTE)) for name, length in totals if length],
        "times": [display.time(night.start + length * part // 2, person.zone) for part in range(3)],
    }


def _thinned(points: Sequence[Point]) -> Sequence[Point]:
    """Keep the lowest and highest of each run of points, so that no peak is averaged away."""
    size = -(-2 * len(points) // MAX_POINTS)
    if len(points) <= MAX_POINTS:
        return points
    runs = (points[first : first + size] for first in range(0, len(points), size))
    return sorted({choose(run, key=lambda point: point[1]) for run in runs for choose in (min, max)})


def _with_gaps(shown: Sequence[Point], points: Sequence[Point]) -> list[tuple[int, float | None]]:
    """Add a point without a value wherever the recording paused."""
    gaps = [(later - earlier, earlier) for (earlier, _), (later, _) in pairwise(points)]
    usual = statistics.median_low(gap for gap, _ in gaps) if gaps else 0
    pauses = [
        (start + gap // 2, None) for gap, start in gaps if gap > max(SHORTEST_PAUSE, min(5 * usual, 2 * HOUR))
    ]
    return sorted([*shown, *pauses[:MAX_POINTS]], key=lambda point: point[0])
