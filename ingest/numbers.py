"""Numbers in the active language: 1,234.5 in English is 1.234,5 in German."""

from django.utils.formats import get_format
from django.utils.translation import gettext


def decimal_mark() -> str:
    return get_format("DECIMAL_SEPARATOR")


def thousands_mark() -> str:
    return get_format("THOUSAND_SEPARATOR")


def written(value: float, spec: str = ",") -> str:
    """Like `format(value, spec)`, with the language's marks for decimals and thousands."""
    marks = {ord("."): decimal_mark(), ord(","): thousands_mark()}
    return format(value, spec).translate(marks)


def percent(share: float, decimals: int = 0) -> str:
    """0.25 is 25% in English, and 25 % in German."""
    return with_unit(written(share * 100, f".{decimals}f"), "%")


def with_unit(number: str, unit: str) -> str:
    """A percent sign is set as the language sets it, so that no line breaks before it."""
    if unit == "%":
        return gettext("%(number)s%%") % {"number": number}
    return f"{number} {unit}".strip()
