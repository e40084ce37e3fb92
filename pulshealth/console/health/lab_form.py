"""The form for a lab result that is typed in. It becomes a FHIR Observation, like an imported one."""

import json
import re
from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.admin.fields import DayField
from ingest import catalog, fhir

SOURCE = "Typed in"
OTHER = "other"
_NUMBER = r"-?(?:\d+(?:[.,]\d+)?|[.,]\d+)"


class LabForm(forms.Form):
    test = forms.ChoiceField(label="Test and unit", widget=UnfoldAdminSelectWidget)
    name = forms.CharField(
        label="Its name, for another test", max_length=100, required=False, widget=UnfoldAdminTextInputWidget
    )
    unit = forms.CharField(
        label="Its unit, for another test", max_length=30, required=False, widget=UnfoldAdminTextInputWidget
    )
    result = forms.CharField(
        max_length=100, widget=UnfoldAdminTextInputWidget({"placeholder": "5.4, >60 or negative"})
    )
    range = forms.CharField(
        label="The lab's range",
        max_length=100,
        required=False,
        widget=UnfoldAdminTextInputWidget({"placeholder": "3.5-5.1"}),
    )
    date = DayField()

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        common = [
            (f"{name}|{unit}", f"{name}, {unit}" if unit else name)
            for name, test in sorted(catalog.lab_tests().items(), key=lambda item: item[0].lower())
            for unit in test["units"]
        ]
        self.fields["test"].choices = [("", "Choose…"), *common, (OTHER, "Another test")]  # type: ignore[attr-defined]

    def clean_result(self) -> str:
        typed = _plain(self.cleaned_data["result"])
        if re.fullmatch(r"[<>= ]*[1-9]\d{0,2},\d{3}", typed):
            raise forms.ValidationError(
                "That comma could mean thousands or decimals. Use a point, or leave it out."
            )
        return typed

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("test") == OTHER and not self.cleaned_data.get("name"):
            self.add_error("name", "Give the test's name.")
        return self.cleaned_data

    def resource(self) -> fhir.Resource:
        values = self.cleaned_data
        name, unit = (
            (values["name"], values["unit"]) if values["test"] == OTHER else values["test"].split("|")
        )
        loinc = catalog.lab_tests().get(name, {}).get("units", {}).get(unit, {}).get("loinc")
        observation = {
            "resourceType": "Observation",
            "status": "final",
            "code": {"text": name}
            | ({"coding": [{"system": "http://loinc.org", "code": loinc}]} if loinc else {}),
            "effectiveDateTime": str(values["date"]),
            **_value(values["result"], unit),
            **({"referenceRange": [_range(values["range"])]} if values["range"] else {}),
        }
        return fhir.read(json.dumps(observation), SOURCE)


def _value(typed: str, unit: str) -> dict[str, Any]:
    # People often repeat the unit.
    match = re.fullmatch(
        rf"(<=|>=|<|>)? ?({_NUMBER}) ?(?:{re.escape(unit)})?", typed, re.IGNORECASE | re.ASCII
    )
    if not match:
        return {"valueString": typed}
    quantity = {"value": _number(match[2]), "comparator": match[1], "unit": unit or None}
    return {"valueQuantity": {name: value for name, value in quantity.items() if value is not None}}


def _range(typed: str) -> dict[str, Any]:
    ends = re.fullmatch(rf"({_NUMBER}) ?(?:-|–|to) ?({_NUMBER})", typed, re.ASCII)
    if not ends or re.search(r",\d{3}\b", typed):
        return {"text": typed}
    return {"text": typed, "low": {"value": _number(ends[1])}, "high": {"value": _number(ends[2])}}


def _plain(typed: str) -> str:
    return " ".join(typed.replace("≥", ">=").replace("≤", "<=").replace("−", "-").split())


def _number(text: str) -> float:
    return float(text.replace(",", "."))
