"""Which days, which language and which sections a report has."""

from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy, pgettext

from accounts import preferences
from accounts.access import Access, may
from accounts.models import Person, Pin
from ingest import catalog, display
from ingest.models import SampleType
from ingest.spelling import plain_letters
from productapi import findings
from productapi.formats.fhir import MAX_DAYS
from productapi.queries import cycles, events, pressure, profiles, records, types
from productapi.queries.ranges import Days, today
from pulshealth.console.charts.periods import drawable

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

DEFAULT_DAYS = 30
ADULT_AGE = 18
# What the counter counts up to. Longer questions are printed too.
QUESTIONS_ROOM = 1_500
RECORDS, NOTES = "records", "notes"
_PRIVATE = {RECORDS: gettext_lazy("Labs, conditions and allergies"), NOTES: gettext_lazy("Notes")}


class Section(NamedTuple):
    title: "StrOrPromise"
    identifiers: tuple[str, ...] = ()


# Any other type is a section of its own, named by its identifier.
GROUPS = {
    "blood_pressure": Section(gettext_lazy("Blood pressure"), pressure.HALVES),
    "glucose": Section(gettext_lazy("Glucose"), (catalog.GLUCOSE,)),
    "weight": Section(gettext_lazy("Weight"), (catalog.WEIGHT,)),
    "heart": Section(
        gettext_lazy("Heart rate and oxygen"),
        (catalog.RESTING_HEART_RATE, catalog.HEART_RATE, catalog.OXYGEN),
    ),
    "sleep": Section(gettext_lazy("Sleep"), (catalog.SLEEP,)),
    "activity": Section(gettext_lazy("Steps and exercise"), (catalog.STEPS, catalog.EXERCISE)),
    "doses": Section(gettext_lazy("Medicines"), (catalog.DOSES,)),
    "events": Section(gettext_lazy("Falls and heart notices"), events.TYPES),
    "ecgs": Section(gettext_lazy("ECGs"), (catalog.ECG,)),
}
_GROUP_OF = {identifier: name for name, group in GROUPS.items() for identifier in group.identifiers}


def section_of(identifier: str) -> str:
    if catalog.entry_of(identifier).group == "symptoms":
        return "symptoms"
    if identifier in cycles.TYPES:
        return catalog.FLOW
    return _GROUP_OF.get(identifier, identifier)


def section_of_finding(finding: findings.Finding) -> str:
    """Returns "" for a finding that is in every report, such as a lack of new data."""
    if finding.identifiers:
        return section_of(finding.identifiers[0])
    return {"labs": RECORDS, "notes": NOTES}.get(finding.topic, "")


class ReportForm(forms.Form):
    # Its dates are added below, since `from` cannot be the name of an attribute.
    questions = forms.CharField(required=False, widget=forms.Textarea({"rows": 4, "cols": None}))
    language = forms.ChoiceField(
        label=gettext_lazy("Language of the report"), choices=lambda: settings.LANGUAGES
    )

    def __init__(self, request: HttpRequest, person: Person) -> None:
        data = (request.POST or request.GET).copy()
        defaults = {"from": today(person) - timedelta(DEFAULT_DAYS - 1), "to": today(person)}
        for name, day in defaults.items():
            data[name] = data.get(name) or str(day)
        data["language"] = data.get("language") or preferences.current().language
        # Django refuses this character, and no question may cost the whole report.
        data["questions"] = data.get("questions", "").replace("\0", "")
        super().__init__(data)
        for name, label in (("from", pgettext("date", "From")), ("to", pgettext("date", "To"))):
            self.fields[name] = forms.DateField(
                label=label, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"})
            )

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("from"), self.cleaned_data.get("to")
        if first and last:
            if last < first:
                self.add_error("to", gettext("This is before the first day."))
            elif (last - first).days >= MAX_DAYS:
                self.add_error("to", gettext("A report covers ten years at most."))
        return self.cleaned_data

    @property
    def days(self) -> Days:
        return Days(drawable(self.cleaned_data["from"]), drawable(self.cleaned_data["to"]))


class Choice:
    """The sections that there are for these days, and those of them that are included."""

    def __init__(self, request: HttpRequest, person: Person, days: Days) -> None:
        self.person, self.days = person, days
        own = types.types_with_rows(person)
        self.sees_records = may(request.user, Access.RECORDS, person)
        all_findings = findings.of(person, days, self.sees_records)
        with_findings = {identifier for finding in all_findings for identifier in finding.identifiers}
        with_data = types.with_rows_in(person, own, days)
        # These matter even if the days have none: a late period, or a child who was measured last spring.
        undated = {catalog.DOSES, *cycles.TYPES}
        is_child = _is_child(person, days)
        if is_child:
            undated.add(catalog.HEIGHT)
        present = [
            one
            for one in own
            if one in with_data or one.identifier in with_findings or one.identifier in undated
        ]
        self._present, self._private = present, []
        if self.sees_records:
            has = {RECORDS: records.has_any(person), NOTES: records.note_rows(person, days).exists()}
            self._private = [name for name in _PRIVATE if has[name]]
        pinned = set(
            Pin.objects.filter(login=request.user.pk, person=person).values_list("type_id", flat=True)
        )
        usual = {*GROUPS, *_PRIVATE, "symptoms"} | {
            section_of(one.identifier)
            for one in present
            if one.pk in pinned or one.identifier in with_findings or _is_vital(one)
        }
        if is_child:
            usual.add(catalog.HEIGHT)
        data = request.POST or request.GET
        # A section that the form did not offer, as it had other dates, is included if it usually is.
        offered = data.getlist("offered") or (self.titles if "sections" in data or "chosen" in data else ())
        self.sections = {
            name for name in self.titles if name in (data.getlist("sections") if name in offered else usual)
        }
        self.types = {one.identifier: one for one in present if section_of(one.identifier) in self.sections}
        self.findings = []
        for finding in all_findings:
            section = section_of_finding(finding)
            if not section or section in self.sections:
                self.findings.append(finding)

    def includes(self, identifier: str) -> bool:
        return section_of(identifier) in self.sections

    @cached_property
    def pressures(self) -> list[pressure.BloodPressure]:
        """Several parts of the report need them."""
        return pressure.readings(self.person, self.days.span(self.person.zone))

    @property
    def titles(self) -> dict[str, str]:
        """By section. They are made anew each time, since the form and the sheet may differ in language."""
        return _titles(self._present) | {name: str(_PRIVATE[name]) for name in self._private}

    @property
    def left_out(self) -> list[str]:
        return [title for name, title in self.titles.items() if name not in self.sections]


def _titles(present: list[SampleType]) -> dict[str, str]:
    names = {}
    for sample_type in sorted(present, key=lambda one: plain_letters(display.type_name(one.identifier))):
        names[section_of(sample_type.identifier)] = display.type_name(sample_type.identifier)[:100]
    groups = {name: str(group.title) for name, group in GROUPS.items()} | {"symptoms": gettext("Symptoms")}
    # Not one of GROUPS, because those are ticked from the start.
    groups[catalog.FLOW] = gettext("Periods and cycles")
    return {name: title for name, title in groups.items() if name in names} | {
        name: title for name, title in names.items() if name not in groups
    }


def _is_child(person: Person, days: Days) -> bool:
    born, first = profiles.birth_date(person), days.first
    return born is not None and (first.year - ADULT_AGE, first.month, first.day) < (
        born.year,
        born.month,
        born.day,
    )


def _is_vital(sample_type: SampleType) -> bool:
    entry = catalog.entry_of(sample_type.identifier)
    return entry.vital or entry.group in ("vitals", "respiratory")
