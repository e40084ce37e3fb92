"""Tells whether one value is another, rounded in a unit that people write, as 5.6 mmol/L is 100 mg/dL."""

from functools import cache
from math import isfinite
from typing import NamedTuple

from ingest import catalog
from ingest.catalog import units

# By stored unit, the units that people write such values in, each with a step that they round to.
# Whole kilograms and degrees are missing, since 80 and 80.4 kg are two readings of any scale.
_STEPS = {
    "kg": [("kg", 0.1), ("lb", 0.1), ("lb", 1.0)],
    "degC": [("degC", 0.1), ("degF", 0.1)],
}
_GLUCOSE_STEPS = [("mg/dL", 1.0), ("mmol/L", 0.1)]
# Many meters take a mmol/L for 18 mg/dL, which is this much too little.
_GLUCOSE_ERROR = 0.0009
# The share of a step that converting to and fro may move a value by.
_NOISE = 0.001


class Rounding(NamedTuple):
    """The values that one unit and step can give: `zero` plus whole steps. Both are in the stored unit."""

    zero: float
    step: float
    # The share of a value by which others' conversions may differ from ours.
    error: float

    def reach(self, value: float) -> float:
        """How far rounding can move a value of this size."""
        return self.step * (0.5 + _NOISE) + abs(value) * self.error

    def gives(self, rounded: float, value: float) -> bool:
        """Whether rounding the second value can give the first."""
        steps = (rounded - self.zero) / self.step
        if not isfinite(steps) or abs(steps - round(steps)) > _NOISE:
            return False
        return abs(rounded - value) <= self.reach(value)


@cache
def of_type(identifier: str) -> tuple[Rounding, ...]:
    """The ways in which a type's values are rounded. Most types have none."""
    entry = catalog.entries().get(identifier)
    if entry is None:
        return ()
    steps, error = _STEPS.get(entry.unit or "", []), 0.0
    if identifier == catalog.GLUCOSE:
        steps, error = _GLUCOSE_STEPS, _GLUCOSE_ERROR
    roundings = []
    for unit, step in steps:
        convert = units.conversion_for(identifier, unit, entry.unit) or float
        roundings.append(Rounding(convert(0), convert(step) - convert(0), error))
    return tuple(roundings)
