"""The form on a type's page that sets a person's target range, in the login's units."""

from typing import Any

from django import forms
from django.db import transaction
from django.utils.translation import gettext, pgettext_lazy

from accounts.admin.fields import LARGEST, NumberField
from accounts.models import Person, TargetRange
from ingest import display
from ingest.models import SampleType
from productapi.queries import pressure, targets
from pulshealth.console.charts import kinds

_LABELS = {
    "low": pgettext_lazy("end of a target range", "Lowest"),
    "high": pgettext_lazy("end of a target range", "Highest"),
    "systolic_low": pgettext_lazy("end of a target range", "Lowest systolic"),
    "systolic_high": pgettext_lazy("end of a target range", "Highest systolic"),
    "diastolic_low": pgettext_lazy("end of a target range", "Lowest diastolic"),
    "diastolic_high": pgettext_lazy("end of a target range", "Highest diastolic"),
}


class TargetForm(forms.Form):
    """Sets a type's target range. Blood pressure has two, for systolic and diastolic."""

    def __init__(self, person: Person, sample_type: SampleType, data: Any = None) -> None:
        super().__init__(data)
        self.person, self.stored = person, targets.of(person)
        self.scale = display.scale(sample_type.identifier, sample_type.unit)
        self.identifiers = {"": sample_type.identifier}
        if kinds.chart_kind(sample_type) == "pressure":
            self.identifiers = dict(zip(("systolic_", "diastolic_"), pressure.HALVES, strict=True))
        unit = f" ({self.scale.unit})" if self.scale.unit else ""
        for prefix, identifier in self.identifiers.items():
            for end, edge in zip(("low", "high"), self.stored[identifier].ends, strict=True):
                self.fields[prefix + end] = NumberField(
                    label=f"{_LABELS[prefix + end]}{unit}",
                    initial=None if edge is None else float(f"{self.scale.shown(edge):.4g}"),
                    required=False,
                    min_value=-LARGEST,
                )

    def clean(self) -> dict[str, Any]:
        for prefix in self.identifiers:
            low, high = (self.cleaned_data.get(prefix + end) for end in ("low", "high"))
            if low is not None and high is not None and low > high:
                self.add_error(f"{prefix}high", gettext("This is below the lowest."))
        return self.cleaned_data

    @transaction.atomic
    def save(self) -> None:
        for prefix, identifier in self.identifiers.items():
            edges = dict(zip(("low", "high"), self.stored[identifier].ends, strict=True))
            # An end that was not edited keeps its stored value, which the form has rounded.
            for end in (end for end in edges if prefix + end in self.changed_data):
                typed = self.cleaned_data[prefix + end]
                edges[end] = None if typed is None else float(f"{self.scale.stored(typed):.12g}")
            TargetRange.objects.update_or_create(person=self.person, identifier=identifier, defaults=edges)
