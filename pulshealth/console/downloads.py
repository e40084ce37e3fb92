"""A person's data as files."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.models import Person
from accounts.refusals import Refusal
from ingest.instants import local_date
from ingest.models import SampleType
from ingest.takeout.archive import takeout
from productapi.downloads import dataset_download, download
from productapi.parameters import Query
from productapi.queries.ranges import Days
from productapi.queries.samples import KINDS
from productapi.transfers import long_transfer
from pulshealth.console.people import of_person, person_page, types_with_data
from pulshealth.console.periods import today

DATASETS = {
    "daily_metrics": "Daily values",
    "samples": "Every sample of one type",
    "workouts": "Workouts",
    "sleep": "Sleep",
    "activity": "Activity rings",
    "state_of_mind": "State of mind",
}


class DateInput(UnfoldAdminTextInputWidget):
    input_type = "date"


class DownloadForm(forms.Form):
    dataset = forms.ChoiceField(label="What", choices=list(DATASETS.items()), widget=UnfoldAdminSelectWidget)
    type = forms.ChoiceField(
        required=False, help_text="For daily values and samples.", widget=UnfoldAdminSelectWidget
    )
    since = forms.DateField(label="From", widget=DateInput)
    until = forms.DateField(label="To", widget=DateInput)
    format = forms.ChoiceField(
        choices=[("csv", "CSV, for a spreadsheet"), ("jsonl", "JSON lines")], widget=UnfoldAdminSelectWidget
    )

    def __init__(self, request: HttpRequest, person: Person, types: list[SampleType]) -> None:
        edges = [local_date(edge, person.zone) for sample_type in types for edge in sample_type.span or ()]
        days = [today(person), *edges]
        super().__init__(
            request.GET or None, initial={"since": min(days).isoformat(), "until": max(days).isoformat()}
        )
        choices = [
            (sample_type.identifier, str(sample_type))
            for sample_type in sorted(types, key=str)
            if sample_type.kind in KINDS
        ]
        self.fields["type"].choices = [("", "All"), *choices]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.get("dataset") == "samples" and values.get("type") == "":
            self.add_error("type", "Choose the type whose samples you want.")
        if "since" in values and "until" in values and values["until"] < values["since"]:
            self.add_error("until", "This is before the first day.")
        return values


@long_transfer
@of_person
def table(request: HttpRequest, person: Person) -> HttpResponseBase:
    """Download a dataset. Unlike the API, the console allows a range of any length."""
    types = types_with_data(person)
    form = DownloadForm(request, person, types)
    if form.is_valid():
        values = form.cleaned_data
        start, end = Days(values["since"], values["until"]).span(person.zone)
        names = (
            [values["type"]] if values["type"] else sorted(sample_type.identifier for sample_type in types)
        )
        try:
            return dataset_download(
                Query(person, values | {"start": start // 1000, "end": end // 1000, "types": names})
            )
        except Refusal as refusal:
            form.add_error(None, refusal.message.capitalize() if types else "There is no data yet.")
    return person_page(request, person, "downloads", form=form)


@long_transfer
@of_person
def everything(request: HttpRequest, person: Person) -> HttpResponseBase:
    try:
        return download(takeout(person), "application/zip", f"puls-takeout-{today(person)}.zip")
    except Refusal as refusal:
        messages.error(request, f"{refusal.message}.")
        return redirect("admin:download", person.pk)
