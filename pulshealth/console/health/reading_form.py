"""The form for a reading that is added by hand, in the login's units."""

from collections.abc import Hashable
from datetime import datetime
from math import inf
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext
from unfold.widgets import UnfoldAdminSelectWidget

from accounts.admin.fields import FIRST_YEAR, LARGEST, LAST_YEAR, LOOK, NumberField
from accounts.admin.people import zone_choices
from accounts.models import Person
from ingest import catalog, display, feeds
from ingest.batch import Record, SentSample, Skipped
from ingest.catalog import units
from ingest.instants import DAY, MINUTE, from_datetime, to_datetime
from ingest.models import Note
from ingest.senders.records import Records
from ingest.spelling import plain_letters
from productapi.queries import moods, samples, sent, types
from productapi.queries.pressure import HALVES
from productapi.queries.ranges import Span
from productapi.queries.sent import HandReading
from productapi.text import moods as mood_words
from productapi.text.reader import metric_english

# What is noted like a symptom, but is none.
DIARY = (catalog.FLOW, catalog.MOODS)
# A value is compared with this many readings before its time and after it, if they are within a year.
_NEIGHBOURS, _NEAR = 3, 365 * DAY


def choices(person: Person) -> dict[str, str]:
    """The names of what can be added, by identifier. Blood pressure goes by its first half."""
    named = {}
    for identifier, entry in catalog.entries().items():
        can_be_typed = entry.kind == "quantity" or entry.group == "symptoms" or identifier in DIARY
        if can_be_typed and types.may_see(person, identifier):
            named[identifier] = name_of(identifier)
    for sample_type in types.types_of(person):
        if sample_type.kind == "quantity":
            named[sample_type.identifier] = name_of(sample_type.identifier)
    del named[catalog.DIASTOLIC]
    named[catalog.SYSTOLIC] = name_of(catalog.SYSTOLIC)
    return dict(sorted(named.items(), key=lambda item: plain_letters(item[1])))


def name_of(identifier: str) -> str:
    if identifier in HALVES:
        return gettext("Blood Pressure")
    return display.type_name(identifier)


def english_name(identifier: str) -> str:
    """For the history, which is stored in English."""
    with metric_english():
        return name_of(identifier)


class _WallClock(forms.DateTimeField):
    """A time without a zone. Django's field would take it for the login's, not the person's."""

    def to_python(self, value: Any) -> datetime | None:
        try:
            found = datetime.fromisoformat(str(value)).replace(tzinfo=None) if value else None
        except ValueError:
            raise forms.ValidationError(gettext("Enter a date and a time.")) from None
        if found and not FIRST_YEAR <= found.year <= LAST_YEAR:
            raise forms.ValidationError(gettext("Check the year."))
        return found


