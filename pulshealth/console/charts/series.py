"""One line or set of bars in a chart, as JSON for charts.js.

Numbers are in the login's units, and each has its text beside it, so that the browser formats nothing.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext

from ingest import catalog, display
from ingest.catalog.units import Scale
from productapi.queries.buckets import MetricBucket
from productapi.queries.targets import Target
from productapi.text.monitor_limits import beyond

Series = dict[str, Any]
_GROUP_COLOURS = {
    "activity": "#f97316",
    "heart": "#f43f5e",
    "body": "#a855f7",
    "sleep": "#6366f1",
    "nutrition": "#22c55e",
}


def colour(identifier: str) -> str:
    entry = catalog.entries().get(identifier)
    return _GROUP_COLOURS.get(entry.group if entry else "", "#0ea5e9")


def plain(
    name: str,
    color: str,
    values: Sequence[float | None],
    scale: Scale,
    text: Callable[[float], str] | None = None,
) -> Series:
    """A series with one value for each point. A value of None is drawn as a gap."""
    shown = [_shown(value, scale) for value in values]
    texts = [
        "" if value is None or drawn is None else (text or scale.text)(value)
        for value, drawn in zip(values, shown, strict=True)
    ]
    return {"name": name, "colour": color, "values": shown, "texts": texts}


def with_band(
    name: str, color: str, found: Sequence[MetricBucket | None], scale: Scale, target: Target
) -> Series:
    """The means, each with the band from its lowest to its highest reading."""
    series = plain(name, color, values_of(found), scale)
    bands: list[list[float | None] | None] = [None] * len(found)
    outside = []
    for index, bucket in enumerate(found):
        if bucket is None:
            continue
        # Where the phone sent only averages, there are no single readings.
        low, high = (bucket.value, bucket.value) if bucket.min is None else (bucket.min, bucket.max)
        if low != high:
            bands[index] = [_shown(low, scale), _shown(high, scale)]
        if low == high and bucket.min_out_of_range == bucket.max_out_of_range:
            series["texts"][index] = beyond(series["texts"][index], bucket.min_out_of_range)
        else:
            lowest = beyond(scale.text(low), bucket.min_out_of_range)
            highest = beyond(scale.text(high), bucket.max_out_of_range)
            series["texts"][index] += f" ({display.span(lowest, highest)})"
        for reading, side in ((low, "below"), (high, "above")):
            if target.side(reading) == side:
                outside.append({"index": index, "value": _shown(reading, scale), "side": side})
                series["texts"][index] = with_side(series["texts"][index], side)
    return series | {"bands": bands, "outside": outside, "target": shown_target(target, scale)}


def with_side(text: str, side: str) -> str:
    """Adds to a point's text on which side of the target range it lies."""
    where = gettext("above range") if side == "above" else gettext("below range")
    return f"{text}, {where}"


def values_of(found: Sequence[MetricBucket | None]) -> list[float | None]:
    return [bucket.value if bucket else None for bucket in found]


def shown_target(target: Target, scale: Scale) -> list[float | None] | None:
    return [_shown(edge, scale) for edge in target.ends] if target else None


def _shown(value: float | None, scale: Scale) -> float | None:
    return scale.shown(value) if value is not None and math.isfinite(scale.shown(value)) else None
