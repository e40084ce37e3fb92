"""Form fields that several pages use."""

from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from unfold.widgets import INPUT_CLASSES

LOOK = {"class": " ".join(INPUT_CLASSES)}
FIRST_YEAR, LAST_YEAR = 1900, 2199


class DayField(forms.DateField):
    default_validators = [
        MinValueValidator(date(FIRST_YEAR, 1, 1), "Check the year."),
        MaxValueValidator(date(LAST_YEAR, 12, 31), "Check the year."),
    ]

    def __init__(self, **options: Any) -> None:
        widget = forms.DateInput(LOOK | {"type": "date"}, "%Y-%m-%d")
        super().__init__(input_formats=["%Y-%m-%d"], widget=widget, **options)
