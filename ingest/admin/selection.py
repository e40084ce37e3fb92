"""Which rows a list shows: the filters in its URL, checked against what the viewer may see."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest

from accounts.people import visible_to
from ingest.instants import AFTER_ALL, BEFORE_ALL, midnight
from ingest.models import SampleType, Source

MAX_CHOICES = 1000
_bigint = partial(forms.IntegerField, required=False, min_value=-(2**63), max_value=2**63 - 1)


class FilterForm(forms.Form):
    person = _bigint()
    type = _bigint()
    source = _bigint()
    since = forms.DateField(required=False, label="From")
    until = forms.DateField(required=False, label="To")
    q = forms.UUIDField(required=False, label="UUID")
    # The sort keys of the last row of the page before.
    key = _bigint()
    tie = _bigint()


@dataclass
class Choice:
    id: int
    label: str
    person: str


class Selection:
    def __init__(self, request: HttpRequest) -> None:
        self.form = FilterForm(request.GET)
        self.valid = self.form.is_valid()
        self.values: dict[str, Any] = self.form.cleaned_data
        self.people = {person.pk: person for person in visible_to(request.user)}
        chosen = self.values.get("person")
        self.person_ids = [pk for pk in self.people if chosen in (None, pk)]
        self.everyone = request.user.is_superuser and chosen is None

    @cached_property
    def zone(self) -> str:
        """The zone that the date filters are read in."""
        zones = {self.people[pk].zone for pk in self.person_ids}
        return zones.pop() if len(zones) == 1 else settings.TIME_ZONE

    @property
    def dates(self) -> tuple[date, date]:
        return self.values.get("since") or date.min, self.values.get("until") or date.max

    @property
    def span(self) -> tuple[int, int]:
        since, until = self.dates
        start, end = midnight(since.toordinal(), self.zone), midnight(until.toordinal() + 1, self.zone)
        return max(start, BEFORE_ALL), min(end, AFTER_ALL)

    def choices(self, name: str) -> list[Choice]:
        model: Any = {"type": SampleType, "source": Source}[name]
        rows = model.objects.filter(person__in=self.person_ids)
        found = [Choice(row.pk, str(row), str(self.people[row.person_id])) for row in rows[:MAX_CHOICES]]
        return sorted(found, key=lambda choice: (choice.person, choice.label.lower()))
