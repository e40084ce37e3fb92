"""Everything about units: converting values to a type's canonical unit, and showing them to people."""

import math
import re
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext, pgettext, pgettext_lazy

from ingest import catalog, numbers
from ingest.errors import Skip

Conversion = Callable[[float], float]

# Each base unit, and how many of it the others are. All are exact by definition, but for the pressures.
_SIZES = {
    "m": {
        "km": "1000",
        "cm": "0.01",
        "mm": "0.001",
        "mi": "1609.344",
        "yd": "0.9144",
        "ft": "0.3048",
        "in": "0.0254",
    },
    "g": {
        "kg": "1000",
        "mg": "1e-3",
        "mcg": "1e-6",
        "lb": "453.59237",
        "oz": "28.349523125",
        "st": "6350.29318",
    },
    "s": {"ms": "0.001", "min": "60", "hr": "3600", "d": "86400"},
    "J": {"kJ": "1000", "kcal": "4184", "Cal": "4184", "cal": "4.184"},
    "W": {"kW": "1000", "kcal_per_day": "4184/86400"},
    "V": {"mV": "1e-3", "mcV": "1e-6", "µV": "1e-6", "uV": "1e-6"},
    "Pa": {"kPa": "1000", "hPa": "100", "mmHg": "133.322387415"},
    "mL": {
        **{"ml": "1", "cL": "10", "dL": "100", "dl": "100", "L": "1000", "l": "1000"},
        **{"fl_oz_us": "29.5735295625", "cup_us": "236.5882365", "pt_us": "473.176473"},
        **{"fl_oz_imp": "28.4130625", "cup_imp": "284.130625", "pt_imp": "568.26125"},
    },
}
_ATOMS = {name: (base, Fraction(size)) for base, sizes in _SIZES.items() for name, size in sizes.items()}
_MOLES = re.compile(r"(m?)mol<([1-9]\d{0,5}(?:\.\d{1,20})?)>")
# Each scale's reading at 0 °C, and the size of its degree.
_TEMPERATURES = {"degC": (0.0, 1.0), "degF": (32.0, 5 / 9), "K": (273.15, 1.0)}
# Grams a mole. HealthKit writes this into the unit, but other senders write a plain "mmol/L".
_MOLAR_MASSES = {f"{catalog.QUANTITY}BloodGlucose": "180.1558800000541"}
_LONGEST = 100
# Sound levels, which are averaged by energy.
DECIBELS = "dBASPL"
# Where HealthKit's notation is not what people write.
_DISPLAY_NAMES = {
    "count": "",
    "count/min": pgettext_lazy("unit", "per min"),
    "IU": pgettext_lazy("unit", "IU"),
    "degC": "°C",
    "degF": "°F",
    "fl_oz_us": "fl oz",
    "hr": "h",
    "km/hr": "km/h",
    "mi/hr": "mph",
    DECIBELS: "dB",
    "mcg": "µg",
    "ml/kg*min": "mL/kg·min",
    "kcal/hr*kg": "kcal/h·kg",
}
# How people and other apps write units, in lower case, where HealthKit's notation differs in more than case.
_SPELLINGS = {
    "count": ["steps", "step", "times", "floors", "flights", "kg/m2", "kg/m²"],
    "count/min": ["bpm", "/min", "per min", "beats/min", "breaths/min", "rpm", "spm"],
    "%": ["percent"],
    "kg": ["kgs", "kilogram", "kilograms"],
    "g": ["gram", "grams"],
    "mcg": ["µg", "μg", "ug"],
    "lb": ["lbs", "pound", "pounds"],
    "st": ["stone", "stones"],
    "m": ["meter", "meters", "metre", "metres"],
    "km": ["kilometer", "kilometers", "kilometre", "kilometres"],
    "ft": ["foot", "feet"],
    "mi": ["mile", "miles"],
    "in": ["inch", "inches"],
    "s": ["sec", "seconds"],
    "min": ["minute", "minutes"],
    "hr": ["h", "hour", "hours"],
    # A plain "cal" is left out: in HealthKit it is a thousandth of what people mean.
    "kcal": ["calories", "kilocalories"],
    "degC": ["°c", "° c", "ºc", "℃", "c", "celsius"],
    "degF": ["°f", "° f", "ºf", "℉", "f", "fahrenheit"],
    "km/hr": ["km/h", "kmph", "kph"],
    "mi/hr": ["mph"],
    "fl_oz_us": ["fl oz"],
    "mmHg": ["mm hg"],
    "ml/kg*min": ["ml/kg/min"],
    **{unit: [] for unit in ("mg/dL", "mmol/L", "mL", "L", "L/min", "kJ", "cm", "W", "IU", DECIBELS)},
}
_SPELLED = {text.lower(): unit for unit, texts in _SPELLINGS.items() for text in (unit, *texts)}
_US_UNITS = {"cm": "in", "degC": "degF", "m": "ft", "m/s": "ft/s", "mL": "fl_oz_us"}


