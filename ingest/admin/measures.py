"""Which columns hold a measurement or a coded word, and how each reads in the login's units."""

from typing import Any

from ingest import catalog, display
from ingest.catalog import units
from ingest.merge import rules
from ingest.models import Aggregate, ClinicalEntry, DailyValue, Sample, SampleType, SeriesPoint

# The columns with a unit of their own: a type that is shown in the same way, and the stored unit.
_FIXED = {
    "distance_m": (f"{catalog.QUANTITY}DistanceWalkingRunning", "m"),
    "average_heart_rate": (catalog.HEART_RATE, "count/min"),
    "speed": ("", "m/s"),
    "duration_s": ("", "s"),
    "duration_ms": ("", "ms"),
    **dict.fromkeys(("altitude", "horizontal_accuracy", "vertical_accuracy"), ("", "m")),
    **dict.fromkeys(("energy_kcal", "move_kcal", "move_goal_kcal"), ("", "kcal")),
    **dict.fromkeys(
        ("exercise_min", "exercise_goal_min", "move_time_min", "move_time_goal_min"), ("", "min")
    ),
    **dict.fromkeys(("stand_hours", "stand_goal_hours"), ("", "hr")),
}
# These take their unit from the row's type.
_OF_THE_TYPE = ("value", "low", "high")
_WORDS = ("activity_type", "classification", "symptoms_status", "valence_classification")
# Without the stored unit that the field's own name has, since the cell may show another.
HEADINGS = {
    name: name.rpartition("_")[0].replace("_", " ")
    for name in _FIXED
    if name.endswith(("_m", "_s", "_ms", "_kcal", "_min", "_hours"))
}


def text(row: Any, name: str, value: Any) -> str | None:
    """None for a column that is shown as it is stored."""
    if name in _WORDS:
        return "HIIT" if value == "hiit" else catalog.words(value).replace("_", " ").capitalize()
    if name == "move_mode":
        return {0: "Active energy", 1: "Move time"}.get(value)
    if name == "duration_s":
        return units.Scale("min", 1 / 60).text(value)
    if name in _OF_THE_TYPE and isinstance(row, Sample) and row.type.kind == "category":
        return _label(row.type, value)
    if measure := _measure(row, name):
        try:
            return display.scale(*measure).text(value)
        except units.UnitError:
            return units.Scale((measure[1] or "")[:30]).text(value)
    return None


def stored_unit(row: Any, name: str) -> str:
    """What follows the stored number. HealthKit's "%" is left out, since it means a fraction of 1."""
    _, unit = _measure(row, name) or ("", None)
    return f" {unit[:50]}" if unit and unit not in ("%", "count") else ""


def _measure(row: Any, name: str) -> tuple[str, str | None] | None:
    if name not in _OF_THE_TYPE:
        return _FIXED.get(name)
    if isinstance(row, ClinicalEntry):
        # A lab result stays as the lab wrote it.
        return None
    sample_type = _type(row)
    if isinstance(row, Aggregate) and row.func == "duration":
        return "", row.unit or "s"
    if isinstance(row, DailyValue) and sample_type.daily in rules.CATEGORY:
        return "", rules.CATEGORY[sample_type.daily]
    return sample_type.identifier, (row.unit if isinstance(row, Aggregate) else None) or sample_type.unit


def _label(sample_type: SampleType, value: float) -> str | None:
    labels: dict[Any, str] = catalog.labels(sample_type.identifier)
    # HealthKit's word for a type that has no values, such as an event: the row says only that it happened.
    return "Recorded" if labels.get(value) == "Not Applicable" else labels.get(value)


def _type(row: Any) -> SampleType:
    return row.series.type if isinstance(row, SeriesPoint) else row.type
