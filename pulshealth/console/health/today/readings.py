"""Today's forms for readings: which are offered, and saving one."""

from collections.abc import Hashable
from typing import Any, NamedTuple
from uuid import uuid4

from django import forms
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext

from accounts.admin.fields import NumberField
from accounts.admin.history import record
from accounts.models import Person
from accounts.people import adopt_zone
from ingest import catalog, display, numbers
from ingest.instants import MINUTE, from_datetime
from ingest.models import TypedSample
from ingest.spelling import plain_letters
from ingest.store.deliveries import store_by_hand
from productapi.queries import sent, types
from productapi.queries.pressure import HALVES
from pulshealth.console.health.reading_form import ReadingForm, english_name, value_text

USUAL = (catalog.SYSTOLIC, catalog.WEIGHT, catalog.TEMPERATURE, catalog.GLUCOSE, catalog.MOODS)
# How many other types that were typed before are offered without a search.
MOST_OTHERS = 4


class QuickForm(ReadingForm):
    """A reading that was taken just now. Blood pressure comes with its pulse."""

    def __init__(self, person: Person, identifier: str, data: Any = None) -> None:
        super().__init__(person, identifier, data)
        self.auto_id, self.label_suffix = f"{identifier}-%s", ""
        for name in ("time", "note", "shown"):
            del self.fields[name]
        if identifier == catalog.SYSTOLIC:
            self.identifiers["pulse"] = catalog.HEART_RATE
            self.fields["value"].label = gettext("Upper number")
            self.fields["diastolic"].label = gettext("Lower number")
            self.fields["pulse"] = NumberField(label=gettext("Pulse, if shown"), required=False)
        for name, field in self.fields.items():
            if name == "time_zone":
                field.widget = forms.HiddenInput({"data-guess-zone": ""})
                # A zone that the server does not know must not keep a reading from being saved.
                self.fields[name] = forms.CharField(required=False, widget=field.widget)
            elif isinstance(field, forms.ChoiceField):
                offered = [pair for pair in field.widget.choices if pair[0] != ""]
                field.widget = forms.RadioSelect(choices=offered)
            else:
                del field.widget.attrs["class"]
        self.fields["form_id"] = forms.UUIDField(widget=forms.HiddenInput, initial=uuid4())
        # Seconds since Save was first pressed, if the server could not be reached then.
        self.fields["waited"] = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=0)

    def _time(self) -> int:
        waited = min(self.cleaned_data["waited"] or 0, 7 * 24 * 3600)
        return from_datetime(timezone.now()) - waited * MINUTE // 60

    def _key(self, time: int, *values: float) -> Hashable:
        """Without the time, so that the same form is the same reading however much later it is sent again."""
        return (str(self.cleaned_data["form_id"]), *values)


class Offer(NamedTuple):
    identifier: str
    name: str
    form: QuickForm
    # The newest reading that was typed, in words.
    last: str
    is_open: bool


def offers(person: Person, names: dict[str, str], chosen: str, refused: QuickForm | None) -> list[Offer]:
    """Those that were typed before come first, then those that have data from elsewhere."""
    newest: dict[str, sent.HandReading] = {}
    for reading in sent.by_hand(person):
        identifier = next(iter(reading.samples))
        newest.setdefault(catalog.SYSTOLIC if identifier in HALVES else identifier, reading)
    with_data = {sample_type.identifier for sample_type in types.types_with_rows(person)}
    # A pulse is typed with the blood pressure.
    others = [identifier for identifier in newest if identifier not in (*USUAL, catalog.HEART_RATE)]
    listed = [*USUAL, *others[:MOST_OTHERS]]
    listed.sort(key=lambda identifier: (identifier not in newest, identifier not in with_data))
    if chosen not in listed:
        listed.insert(0, chosen)

    offered = []
    for identifier in listed:
        if identifier not in names:
            continue
        last = ""
        if identifier in newest:
            last = gettext("Last typed in: %(value)s, %(when)s") % {
                "value": value_text(newest[identifier]),
                "when": display.moment(newest[identifier].start_us, person.zone),
            }
        form = refused if refused and identifier == chosen else QuickForm(person, identifier)
        is_open = identifier in (chosen, catalog.SYSTOLIC)
        offered.append(Offer(identifier, _title(identifier, names), form, last, is_open))
    return offered


def search(names: dict[str, str], text: str) -> list[tuple[str, str]]:
    """The identifiers and names of the types whose name has every word of the text."""
    words = plain_letters(text).split()
    matches = []
    for identifier, name in names.items():
        title = _title(identifier, names)
        if words and all(word in plain_letters(f"{name} {title}") for word in words):
            matches.append((identifier, title))
    return matches


def save(request: HttpRequest, person: Person, form: QuickForm, identifier: str) -> str:
    """Store a valid form, unless it was stored before. Returns the sentence that says so."""
    adopt_zone(person, form.cleaned_data.get("time_zone"))
    samples = form.record()
    if not TypedSample.objects.filter(person=person, uuid=samples[0].uuid).exists():
        store_by_hand(person.pk, samples, login_id=request.user.pk)
        record(request, [person], f"Added a reading of {english_name(identifier)}.")
    if form.is_left_out:
        return gettext("Saved, but it does not count while “Added by hand” is left out.")
    if pulse := form.cleaned_data.get("pulse"):
        return gettext("Saved, with a pulse of %(pulse)s.") % {"pulse": numbers.written(pulse, "g")}
    return gettext("Saved.")


def _title(identifier: str, names: dict[str, str]) -> str:
    plain = {
        catalog.SYSTOLIC: gettext("Blood pressure"),
        catalog.WEIGHT: gettext("Weight"),
        catalog.TEMPERATURE: gettext("Temperature"),
        catalog.GLUCOSE: gettext("Glucose (blood sugar)"),
        catalog.MOODS: gettext("How you feel"),
        catalog.HEART_RATE: gettext("Pulse"),
    }
    return plain.get(identifier, names[identifier])
