"""Reads the number in a cell, and converts it to its type's unit."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext

from ingest import catalog
from ingest.catalog import units
from ingest.errors import Skip

EMPTY = frozenset(["", "-", "--", "–", "—", "n/a", "N/A", "NA"])
LOW_WORDS, HIGH_WORDS = ("low", "lo", "niedrig", "bas", "bajo"), ("high", "hi", "hoch", "élevé", "alto")
_NUMBER_AND_UNIT = re.compile(r"([+-]?[\d.,]*\d(?:[eE][+-]?\d{1,2})?) ?(\D*)")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+") for mark in ".,"}
_SURE_DECIMAL = re.compile(r"\s*\d+([.,])(\d{1,2}|\d{4,})\s*")
_SIGNED_UNITS = ("degC", "K")
# As a column's decimal mark: its numbers have no marks for thousands.
EITHER_MARK = ".,"
# Between them, these show each unit whose name is translated, or is not in HealthKit's notation.
_CHOICES = (units.METRIC, units.Choice(us=True, energy="kJ"))


def decimal_mark(cells: Iterable[str]) -> str:
    """The decimal mark that a column's cells show. Empty if they show none, or both."""
    marks = {match[1] for cell in cells if (match := _SURE_DECIMAL.fullmatch(cell))}
    return marks.pop() if len(marks) == 1 else ""


@lru_cache(maxsize=50_000)
def value_of(cell: str, identifier: str, unit: str, mark: str) -> float:
    """In the type's own unit. A unit in the cell goes before the column's. Raises Skip."""
    number, own_unit = number_of(cell, mark, unit in ("count", "steps") and _is_total(identifier))
    return checked(conversion(identifier, own_unit or unit)(number), identifier)


def conversion(identifier: str, unit: str) -> units.Conversion:
    """From a unit as the console shows it in any language, or as people write it. Raises UnitError."""
    for language, _name in settings.LANGUAGES:
        if scale := _shown_scales(identifier, language).get(unit):
            return scale.stored
    return units.from_written(identifier, unit)


@cache
def _shown_scales(identifier: str, language: str) -> dict[str, units.Scale]:
    stored_unit = catalog.entries()[identifier].unit
    with translation.override(language):
        scales = [units.display_scale(identifier, stored_unit, choice) for choice in _CHOICES]
    return {scale.unit: scale for scale in scales}


def checked(value: float, identifier: str) -> float:
    entry = catalog.entries()[identifier]
    if value < 0 and entry.unit not in _SIGNED_UNITS:
        raise Skip(gettext("the value is negative"))
    if entry.unit == "%" and value > 1:
        raise Skip(gettext("the value is over 100%"))
    if entry.unit == "%" and entry.plausible and 0 < value <= 0.01:
        raise Skip(gettext("the value is at most 1%, so it may be a fraction"))
    if value == 0 and not _is_total(identifier) and (entry.plausible or entry.unit == "kg"):
        raise Skip(gettext("0 stands for no reading"))
    return value


def number_of(cell: str, mark: str, is_whole: bool = False) -> tuple[float, str]:
    """The number, and the text after it. `mark` is the column's decimal mark, if that is known."""
    match = _NUMBER_AND_UNIT.fullmatch(" ".join(_SPACED_THOUSANDS.sub("", cell).split()).removeprefix("'"))
    if not match or len(cell) > 40:
        raise Skip(gettext("the value is not a number"))
    digits = match[1]
    if "." in digits and "," in digits:
        digits = digits.replace(min(".,", key=digits.index), "")
    for separator, grouped in _GROUPED.items():
        if separator not in mark and grouped.fullmatch(digits):
            if not mark and not is_whole:
                raise Skip(gettext("a number such as 1,234 or 1.234 may have decimals or thousands"))
            digits = digits.replace(separator, "")
    try:
        return float(digits.replace(",", ".")), match[2].strip()
    except ValueError:
        raise Skip(gettext("the value is not a number")) from None


def _is_total(identifier: str) -> bool:
    return catalog.entries()[identifier].daily == "sum"
