"""Which rows a list shows: the filters in its URL, checked against what the viewer may see."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from typing import Any

from django import forms
from django.http import HttpRequest

from accounts.access import allowed_people
from accounts.people import common_zone
from ingest.instants import AFTER_ALL, BEFORE_ALL, midnight
from ingest.models import SampleType, Source

MAX_CHOICES = 1000
_MODELS: dict[str, Any] = {"type": SampleType, "source": Source}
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
        self.people = {person.pk: person for person in allowed_people(request.user)}
        self._chosen = {name: self._find(name) for name in _MODELS}
        self._ids: dict[str, list[int]] = {}
        # A link that names only a type or source means its owner. The form says "Everyone" with `person=`.
        if "person" not in request.GET and (row := self._chosen["type"] or self._chosen["source"]):
            self.values["person"] = row.person_id
        chosen = self.values.get("person")
        self.person_ids = [pk for pk in self.people if chosen in (None, pk)]
        self.everyone = request.user.is_superuser and chosen is None

    @cached_property
    def zone(self) -> str:
        """The zone that the date filters are read in."""
        return common_zone(self.people[pk] for pk in self.person_ids)

    @property
    def dates(self) -> tuple[date, date]:
        return self.values.get("since") or date.min, self.values.get("until") or date.max

    @property
    def span(self) -> tuple[int, int]:
        since, until = self.dates
        start, end = midnight(since.toordinal(), self.zone), midnight(until.toordinal() + 1, self.zone)
        return max(start, BEFORE_ALL), min(end, AFTER_ALL)

    def choices(self, name: str) -> list[Choice]:
        """Each type or source once, however many people have it. The chosen one is always among them."""
        rows = list(_MODELS[name].objects.filter(person__in=self.person_ids)[:MAX_CHOICES])
        if chosen := self._chosen[name]:
            rows.append(chosen)
        distinct = {tuple(_identity(row).items()): row for row in rows}.values()
        found = [Choice(row.pk, str(row), str(self.people[row.person_id])) for row in distinct]
        return sorted(found, key=lambda choice: choice.label.lower())

    def ids(self, name: str) -> list[int]:
        """The chosen people's own rows for the chosen type or source. The URL may name someone else's."""
        if name not in self._ids:
            chosen, rows = self._chosen[name], _MODELS[name].objects.filter(person__in=self.person_ids)
            same = rows.filter(**_identity(chosen)) if chosen else rows.none()
            self._ids[name] = list(same.values_list("pk", flat=True))
        return self._ids[name]

    def absence(self, name: str) -> str:
        """Why the chosen type or source can match nothing, if that is so."""
        if self.values.get(name) is None or self.ids(name) or not self.person_ids:
            return ""
        if not (chosen := self._chosen[name]):
            return f"The {name} in this link does not exist. Choose another."
        person = self.people[self.person_ids[0]]
        return f"{person} has no {chosen}." if name == "type" else f"{person} has nothing from {chosen}."

    def _find(self, name: str) -> Any:
        if self.values.get(name) is None:
            return None
        return _MODELS[name].objects.filter(pk=self.values[name], person__in=list(self.people)).first()


def _identity(row: SampleType | Source) -> dict[str, str | None]:
    """What makes two rows the same type or source. Each person has their own row for it."""
    if isinstance(row, SampleType):
        return {"identifier": row.identifier}
    return {"name": row.name} if row.name else {"name": row.name, "bundle_id": row.bundle_id}
