"""A glucose monitor's figures and finger sticks, as the glucose page and the report show them."""

from datetime import timedelta
from itertools import groupby
from typing import Any

from msgspec.structs import astuple

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from productapi.analysis.glucose import EDGES, SLOT_MINUTES
from productapi.queries import glucose
from productapi.queries.ranges import Days
from pulshealth import wording
from pulshealth.console.charts.plots import LEFT, Label, Plot
from pulshealth.console.tables import Row, Table, shortened

MAX_EPISODES = 10
# The height of a label on the profile's axis.
LABEL_HEIGHT = 11
# Each range's title, its limits in mg/dL and in mmol/L, and the consensus's goal.
_RANGES = {
    "very_high": ("Very high", "over 250", "over 13.9", "under 5%"),
    "high": ("High", "181 to 250", "10.1 to 13.9", "under 25%*"),
    "in_range": ("In range", "70 to 180", "3.9 to 10.0", "over 70%"),
    "low": ("Low", "54 to 69", "3.0 to 3.8", "under 4%*"),
    "very_low": ("Very low", "under 54", "under 3.0", "under 1%"),
}


def section(person: Person, asked: Days) -> dict[str, Any] | None:
    days = Days(asked.last - min(asked.last - asked.first, timedelta(glucose.MAX_DAYS - 1)), asked.last)
    found, sticks = glucose.with_finger_sticks(person, days.span(person.zone))
    if not (found.readings or sticks):
        return None
    scale = display.scale(catalog.GLUCOSE)
    rows = [
        Row("", [f"{one.name}, {wording.hours(*one.hours)}", f"{one.readings:,}", *map(scale.text, one[3:])])
        for one in sticks
    ]
    return {
        "only": wording.days(*days) if days != asked else "",
        "sticks": Table(["Time of day", "Readings", "Mean", "Lowest", "Highest"], rows),
        "monitor": _monitor(person, found, scale) if found.readings else None,
    }


def _monitor(person: Person, found: glucose.Glucose, scale: units.Scale) -> dict[str, Any]:
    lows = shortened(found.episodes[::-1], MAX_EPISODES, lambda one: -one.lowest)
    rows = [
        Row(
            "",
            [
                display.moment(one.start * 1000, person.zone),
                wording.length(60 * one.minutes),
                scale.text(one.lowest),
                _kind(one),
            ],
        )
        for one in lows
    ]
    return {
        "is_enough": found.enough_data,
        "unit": scale.unit,
        "ranges": _ranges(found, scale),
        "above": wording.percent((found.high or 0) + (found.very_high or 0)),
        "below": wording.percent((found.low or 0) + (found.very_low or 0)),
        "figures": [
            ("Mean over time", scale.text(found.mean)),
            ("GMI", f"{found.gmi:.1f}%"),
            ("Variation (CV)", f"{found.cv:.0%}"),
            ("Coverage", wording.percent(round(found.coverage, 3))),
            ("Readings", f"{found.readings:,}"),
        ],
        "plot": _profile(found.profile, scale, width=700, height=170, hours=(0, 6, 12, 18, 24)),
        "phone_plot": _profile(found.profile, scale, width=280, height=210, hours=(6, 12, 18)),
        "episodes": Table(["Began", "For", "Lowest", "Kind"], rows),
        "episode_count": len(found.episodes),
        "level_2_count": sum(episode.level == 2 for episode in found.episodes),
        "extended_count": sum(episode.extended for episode in found.episodes),
        "low_limit": scale.text(EDGES[1]),
        "very_low_limit": scale.text(EDGES[0]),
    }


def _ranges(figures: glucose.Glucose, scale: units.Scale) -> list[tuple[str, ...]]:
    """For each range: its name, title, limits, share, goal, and the width of its bar."""
    rows: list[tuple[str, ...]] = []
    for name, (title, usual, molar, goal) in _RANGES.items():
        limits = molar if scale.unit == "mmol/L" else usual
        share = getattr(figures, name)
        rows.append((name, title, limits, wording.percent(share), goal, f"{100 * share:.2f}"))
    return rows


def _kind(episode: glucose.LowEpisode) -> str:
    if episode.extended:
        return f"Level {episode.level}, extended"
    return f"Level {episode.level}"


def _profile(
    points: list[glucose.ProfilePoint], scale: units.Scale, width: int, height: int, hours: tuple[int, ...]
) -> Plot:
    day, target = 24 * 60, [scale.shown(edge) for edge in (EDGES[1], EDGES[2] - 1)]
    # Midnight is at both ends.
    rows = [astuple(one) for one in points] + [
        (day, *astuple(one)[1:]) for one in points[:1] if not one.minute
    ]
    plot = Plot(day, [*target, *(scale.shown(value) for row in rows for value in row[1:])], width, height)
    for _, run in groupby(enumerate(rows), lambda pair: pair[1][0] // SLOT_MINUTES - pair[0]):
        own = [row for _, row in run]
        p5, p25, p50, p75, p95 = ([(row[0], scale.shown(row[n])) for row in own] for n in range(1, 6))
        plot.area("outer", p5, p95)
        plot.area("inner", p25, p75)
        plot.line("median", p50)
    for edge in target:
        plot.line("limit", [(0, edge), (day, edge)])
    _label_limits(plot, target)
    for hour in hours:
        plot.label(60 * hour, wording.hour(hour))
    return plot


def _label_limits(plot: Plot, limits: list[float]) -> None:
    """Puts the limits on the axis, in place of the round numbers that they would touch."""
    labels = [Label(LEFT - 4, plot.y(limit), f"{round(limit, 1):g}") for limit in limits]
    for label in labels:
        plot.levels = [level for level in plot.levels if abs(level.y - label.y) >= LABEL_HEIGHT]
    plot.levels += labels
