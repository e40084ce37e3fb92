"""Form fields that several pages use."""

import re
from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.formats import get_format
from django.utils.translation import gettext, gettext_lazy
from unfold.widgets import INPUT_CLASSES

LOOK = {"class": " ".join(INPUT_CLASSES)}
FIRST_YEAR, LAST_YEAR = 1900, 2199
LARGEST = 1e9
# Thousands that cannot be decimals, since decimals follow: 1,234.5 or 1.234,5.
_GROUPED = re.compile(r"-?\d{1,3}(?P<mark>[.,])\d{3}(?:(?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")


class DayField(forms.DateField):
    default_validators = [
        MinValueValidator(date(FIRST_YEAR, 1, 1), gettext_lazy("Check the year.")),
        MaxValueValidator(date(LAST_YEAR, 12, 31), gettext_lazy("Check the year.")),
    ]

    def __init__(self, **options: Any) -> None:
        widget = forms.DateInput(LOOK | {"type": "date"}, "%Y-%m-%d")
        super().__init__(input_formats=["%Y-%m-%d"], widget=widget, **options)


class NumberField(forms.FloatField):
    """Takes 72,5 and 72.5 alike. A browser's own number field may drop the comma, and send 725 for 72,5."""

    def __init__(self, min_value: float = 0, max_value: float = LARGEST, **options: Any) -> None:
        # A phone's keypad for decimals has no minus.
        widget = forms.TextInput(LOOK | {"inputmode": "decimal"} if min_value >= 0 else LOOK)
        super().__init__(min_value=min_value, max_value=max_value, widget=widget, **options)

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else str(value).strip()
        if _could_be_thousands(text):
            whole, decimals = re.split("[.,]", text)
            fraction = whole + get_format("DECIMAL_SEPARATOR") + decimals.rstrip("0")
            meanings = {"thousands": whole + decimals, "fraction": _unmistakable(fraction.rstrip(".,"))}
            raise forms.ValidationError(
                gettext("That could be read in two ways. Write %(thousands)s or %(fraction)s.") % meanings
            )
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped["mark"], "")
        text = re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text)
        return super().to_python(text.replace(",", "."))

    def prepare_value(self, value: Any) -> Any:
        """What was typed is shown as it was, and a stored number with the language's decimal mark."""
        if not isinstance(value, int | float):
            return value
        return _unmistakable(f"{value:.10g}".replace(".", get_format("DECIMAL_SEPARATOR")))


def _could_be_thousands(text: str) -> bool:
    """1,200 is in doubt everywhere, since Spanish has both habits. 1.200 is where decimals take a comma."""
    match = re.fullmatch(r"-?[1-9]\d{0,2}([.,])\d{3}", text)
    return match is not None and (match[1] == "," or get_format("DECIMAL_SEPARATOR") == ",")


def _unmistakable(text: str) -> str:
    return text + "0" if _could_be_thousands(text) else text
