"""A person's data as files."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.utils.text import slugify
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextInputWidget

from accounts.models import Person
from accounts.refusals import Refusal
from ingest import catalog, display
from ingest.instants import local_date
from ingest.models import SampleType
from ingest.spelling import plain_letters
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
    "blood_pressure": gettext_lazy("Blood pressure"),
    "medications": gettext_lazy("Medication doses"),
    "workouts": gettext_lazy("Workouts"),
    "sleep": gettext_lazy("Sleep"),
    "activity": gettext_lazy("Activity rings"),
    "state_of_mind": gettext_lazy("State of mind"),
    "daily_metrics": gettext_lazy("Daily values"),
    "samples": gettext_lazy("Every sample"),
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
    "spreadsheet": gettext_lazy("Spreadsheet: local times, your units"),
    "csv": gettext_lazy("CSV for programs, as the API gives it"),
    "jsonl": gettext_lazy("JSON lines, as the API gives them"),
}


class DateInput(UnfoldAdminTextInputWidget):
    input_type = "date"


class DownloadForm(forms.Form):
    # A dataset, a colon, and for daily values and samples a type.
    what = forms.ChoiceField(
        label=pgettext_lazy("download", "What"),
        widget=UnfoldAdminSelectWidget,
        error_messages={
            "invalid_choice": gettext_lazy(
                "Choose the type from this list, which has all that there is data for."
            )
        },
    )
    since = forms.DateField(label=pgettext_lazy("download", "From"), widget=DateInput)
    until = forms.DateField(label=pgettext_lazy("download", "To"), widget=DateInput)
    format = forms.ChoiceField(
        label=gettext_lazy("Format"), choices=list(_FORMATS.items()), widget=UnfoldAdminSelectWidget
    )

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
        self.fields["what"].choices = _choices(types)  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        values["dataset"], _, values["type"] = values.get("what", "").partition(":")
        if "since" in values and "until" in values and values["until"] < values["since"]:
            self.add_error("until", gettext("This is before the first day."))
        return values


def _choices(types: list[SampleType]) -> list[tuple[str, list[tuple[str, str]]]]:
    """The datasets to offer: only those in which this person has data."""
    filled = {_DATASET_OF.get(one.identifier) for one in types if one.shown_rows}
    tables = [(f"{name}:", str(title)) for name, title in DATASETS.items() if name in filled]
    daily, every = [], []
    for one in sorted(types, key=lambda one: plain_letters(display.type_name(one.identifier))):
        name = display.type_name(one.identifier)
        if one.kind == "quantity" and one.daily:
            daily.append((f"daily_metrics:{one.identifier}", _by_day(name)))
        if one.kind in KINDS and one.shown_rows:
            every.append((f"samples:{one.identifier}", gettext("%(type)s, every sample") % {"type": name}))
    if daily:
        daily.insert(0, ("daily_metrics:", gettext("All types, by day")))
    groups = {gettext("Tables"): tables, gettext("Daily values"): daily, gettext("Every sample"): every}
    return [(name, choices) for name, choices in groups.items() if choices]


def _by_day(type_name: str) -> str:
    return gettext("%(type)s, by day") % {"type": type_name}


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
            form.add_error(None, _reason(refusal))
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
    subject = str(DATASETS[values["dataset"]])
    if values["type"]:
        subject = display.type_name(values["type"])[:60]
        if values["dataset"] == "daily_metrics":
            subject = _by_day(subject)
    name = _file_name(person, f"{subject} {display.span(str(days.first), str(days.last))}")
    return download(chunks, FORMATS["csv"][1], f"{name}.csv")


@long_transfer
@of_person
def everything(request: HttpRequest, person: Person) -> HttpResponseBase:
    try:
        name = _file_name(person, str(today(person)))
        return download(takeout(person), "application/zip", f"puls-takeout-{name}.zip")
    except Refusal as refusal:
        messages.error(request, _reason(refusal))
        return redirect("admin:download", person.pk)


def _reason(refusal: Refusal) -> str:
    """A refusal's own message is for programs, and in English."""
    if refusal.status == 503:
        return gettext("Other downloads are in progress. Try again later.")
    return gettext("There is no such data on those days.")


def _file_name(person: Person, subject: str) -> str:
    return slugify(f"{str(person)[:40]} {subject}", allow_unicode=True)