class UnitError(Skip):
    """A value cannot be converted."""


class Scale(NamedTuple):
    """How stored values are shown: multiplied by `factor`, plus `offset`, and followed by `unit`."""

    unit: str
    factor: float = 1
    offset: float = 0

    def shown(self, value: float) -> float:
        return value * self.factor + self.offset

    def stored(self, shown: float) -> float:
        return (shown - self.offset) / self.factor

    def for_differences(self) -> "Scale":
        """Without the offset, since 1 °C more is 1.8 °F more. Those who weigh in stones gain pounds."""
        if self.unit == "st":
            return Scale("lb", self.factor * 14)
        return Scale(self.unit, self.factor)

    def text(self, value: float | None) -> str:
        if value is None or not math.isfinite(shown := self.shown(value)):
            return "–"
        if self.unit == "st" and 0 < shown < 1000:
            stone, pounds = divmod(round(shown * 14, 1), 14)
            return f"{stone:.0f} st {numbers.written(round(pounds, 1), 'g')} lb"
        if self.unit == "mmol/L":
            return f"{numbers.written(round(shown, 1), 'g')} mmol/L"
        return numbers.with_unit(rounded(shown), self.unit)


class Choice(NamedTuple):
    """The units that someone wants to see."""

    us: bool = False
    # Empty for the usual one of the system.
    weight: str = ""
    glucose: str = "mg/dL"
    energy: str = "kcal"


METRIC = Choice()
KILOMETRES, PERCENT = Scale("km", 0.001), Scale("%", 100)


def beats_a_minute() -> Scale:
    return Scale(pgettext("unit", "bpm"))


def display_scale(identifier: str, unit: str | None, choice: Choice = METRIC) -> Scale:
    if unit == "%":
        return PERCENT
    if unit == "count/min" and "HeartRate" in identifier:
        return beats_a_minute()
    if unit == "K":
        # Only changes of temperature are stored in kelvin, so there is no offset.
        return Scale("°F", 1.8) if choice.us else Scale("°C")
    if identifier == "HealthConnectBasalMetabolicRate" and unit == "W":
        # A watt is 86.4 kJ a day.
        if choice.energy == "kJ":
            return Scale(pgettext("unit", "kJ/day"), 86.4)
        return Scale(pgettext("unit", "kcal/day"), 86.4 / 4.184)
    wanted = _wanted(identifier, unit, choice)
    name = str(_DISPLAY_NAMES.get(wanted or "", wanted or ""))[:30]
    if wanted == unit:
        return Scale(name)
    back = conversion_for(identifier, wanted, unit) or float
    factor = 1 / (back(1) - back(0))
    return Scale(name, factor, -back(0) * factor)


def _wanted(identifier: str, unit: str | None, choice: Choice) -> str | None:
    """The unit to show, in HealthKit's notation."""
    short = identifier.removeprefix(catalog.QUANTITY)
    if unit == "kg":
        return choice.weight or ("lb" if choice.us else "kg")
    if unit == "kcal":
        return choice.energy
    if identifier == catalog.GLUCOSE:
        return choice.glucose
    if unit == "m" and short.startswith("Distance"):
        return ("yd" if short == "DistanceSwimming" else "mi") if choice.us else "km"
    if unit == "m" and short.endswith(("Height", "Circumference", "Length")):
        return "in" if choice.us else "cm"
    if unit == "m/s" and not short.startswith("Stair"):
        return "mi/hr" if choice.us else "km/hr"
    return _US_UNITS.get(unit or "", unit) if choice.us else unit


