"""The form for a lab result that is typed in. It becomes a FHIR Observation, like an imported one."""

import datetime
import json
from decimal import Decimal
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.admin.fields import DayField
from accounts.models import Person
from ingest import catalog, display, fhir
from ingest.care import lab_names
from ingest.fhir import fields, flags, written
from ingest.fhir.results import split_mark
from ingest.models import ClinicalRecord
from ingest.spelling import plain_letters
from productapi.queries import records
from productapi.queries.ranges import today
from pulshealth.console.health import lab_text

SOURCE = "Typed in"
OTHER = "other"


class LabForm(forms.Form):
    test = forms.ChoiceField(label=gettext_lazy("Test and unit"), widget=UnfoldAdminSelectWidget)
    name = forms.CharField(
        label=gettext_lazy("Its name, for another test"),
        max_length=100,
        required=False,
        widget=UnfoldAdminTextInputWidget,
    )
    unit = forms.CharField(
        label=gettext_lazy("Its unit, if not the one above"),
        max_length=30,
        required=False,
        widget=UnfoldAdminTextInputWidget,
    )
    result = forms.CharField(
        label=pgettext_lazy("lab result", "Result"),
        max_length=100,
        widget=UnfoldAdminTextInputWidget({"placeholder": gettext_lazy("5.4, 128 L, >60 or negative")}),
    )
    range = forms.CharField(
        label=gettext_lazy("The lab's range"),
        max_length=100,
        required=False,
        widget=UnfoldAdminTextInputWidget({"placeholder": gettext_lazy("3.5-5.1 or <100")}),
    )
    date = DayField(label=gettext_lazy("Date"))

    def __init__(
        self, person: Person, *args: Any, replaces: ClinicalRecord | None = None, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        self.person, self.replaces = person, replaces
        self.fields["test"].choices = _choices()  # type: ignore[attr-defined]
        self.stored = _typed_values(replaces) if replaces else {}
        self.initial.update(self.stored)
        for name in ("result", "range"):
            if name in self.stored:
                self.initial[name] = lab_text.shown(self.stored[name])
        if "name" in self.stored:
            self.initial["name"] = display.lab_name(self.stored["name"])

    def clean_name(self) -> str:
        return lab_names.in_english(self.cleaned_data["name"])

    def clean_result(self) -> str:
        return written.plain(self._to_store("result"))

    def clean_range(self) -> str:
        typed = self._to_store("range")
        stated = written.range_of(typed)
        if stated and stated[0].is_reversed:
            raise forms.ValidationError(gettext("This range is reversed. Put the lower number first."))
        return typed

    def clean_date(self) -> datetime.date:
        day = self.cleaned_data["date"]
        if day > today(self.person):
            raise forms.ValidationError(gettext("This date is in the future."))
        return day

    def clean(self) -> dict[str, Any]:
        test, name = self.cleaned_data.get("test"), self.cleaned_data.get("name")
        if test == OTHER and not name:
            self.add_error("name", gettext("Give the test's name."))
        if test and test != OTHER and name and name != test.split("|")[0]:
            self.add_error("name", gettext("Choose “Another test” above, or leave this empty."))
        if not self.errors:
            self._refuse_copy(self.resource())
        return self.cleaned_data

    def resource(self) -> fhir.Resource:
        """The typed result as an Observation. Raises ValidationError if the fields contradict each other."""
        values = self.cleaned_data
        name, listed_unit = values["name"], ""
        if values["test"] != OTHER:
            name, listed_unit = values["test"].split("|")
        unit, result = self._result(values["unit"] or listed_unit)
        observation = {
            "resourceType": "Observation",
            "status": "final",
            "code": _code(name, unit),
            "effectiveDateTime": str(values["date"]),
            **result,
        }
        if values["range"]:
            observation["referenceRange"] = [{"text": values["range"]}]
        return fhir.read(json.dumps(observation), SOURCE)

    def _to_store(self, name: str) -> str:
        # A stored 1.005 is shown as 1,005, which would be refused if it had been typed.
        if name in self.stored and name not in self.changed_data:
            return self.stored[name]
        return lab_text.stored(self.cleaned_data[name])

    def _result(self, unit: str) -> tuple[str, dict[str, Any]]:
        """The result's unit, and its fields in the Observation. A unit typed after the number wins."""
        typed = self.cleaned_data["result"]
        amount = written.amount(typed)
        if not amount:
            return unit, self._no_single_number(unit)
        typed_unit, mark = split_mark(amount.rest, unit)
        is_same_unit = not typed_unit or written.unit_key(typed_unit) == written.unit_key(unit)
        if not is_same_unit:
            if not written.looks_like_unit(typed_unit):
                return unit, self._no_single_number(unit)
            if self.cleaned_data["unit"]:
                message = gettext("This says %(typed)s, but the unit says %(unit)s.")
                raise forms.ValidationError({"result": message % {"typed": typed_unit, "unit": unit}})
            unit = typed_unit
        if amount.rest.upper() == "L" and not unit and self.cleaned_data["test"] == OTHER:
            self._refuse_unless_low(amount)
        quantity = {"value": amount.value, "comparator": amount.comparator, "unit": unit}
        result: dict[str, Any] = {
            "valueQuantity": {key: part for key, part in quantity.items() if part != ""}
        }
        if mark:
            result["interpretation"] = [{"text": mark}]
            if mark in flags.CODES:
                result["interpretation"] = [{"coding": [{"code": flags.CODES[mark]}]}]
        return unit, result

    def _no_single_number(self, unit: str) -> dict[str, Any]:
        """The fields of a result such as 3-5, 1:160 or "negative"."""
        typed = self.cleaned_data["result"]
        span = written.range_of(typed)
        if span and not span[1] and unit:
            low, high = ({"value": end, "unit": unit} for end in (span[0].low, span[0].high))
            return {"valueRange": {"low": low, "high": high}}
        typed_unit = self.cleaned_data["unit"]
        if typed_unit not in typed and any(character.isdigit() for character in typed):
            return {"valueString": f"{typed} {typed_unit}"}
        return {"valueString": typed}

    def _refuse_unless_low(self, amount: written.Amount) -> None:
        stated = written.range_of(self.cleaned_data["range"])
        if not stated or not written.interval_of(amount.comparator, amount.value).is_below(stated[0]):
            raise forms.ValidationError(
                {"result": gettext("L could mean low or litres. Write “low”, or give the unit.")}
            )

    def _refuse_copy(self, resource: fhir.Resource) -> None:
        """Refuse a result that would be taken for one that is listed, since only one of them would show."""
        for entry in resource.entries:
            copy = records.listed_copy(self.person, entry)
            if not copy or (self.replaces and copy.record_id == self.replaces.pk):
                continue
            if copy.is_typed:
                raise forms.ValidationError(
                    gettext("This result is already there. To correct it, open its test and choose Edit.")
                )
            raise forms.ValidationError(gettext("This result is already there, from an imported record."))


def _choices() -> list[tuple[str, str]]:
    choices = [("", gettext("Choose…"))]
    for english in sorted(catalog.lab_tests(), key=lambda english: plain_letters(display.lab_name(english))):
        name = display.lab_name(english)
        for unit in catalog.lab_tests()[english]["units"]:
            choices.append((f"{english}|{unit}", f"{name}, {unit}" if unit else name))
    return [*choices, (OTHER, gettext("Another test"))]


def _typed_values(record: ClinicalRecord) -> dict[str, str]:
    """The form's values that give this typed record."""
    entries = fhir.read(record.body, record.source).entries
    if not entries:
        return {}
    entry = entries[0]
    result = entry.text
    if not result:
        mark = fields.concept(fields.first(json.loads(record.body), "interpretation"))
        if mark == "L" and not entry.unit:
            mark = flags.LOW
        # A Decimal, since a float would be written as 1e-05.
        number = Decimal(f"{entry.value:.12g}")
        result = f"{entry.comparator}{number:f} {mark}".strip()
    values = {"result": result, "range": entry.range, "date": entry.time}
    for unit, details in catalog.lab_tests().get(entry.name, {}).get("units", {}).items():
        # A result in words has no unit, so its code tells which choice was made.
        if unit == entry.unit or (
            entry.value is None and not entry.unit and details.get("loinc", "") == entry.loinc
        ):
            return values | {"test": f"{entry.name}|{unit}"}
    return values | {"test": OTHER, "name": entry.name, "unit": entry.unit}


def _code(name: str, unit: str) -> dict[str, Any]:
    """The test's name, with its LOINC code if it is a common test in a usual unit."""
    for usual_unit, details in catalog.lab_tests().get(name, {}).get("units", {}).items():
        if written.unit_key(usual_unit) == written.unit_key(unit) and "loinc" in details:
            return {"text": name, "coding": [{"system": "http://loinc.org", "code": details["loinc"]}]}
    return {"text": name}