class ReadingForm(forms.Form):
    def __init__(
        self, person: Person, identifier: str, data: Any, earlier: HandReading | None = None
    ) -> None:
        super().__init__(data)
        self.unit = next((info.unit for info in types.stored(person, [identifier])), None)
        self.person, self.earlier, self.scale = person, earlier, display.scale(identifier, self.unit)
        self.identifiers = dict(
            zip(("value", "diastolic"), HALVES if identifier in HALVES else [identifier], strict=False)
        )
        self.doubts: list[str] = []
        unit = f" ({self.scale.unit})" if self.scale.unit else ""
        names = [gettext("Value")]
        if identifier in HALVES:
            names = [gettext("Systolic, the upper number"), gettext("Diastolic, the lower number")]
        for name, label in zip(self.identifiers, names, strict=True):
            # A change of temperature may be negative, and so may a type that we do not know.
            is_signed = catalog.entry_of(identifier).unit in (None, "K")
            self.fields[name] = NumberField(label=label + unit, min_value=-LARGEST if is_signed else 0)
        if labels := catalog.labels(identifier):
            absent = catalog.absent_values(identifier)
            present = [
                (value, display.label(label)) for value, label in labels.items() if value not in absent
            ]
            self.fields["value"] = forms.TypedChoiceField(
                label=gettext("How it was"), choices=present, coerce=int, widget=UnfoldAdminSelectWidget
            )
        if identifier == catalog.MOODS:
            feelings = [("", ""), *enumerate(mood_words.feelings())]
            self.fields["value"] = forms.TypedChoiceField(
                label=gettext("How it felt"), choices=feelings, coerce=int, widget=UnfoldAdminSelectWidget
            )
        if self.scale.unit == "st":
            self.fields["value"].label = gettext("Stone")
            self.fields["pounds"] = NumberField(label=gettext("Pounds"), required=False)
        self.fields["time"] = _WallClock(
            label=gettext("When"),
            required=False,
            help_text=gettext("If empty, the present time is used."),
            widget=forms.TextInput(LOOK | {"type": "datetime-local"}),
        )
        if person.time_zone or settings.PULS_TIME_ZONE:
            self.fields["time"].label = gettext("When, in %(zone)s") % {"zone": person.zone}
        else:
            menu = UnfoldAdminSelectWidget({"data-guess-zone": ""})
            self.fields["time_zone"] = forms.ChoiceField(
                label=gettext("Time zone"), choices=zone_choices, required=False, widget=menu
            )
        if not earlier:
            self.fields["note"] = forms.CharField(
                label=gettext("A note for that day"),
                required=False,
                max_length=Note.MAX_LENGTH,
                widget=forms.TextInput(LOOK),
            )
        # When the form was shown, which stands for "now", so that sending it twice adds one reading.
        self.fields["shown"] = forms.IntegerField(widget=forms.HiddenInput, required=False)
        self.initial["shown"] = from_datetime(timezone.now())
        if earlier:
            self._fill_in(earlier)

    @property
    def is_left_out(self) -> bool:
        """Whether the person's choice of sources keeps a typed reading from counting."""
        return feeds.BY_HAND.label in self.person.sources_left_out

    def needs_confirming(self) -> bool:
        """Whether the reading is implausible, and this form is not the one that warned of it."""
        for identifier, value in self._values().items():
            entry = catalog.entry_of(identifier)
            low, high = entry.plausible or (-inf, 1 if entry.unit == "%" else inf)
            shown = {"value": self._scale_of(identifier).text(value)}
            if value < low:
                self.doubts.append(gettext("%(value)s is unusually low.") % shown)
            elif value > high:
                self.doubts.append(gettext("%(value)s is unusually high.") % shown)
            elif doubt := self._far_from_neighbours(identifier, value):
                self.doubts.append(doubt)
        if self.cleaned_data.get("diastolic", -inf) >= self.cleaned_data["value"]:
            self.doubts.append(gettext("The lower number is not below the upper one."))
        if self._time() > from_datetime(timezone.now()) + 10 * MINUTE:
            self.doubts.append(gettext("That time is in the future."))
        return bool(self.doubts) and self.data.get("warned_of") != " ".join(self.doubts)

    def record(self) -> Record:
        records, time, values = (
            Records(feeds.BY_HAND, self.person.zone, Skipped()),
            self._time(),
            self._values(),
        )
        if catalog.MOODS in values:
            return [self._mood(records, time)]
        return [
            records.sample(
                identifier,
                (time, time),
                value,
                self._key(time, *values.values()),
                unit=self.unit,
                metadata={"HKWasUserEntered": True},
            )
            for identifier, value in values.items()
        ]

    def _far_from_neighbours(self, identifier: str, value: float) -> str:
        """Returns a warning if the value is unlike all of the person's readings around its time."""
        largest_change = catalog.entry_of(identifier).plausible_change
        if not largest_change:
            return ""
        neighbours = self._neighbours(identifier)
        # One that is alike is enough, since the nearest may be of somebody else on the same scale.
        if not neighbours or any(abs(value - other) <= largest_change for _, other in neighbours):
            return ""
        start_us, other = neighbours[0]
        scale = self._scale_of(identifier)
        return gettext("%(value)s is far from the reading of %(date)s, which was %(other)s.") % {
            "value": scale.text(value),
            "date": display.moment(start_us, self.person.zone, "{date}"),
            "other": scale.text(other),
        }

    def _neighbours(self, identifier: str) -> list[tuple[int, Any]]:
        """The start and value of the other readings around this one's time, nearest first."""
        time = self._time()
        corrected = [sample.pk for sample in self.earlier.samples.values()] if self.earlier else []
        sides = {"-start_us": Span(time - _NEAR, time), "start_us": Span(time, time + _NEAR)}
        neighbours: list[tuple[int, Any]] = []
        for info in types.stored(self.person, [identifier]):
            for order, span in sides.items():
                readings = samples.readings(info.id, span).exclude(pk__in=corrected).order_by(order)
                neighbours += readings.values_list("start_us", "value")[:_NEIGHBOURS]
        return sorted(neighbours, key=lambda neighbour: abs(neighbour[0] - time))

    def _key(self, time: int, *values: float) -> Hashable:
        """What makes two sendings of a form the same reading."""
        return (time, *values)

    def _scale_of(self, identifier: str) -> units.Scale:
        return display.scale(identifier, self.unit)

    def _mood(self, records: Records, time: int) -> SentSample:
        band = self.cleaned_data["value"]
        detail = {
            "kind": "dailyMood",
            # The seven bands, spread evenly from -1 to 1.
            "valence": round(band / 3 - 1, 2),
            "valence_classification": moods.BANDS[band],
            "labels": "[]",
            "associations": "[]",
        }
        metadata = {"HKWasUserEntered": True}
        return records.sample(
            catalog.MOODS, (time, time), None, self._key(time, band), metadata=metadata, detail=detail
        )

    def _fill_in(self, earlier: HandReading) -> None:
        self.initial["time"] = f"{to_datetime(earlier.start_us, self.person.zone):%Y-%m-%dT%H:%M}"
        for name, identifier in self.identifiers.items():
            if sample := earlier.samples.get(identifier):
                number = float(f"{self.scale.shown(sample.value or 0):.6g}")
                # A menu of labels has whole numbers as its keys.
                self.initial[name] = int(number) if catalog.labels(identifier) else number
        if mood := earlier.samples.get(catalog.MOODS):
            self.initial["value"] = moods.band_of(sent.valence_of(mood))
        if "pounds" in self.fields:
            stone, pounds = divmod(round(self.initial["value"] * 14, 2), 14)
            self.initial.update(value=stone, pounds=round(pounds, 2))

    def _values(self) -> dict[str, float]:
        """The typed values in canonical units, by type identifier."""
        pounds = self.cleaned_data.get("pounds") or 0
        values = {}
        for name, identifier in self.identifiers.items():
            if (typed := self.cleaned_data[name]) is not None:
                values[identifier] = float(f"{self._scale_of(identifier).stored(typed + pounds / 14):.12g}")
        return values

    def _time(self) -> int:
        if self.earlier and self.data.get("time") == self.initial["time"]:
            return self.earlier.start_us
        if typed := self.cleaned_data["time"]:
            return from_datetime(
                typed.replace(tzinfo=ZoneInfo(self.cleaned_data.get("time_zone") or self.person.zone))
            )
        now, shown = from_datetime(timezone.now()), self.cleaned_data["shown"] or 0
        return shown if 0 <= now - shown < 5 * MINUTE else now


def value_text(reading: HandReading) -> str:
    values = {identifier: sample.value for identifier, sample in reading.samples.items()}
    identifier = next(iter(values))
    if identifier in HALVES:
        return f"{units.pair(*map(values.get, HALVES))} mmHg"
    if identifier == catalog.MOODS:
        return mood_words.feeling(sent.valence_of(reading.samples[identifier]))
    if labels := catalog.labels(identifier):
        label = labels.get(int(values[identifier] or 0))
        return display.label(label) if label else gettext("Recorded")
    return display.scale(identifier, reading.samples[identifier].type.unit).text(values[identifier])
