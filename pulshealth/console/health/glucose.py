"""A glucose monitor's figures and finger sticks, as the glucose page and the report show them."""

from datetime import timedelta
from itertools import groupby
from typing import Any

from django.utils.translation import gettext, pgettext, pgettext_lazy
from msgspec.structs import astuple

from accounts.models import Person
from ingest import catalog, display, numbers
from ingest.catalog import units
from productapi.analysis.glucose import EDGES, SLOT_MINUTES
from productapi.queries import glucose
from productapi.queries.ranges import Days
from productapi.text.monitor_limits import beyond
from pulshealth import wording
from pulshealth.console.charts.plots import LEFT, Label, Plot
from pulshealth.console.tables import Row, Table, shortened

MAX_EPISODES = 10
# The height of a label on the profile's axis.
LABEL_HEIGHT = 11
# Each range's title, and its limits in mg/dL and in mmol/L.
_RANGES = {
    "very_high": (pgettext_lazy("glucose range", "Very high"), (250, None), (13.9, None)),
    "high": (pgettext_lazy("glucose range", "High"), (181, 250), (10.1, 13.9)),
    "in_range": (pgettext_lazy("glucose range", "In range"), (70, 180), (3.9, 10.0)),
    "low": (pgettext_lazy("glucose range", "Low"), (54, 69), (3.0, 3.8)),
    "very_low": (pgettext_lazy("glucose range", "Very low"), (None, 54), (None, 3.0)),
}
# By the names in `glucose.PARTS_OF_THE_DAY`.
PART_NAMES = {
    "Night": pgettext_lazy("part of the day", "Night"),
    "Morning": pgettext_lazy("part of the day", "Morning"),
    "Midday": pgettext_lazy("part of the day", "Midday"),
    "Afternoon": pgettext_lazy("part of the day", "Afternoon"),
    "Evening": pgettext_lazy("part of the day", "Evening"),
}


def section(person: Person, asked: Days) -> dict[str, Any] | None:
    days = Days(asked.last - min(asked.last - asked.first, timedelta(glucose.MAX_DAYS - 1)), asked.last)
    found, sticks = glucose.with_finger_sticks(person, days.span(person.zone))
    if not (found.readings or sticks):
        return None
    scale = display.scale(catalog.GLUCOSE)
    rows = []
    for part in sticks:
        when = f"{PART_NAMES[part.name]}, {wording.hours(*part.hours)}"
        lowest = beyond(scale.text(part.lowest), part.lowest_out_of_range)
        highest = beyond(scale.text(part.highest), part.highest_out_of_range)
        rows.append(Row("", [when, numbers.written(part.readings), scale.text(part.mean), lowest, highest]))
    return {
        "only": wording.days(*days) if days != asked else "",
        "sticks": Table(
            [
                gettext("Time of day"),
                gettext("Readings"),
                gettext("Mean"),
                gettext("Lowest"),
                gettext("Highest"),
            ],
            rows,
        ),
        "monitor": _monitor(person, found, scale) if found.readings else None,
    }


def _monitor(person: Person, found: glucose.Glucose, scale: units.Scale) -> dict[str, Any]:
    lows = shortened(found.episodes[::-1], MAX_EPISODES, lambda one: -one.lowest)
    rows = []
    for episode in lows:
        began = display.moment(episode.start * 1000, person.zone)
        lowest = beyond(scale.text(episode.lowest), episode.lowest_out_of_range)
        rows.append(Row("", [began, wording.length(60 * episode.minutes), lowest, _kind(episode)]))
    return {
        "is_enough": found.enough_data,
        "unit": scale.unit,
        "ranges": _ranges(found, scale),
        "above": wording.percent((found.high or 0) + (found.very_high or 0)),
        "below": wording.percent((found.low or 0) + (found.very_low or 0)),
        "figures": [
            (gettext("Mean over time"), scale.text(found.mean)),
            (gettext("GMI"), numbers.percent((found.gmi or 0) / 100, 1)),
            (gettext("Variation (CV)"), numbers.percent(found.cv or 0)),
            (gettext("Coverage"), wording.percent(round(found.coverage, 3))),
            (gettext("Readings"), numbers.written(found.readings)),
        ],
        "plot": _profile(found.profile, scale, width=700, height=170, hours=(0, 6, 12, 18, 24)),
        "phone_plot": _profile(found.profile, scale, width=280, height=210, hours=(6, 12, 18)),
        "episodes": Table(
            [
                pgettext("low episode", "Began"),
                pgettext("low episode", "For"),
                gettext("Lowest"),
                pgettext("low episode", "Kind"),
            ],
            rows,
        ),
        "episode_count": len(found.episodes),
        "level_2_count": sum(episode.level == 2 for episode in found.episodes),
        "extended_count": sum(episode.extended for episode in found.episodes),
        "low_limit": scale.text(EDGES[1]),
        "very_low_limit": scale.text(EDGES[0]),
    }


def _ranges(figures: glucose.Glucose, scale: units.Scale) -> list[tuple[str, ...]]:
    """For each range: its name, title, limits, share, goal, and the width of its bar."""
    rows: list[tuple[str, ...]] = []
    goals = _goals()
    for name, (title, usual, molar) in _RANGES.items():
        limits = _limits(*molar, ".1f") if scale.unit == "mmol/L" else _limits(*usual, "d")
        share = getattr(figures, name)
        rows.append((name, str(title), limits, wording.percent(share), goals[name], f"{100 * share:.2f}"))
    return rows


def _limits(low: float | None, high: float | None, spec: str) -> str:
    first, last = numbers.written(low or 0, spec), numbers.written(high or 0, spec)
    if high is None:
        return gettext("over %(value)s") % {"value": first}
    if low is None:
        return gettext("under %(value)s") % {"value": last}
    return display.span(first, last)


def _goals() -> dict[str, str]:
    """The consensus's goal for each range. The star leads to a footnote."""
    under, over = gettext("under %(share)s"), gettext("over %(share)s")
    return {
        "very_high": under % {"share": numbers.percent(0.05)},
        "high": under % {"share": numbers.percent(0.25)} + "*",
        "in_range": over % {"share": numbers.percent(0.7)},
        "low": under % {"share": numbers.percent(0.04)} + "*",
        "very_low": under % {"share": numbers.percent(0.01)},
    }


def _kind(episode: glucose.LowEpisode) -> str:
    if episode.extended:
        return gettext("Level %(level)d, extended") % {"level": episode.level}
    return gettext("Level %(level)d") % {"level": episode.level}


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
    labels = [Label(LEFT - 4, plot.y(limit), numbers.written(round(limit, 1), "g")) for limit in limits]
    for label in labels:
        plot.levels = [level for level in plot.levels if abs(level.y - label.y) >= LABEL_HEIGHT]
    plot.levels += labels
