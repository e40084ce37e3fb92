"""A person's data as files."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.text import slugify
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.models import Person
from accounts.refusals import Refusal
from ingest import catalog
from ingest.instants import local_date
from ingest.models import SampleType
from ingest.takeout.archive import takeout
from productapi.downloads import dataset_download, download
from productapi.formats.tables import FORMATS
from productapi.parameters import Query
from productapi.queries.ranges import Days, today
from productapi.queries.samples import KINDS
from productapi.queries.types import types_with_rows
from productapi.transfers import long_transfer
from pulshealth.console.access import of_person, of_viewed_person, person_page
from pulshealth.console.health.spreadsheets import Spreadsheet

DATASETS = {
    "blood_pressure": "Blood pressure",
    "medications": "Medication doses",
    "workouts": "Workouts",
    "sleep": "Sleep",
    "activity": "Activity rings",
    "state_of_mind": "State of mind",
    "daily_metrics": "Daily values",
    "samples": "Every sample",
}
# The dataset that a type fills, beside its daily values and samples.
_DATASET_OF = {
    catalog.SYSTOLIC: "blood_pressure",
    catalog.DIASTOLIC: "blood_pressure",
    catalog.DOSES: "medications",
    catalog.WORKOUT: "workouts",
    catalog.SLEEP: "sleep",
    catalog.RINGS: "activity",
    catalog.MOODS: "state_of_mind",
}
_FORMATS = {
    "spreadsheet": "Spreadsheet: local times, your units",
    "csv": "CSV for programs, as the API gives it",
    "jsonl": "JSON lines, as the API gives them",
}


class DateInput(UnfoldAdminTextInputWidget):
    input_type = "date"


class DownloadForm(forms.Form):
    # A dataset, a colon, and for daily values and samples a type.
    what = forms.ChoiceField(
        widget=UnfoldAdminSelectWidget,
        error_messages={
            "invalid_choice": "Choose the type from this list, which has all that there is data for."
        },
    )
    since = forms.DateField(label="From", widget=DateInput)
    until = forms.DateField(label="To", widget=DateInput)
    format = forms.ChoiceField(choices=list(_FORMATS.items()), widget=UnfoldAdminSelectWidget)

    def __init__(self, request: HttpRequest, person: Person, types: list[SampleType]) -> None:
        days = [today(person), *(local_date(edge, person.zone) for one in types for edge in one.span or ())]
        data = request.GET.copy()
        if dataset := data.get("dataset"):
            data["what"] = (
                f"{dataset}:{data.get('type', '') if dataset in ('daily_metrics', 'samples') else ''}"
            )
        super().__init__(
            data or None, initial={"since": min(days).isoformat(), "until": max(days).isoformat()}
        )
        self.fields["what"].choices = _choices(sorted(types, key=str))  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        values["dataset"], _, values["type"] = values.get("what", "").partition(":")
        if "since" in values and "until" in values and values["until"] < values["since"]:
            self.add_error("until", "This is before the first day.")
        return values


def _choices(types: list[SampleType]) -> list[tuple[str, list[tuple[str, str]]]]:
    """The datasets to offer: only those in which this person has data."""
    filled = {_DATASET_OF.get(one.identifier) for one in types if one.shown_rows}
    daily = [(one.identifier, str(one)) for one in types if one.kind == "quantity" and one.daily]
    every = [(one.identifier, str(one)) for one in types if one.kind in KINDS and one.shown_rows]
    groups = {
        "Tables": [(f"{name}:", title) for name, title in DATASETS.items() if name in filled],
        "Daily values": [
            (f"daily_metrics:{one}", f"{name}, by day")
            for one, name in (daily and [("", "All types"), *daily])
        ],
        "Every sample": [(f"samples:{one}", f"{name}, every sample") for one, name in every],
    }
    return [(name, choices) for name, choices in groups.items() if choices]


@long_transfer
@of_viewed_person
def table(request: HttpRequest, person: Person) -> HttpResponseBase:
    """Download a dataset. Unlike the API, the console allows a range of any length."""
    types = types_with_rows(person)
    form = DownloadForm(request, person, types)
    if form.is_valid():
        try:
            return _download(person, form.cleaned_data, types)
        except Refusal as refusal:
            form.add_error(None, f"{refusal.message.capitalize()}.")
    return person_page(request, person, "downloads", form=form, has_data=bool(types))


def _download(person: Person, values: dict[str, Any], types: list[SampleType]) -> HttpResponseBase:
    days = Days(values["since"], values["until"])
    names = [values["type"]] if values["type"] else sorted(one.identifier for one in types)
    if values["format"] in FORMATS:
        start, end = days.span(person.zone)
        return dataset_download(
            Query(person, values | {"start": start // 1000, "end": end // 1000, "types": names})
        )
    chunks = Spreadsheet(person, days, names).chunks(values["dataset"])
    if chunks is None:
        raise Refusal(404, "there is no such data on those days")
    subject = catalog.display_name(values["type"]) if values["type"] else DATASETS[values["dataset"]]
    by_day = " by day" if values["type"] and values["dataset"] == "daily_metrics" else ""
    name = _file_name(person, f"{subject[:60]}{by_day} {days.first} to {days.last}")
    return download(chunks, FORMATS["csv"][1], f"{name}.csv")


@long_transfer
@of_person
def everything(request: HttpRequest, person: Person) -> HttpResponseBase:
    try:
        name = _file_name(person, str(today(person)))
        return download(takeout(person), "application/zip", f"puls-takeout-{name}.zip")
    except Refusal as refusal:
        messages.error(request, f"{refusal.message}.")
        return redirect("admin:download", person.pk)


def _file_name(person: Person, subject: str) -> str:
    return slugify(f"{str(person)[:40]} {subject}", allow_unicode=True)