def pair(systolic: float | None, diastolic: float | None) -> str:
    """A blood pressure, such as 120/80."""
    return "/".join("–" if half is None else f"{half:.0f}" for half in (systolic, diastolic))


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    return "-" * (seconds < 0) + (f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}")


def hours_and_minutes(minutes: float) -> str:
    hours, rest = divmod(round(minutes, 0), 60)
    if not hours:
        return gettext("%(minutes)s min") % {"minutes": f"{rest:.0f}"}
    parts = {"hours": numbers.written(hours, ",.0f"), "minutes": f"{rest:02.0f}"}
    return gettext("%(hours)s h %(minutes)s min") % parts


def rounded(value: float) -> str:
    """About three significant digits, but never fewer than the whole number has."""
    size = abs(value)
    if size < 1:
        return numbers.written(value, ".3g")
    if size >= 1000:
        return numbers.written(value, ",.0f")
    return numbers.written(round(value, 1 if size >= 10 else 2), "g")


@lru_cache(maxsize=1024)
def conversion(source: str | None, target: str | None) -> Conversion | None:
    """A function that converts values, or None if they need no conversion. Raises UnitError."""
    source, target = _in_notation(source), _in_notation(target)
    if source == target:
        return None
    if source in _TEMPERATURES and target in _TEMPERATURES:
        (zero, degree), (new_zero, new_degree) = _TEMPERATURES[source], _TEMPERATURES[target]
        return lambda value: _finite((value - zero) * degree / new_degree + new_zero)
    if source and target and len(source) + len(target) < _LONGEST:
        (size, dimensions), (new_size, new_dimensions) = _measure(source), _measure(target)
        if dimensions == new_dimensions:
            factor = float(size / new_size)
            return None if factor == 1 else lambda value: _finite(value * factor)
    none = pgettext("unit", "(none)")
    named = {"source": (source or none)[:40], "target": (target or none)[:40]}
    raise UnitError(gettext("the unit %(source)s cannot be converted to %(target)s") % named)


def conversion_for(identifier: str, source: str | None, target: str | None) -> Conversion | None:
    """Like `conversion`, but it also knows what a mole of this type's substance weighs."""
    if source and identifier in _MOLAR_MASSES:
        source = re.sub(r"mol(?!<)", f"mol<{_MOLAR_MASSES[identifier]}>", _in_notation(source) or "")
    return conversion(source, target)


def from_written(identifier: str, unit: str) -> Conversion:
    """For a type of the catalog and a unit as people write it: a `%` is out of 100. Raises UnitError."""
    if unit.strip() == "cal":
        raise UnitError(gettext("the unit cal is ambiguous; write kcal"))
    source = _in_notation(unit.strip() or "count")
    try:
        convert = conversion_for(identifier, source, catalog.entries()[identifier].unit)
    except UnitError:
        if unit.strip():
            raise
        raise UnitError(gettext("the unit is missing")) from None
    return (lambda percent: percent / 100) if source == "%" else convert or float


def usable(unit: str | None) -> str | None:
    """None for text that is too long to be a unit, since answers repeat a type's unit on every row."""
    return unit if unit and len(unit) <= _LONGEST else None


def converted(value: float, source: str | None, target: str | None) -> float:
    convert = conversion(source, target)
    return convert(value) if convert else value


def _in_notation(unit: str | None) -> str | None:
    """HealthKit's notation for a unit as people write it."""
    return unit and _SPELLED.get(unit.strip().lower(), unit.strip())


def _finite(value: float) -> float:
    if math.isfinite(value):
        return value
    raise UnitError(gettext("a value is missing or not a number"))


def _measure(unit: str) -> tuple[Fraction, Counter[tuple[str, int]]]:
    """A unit's size in base units, and its dimensions. In HealthKit, all that follows "/" divides."""
    above, _, below = unit.partition("/")
    size, dimensions = Fraction(1), Counter[tuple[str, int]]()
    for power, product in ((1, above), (-1, below)):
        for name in re.findall(r"[^·*()]+", product):
            base, factor = _ATOMS.get(name, (name, Fraction(1)))
            if moles := _MOLES.fullmatch(name):
                base, factor = "g", Fraction(moles[2]) / (1000 if moles[1] else 1)
            size *= factor**power
            dimensions[base, power] += 1
    return size, dimensions
