"""Which days and which sections a report has."""

from datetime import timedelta
from typing import Any, NamedTuple

from django import forms
from django.http import HttpRequest

from accounts.access import Access, may
from accounts.models import Person, Pin
from ingest import catalog
from ingest.models import SampleType
from productapi.formats.fhir import MAX_DAYS
from productapi.queries import events, pressure, records, trends, types
from productapi.queries.ranges import Days, today
from pulshealth.console.charts.periods import drawable

DEFAULT_DAYS = 30
MAX_QUESTIONS = 600
RECORDS, NOTES = "records", "notes"
_PRIVATE = {RECORDS: "Labs, conditions and allergies", NOTES: "Notes"}


class Section(NamedTuple):
    title: str
    identifiers: tuple[str, ...] = ()


# Any other type is a section of its own, named by its identifier.
GROUPS = {
    "blood_pressure": Section("Blood pressure", pressure.HALVES),
    "glucose": Section("Glucose", (catalog.GLUCOSE,)),
    "weight": Section("Weight", (catalog.WEIGHT,)),
    "heart": Section(
        "Heart rate and oxygen", (catalog.RESTING_HEART_RATE, catalog.HEART_RATE, catalog.OXYGEN)
    ),
    "sleep": Section("Sleep", (catalog.SLEEP,)),
    "activity": Section("Steps and exercise", (catalog.STEPS, catalog.EXERCISE)),
    "doses": Section("Medicines", (catalog.DOSES,)),
    "events": Section("Falls and heart notices", events.TYPES),
    "ecgs": Section("ECGs", (catalog.ECG,)),
}
_GROUP_OF = {identifier: name for name, group in GROUPS.items() for identifier in group.identifiers}


def section_of(identifier: str) -> str:
    return (
        "symptoms"
        if catalog.entry_of(identifier).group == "symptoms"
        else _GROUP_OF.get(identifier, identifier)
    )


class ReportForm(forms.Form):
    # Its dates are added below, since `from` cannot be the name of an attribute.
    questions = forms.CharField(
        max_length=MAX_QUESTIONS, required=False, widget=forms.Textarea({"rows": 2, "cols": None})
    )

    def __init__(self, request: HttpRequest, person: Person) -> None:
        data = (request.POST or request.GET).copy()
        defaults = {"from": today(person) - timedelta(DEFAULT_DAYS - 1), "to": today(person)}
        for name, day in defaults.items():
            data[name] = data.get(name) or str(day)
        super().__init__(data)
        for name in defaults:
            self.fields[name] = forms.DateField(
                input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
            )

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        if first and last and not 0 <= (last - first).days < MAX_DAYS:
            problem = (
                "This is before the first day." if last < first else "A report covers ten years at most."
            )
            self.add_error("to", problem)
        return self.cleaned_data

    @property
    def days(self) -> Days:
        return Days(drawable(self.cleaned_data["from"]), drawable(self.cleaned_data["to"]))


class Choice:
    """The sections that there are for these days, and those of them that are included."""

    def __init__(self, request: HttpRequest, person: Person, days: Days) -> None:
        self.person, self.days = person, days
        own = types.types_with_rows(person)
        self.trends = trends.year(person, days.last).trends
        changed = {detailed.trend.identifier for detailed in self.trends}
        with_data = types.with_rows_in(person, own, days)
        present = [
            one
            for one in own
            if one in with_data or one.identifier in changed or one.identifier == catalog.DOSES
        ]
        self.titles = _titles(present)
        if may(request.user, Access.RECORDS, person):
            has = {RECORDS: records.has_any(person), NOTES: records.note_rows(person, days).exists()}
            self.titles |= {name: title for name, title in _PRIVATE.items() if has[name]}
        pinned = set(
            Pin.objects.filter(login=request.user.pk, person=person).values_list("type_id", flat=True)
        )
        usual = {*GROUPS, *_PRIVATE, "symptoms"} | {
            section_of(one.identifier)
            for one in present
            if one.pk in pinned or one.identifier in changed or _is_vital(one)
        }
        data = request.POST or request.GET
        # A section that the form did not offer, as it had other dates, is included if it usually is.
        offered = data.getlist("offered") or (self.titles if "sections" in data or "chosen" in data else ())
        self.sections = {
            name for name in self.titles if name in (data.getlist("sections") if name in offered else usual)
        }
        self.types = {one.identifier: one for one in present if section_of(one.identifier) in self.sections}

    def includes(self, identifier: str) -> bool:
        return section_of(identifier) in self.sections

    @property
    def left_out(self) -> list[str]:
        return [title for name, title in self.titles.items() if name not in self.sections]


def _titles(present: list[SampleType]) -> dict[str, str]:
    names = {
        section_of(one.identifier): str(one)[:100]
        for one in sorted(present, key=lambda one: str(one).lower())
    }
    groups = {name: group.title for name, group in GROUPS.items()} | {"symptoms": "Symptoms"}
    return {name: title for name, title in groups.items() if name in names} | {
        name: title for name, title in names.items() if name not in groups
    }


def _is_vital(sample_type: SampleType) -> bool:
    entry = catalog.entry_of(sample_type.identifier)
    return entry.vital or entry.group in ("vitals", "respiratory")
