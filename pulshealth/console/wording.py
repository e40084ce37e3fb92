"""Stored values in the words and units that people use."""

from typing import NamedTuple

from ingest import catalog
from ingest.instants import to_datetime

_UNIT_NAMES = {
    "count": "",
    "count/min": "per min",
    "degC": "°C",
    "dBASPL": "dB",
    "mcg": "µg",
    "ml/kg*min": "mL/kg·min",
    "kcal/hr*kg": "kcal/h·kg",
}


class Scale(NamedTuple):
    unit: str
    factor: float = 1

    def text(self, value: float | None) -> str:
        return "–" if value is None else f"{number(value * self.factor)} {self.unit}".strip()


def scale(identifier: str, unit: str | None) -> Scale:
    if unit == "%":
        return Scale("%", 100)
    if unit == "m" and identifier.startswith(f"{catalog.QUANTITY}Distance"):
        return Scale("km", 0.001)
    if unit == "count/min" and "HeartRate" in identifier:
        return Scale("bpm")
    return Scale(_UNIT_NAMES.get(unit or "", unit or "")[:30])


def number(value: float) -> str:
    size = abs(value)
    if size < 1:
        return f"{value:.3g}"
    return f"{value:,.0f}" if size >= 1000 else f"{round(value, 1 if size >= 10 else 2):g}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return "-" * (seconds < 0) + (f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}")


def moment(instant: int, zone: str) -> str:
    local = to_datetime(instant, zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}"


def phrase(name: str | None) -> str:
    """From the protocol's snake_case or camelCase."""
    return "HIIT" if name == "hiit" else catalog.words((name or "–")[:100]).replace("_", " ").capitalize()
