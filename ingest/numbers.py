"""Numbers in the active language: 1,234.5 in English is 1.234,5 in German."""

from django.utils.formats import get_format
from django.utils.translation import gettext


def decimal_mark() -> str:
    return get_format("DECIMAL_SEPARATOR")


def written(value: float, spec: str = ",") -> str:
    """Like `format(value, spec)`, with the language's marks for decimals and thousands."""
    marks = {ord("."): decimal_mark(), ord(","): get_format("THOUSAND_SEPARATOR")}
    return format(value, spec).translate(marks)


def percent(share: float, decimals: int = 0) -> str:
    """0.25 is 25% in English, and 25 % in German."""
    return gettext("%(number)s%%") % {"number": written(share * 100, f".{decimals}f")}
