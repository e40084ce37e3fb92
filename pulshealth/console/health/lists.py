"""Tables of a person's entries, each in the words that suit its kind."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from django.urls import reverse
from django.utils.translation import gettext, ngettext, pgettext
from msgspec.json import decode

from accounts.models import Person
from ingest import catalog, display
from ingest.care.entries import key_of
from ingest.catalog import units
from ingest.instants import local_date
from ingest.models import Ecg, Kind, Sample, SampleType, Source, StateOfMind
from ingest.verdicts import Verdict
from productapi.findings import mark_of_pressure
from productapi.queries import (
    details,
    events,
    journal,
    medicines,
    monitor_limits,
    pressure,
    samples,
    sessions,
    targets,
    types,
)
from productapi.queries.ranges import Page, Span
from productapi.text import doses as dose_words
from productapi.text import events as event_words
from productapi.text import moods as mood_words
from productapi.text.monitor_limits import beyond
from pulshealth import wording
from pulshealth.console.charts import kinds
from pulshealth.console.health import marks
from pulshealth.console.tables import Row, Table


@dataclass
class Lists:
    person: Person
    span: Span
    page: Page
    # How to write an entry's time. See `accounts.preferences.pattern`.
    time_format: str = "{weekday} {date}, {time}"

    def of_type(self, sample_type: SampleType) -> Table:
        by_kind: dict[str, Callable[[], Table]] = {
            "workout": self.workouts,
            "ecg": self.ecgs,
            "stateOfMind": self.moods,
            "medicationDose": self.doses,
        }
        if kinds.chart_kind(sample_type) == "pressure":
            return self.pressures()
        if sample_type.kind in by_kind:
            return by_kind[sample_type.kind]()
        return self.samples(sample_type)

    def samples(self, sample_type: SampleType) -> Table:
        ranges = targets.of(self.person)
        newest_first = samples.newest_first(sample_type.pk, self.span)
        rows = []
        for sample in newest_first.prefetch_related("source", "metadata_keys")[self.page.slice]:
            seconds = 0.0
            if sample.verdict != Verdict.SINGLE:
                seconds = (sample.end_us - sample.start_us) / 1e6
            mark = marks.of_values(sample_type.identifier, sample.extremes, ranges)
            cells = [
                f"{value_text(sample_type, sample)} {mark}".strip(),
                wording.length(seconds),
                source_name(sample.source),
            ]
            rows.append(self._row(sample.start_us, *cells, marked=bool(mark), until=bucket_end(sample)))
        headings = [gettext("When"), gettext("Value"), pgettext("duration", "Length"), gettext("Source")]
        return Table(headings, rows).without_empty_columns()

    def pressures(self) -> Table:
        ranges = targets.of(self.person)
        newest_first = pressure.newest_first(self.person, self.span)
        readings = list(islice(newest_first, self.page.offset, self.page.slice.stop))
        buckets = self._pressure_buckets(readings)
        rows = []
        for reading in readings:
            mark = marks.text(mark_of_pressure(reading.systolic, reading.diastolic, ranges))
            until = buckets.get(reading.time, 0) if reading.bucket else 0
            cells = [
                f"{pressure_text(reading)} {mark}".strip(),
                (reading.source or gettext("Unnamed source"))[:100],
            ]
            rows.append(self._row(reading.time * 1000, *cells, marked=bool(mark), until=until))
        return Table([gettext("When"), gettext("Blood pressure"), gettext("Source")], rows)

    def _pressure_buckets(self, readings: list[pressure.BloodPressure]) -> dict[int, int]:
        """Returns the end of each bucket among the readings, by the reading's `time`."""
        times = [reading.time for reading in readings if reading.bucket]
        if not times:
            return {}
        span = Span(min(times) * 1000, (max(times) + 1) * 1000)
        ends = {}
        for half in types.stored(self.person, list(pressure.HALVES)):
            for sample in samples.newest_first(half.id, span):
                if sample.is_bucket:
                    ends[sample.start_us // 1000] = sample.end_us
        return ends

    def workouts(self) -> Table:
        def row(workout: sessions.Session) -> Row:
            cells = [
                display.sport(workout.activity_type),
                self._time(workout.start_us),
                units.clock(workout.duration_s),
                wording.distance_scale(workout.activity_type).text(workout.distance_m),
                display.scale(catalog.ACTIVE_ENERGY).text(workout.energy_kcal),
            ]
            return Row(reverse("admin:workout", args=[workout.id]), cells)

        found = sessions.within(self.person, self.span)[::-1][self.page.slice]
        return Table(
            [
                gettext("Workout"),
                gettext("When"),
                gettext("Duration"),
                gettext("Distance"),
                gettext("Energy"),
            ],
            list(map(row, found)),
        )

    def ecgs(self) -> Table:
        rows = [
            Row(
                reverse("admin:ecg", args=[ecg.pk]),
                [
                    self._time(ecg.start_us),
                    event_words.verdict(ecg.classification),
                    units.beats_a_minute().text(ecg.average_heart_rate),
                    wording.symptoms(ecg.symptoms_status),
                ],
                ecg.classification == "atrialFibrillation",
            )
            for ecg in details.newest_first(Ecg, self.person, self.span).defer("voltages_uv")[self.page.slice]
        ]
        return Table([gettext("When"), gettext("Result"), gettext("Heart rate"), gettext("Symptoms")], rows)

    def doses(self) -> Table:
        found = journal.doses(self.person, self.span, self.page)
        given = medicines.names(self.person)
        rows = [
            self._row(
                dose.start * 1000,
                given.get(
                    key_of(dose.medication_id, dose.medication),
                    dose.medication or gettext("Unnamed medication"),
                )[:100],
                dose_words.status(dose.status),
                _dose_amount(dose.dose_quantity, dose.dose_unit),
                marked=dose.status == "skipped",
            )
            for dose in found
        ]
        return Table([gettext("When"), gettext("Medication"), gettext("Status"), gettext("Amount")], rows)

    def moods(self) -> Table:
        rows = [
            self._row(
                mood.start_us,
                wording.feeling(mood.valence_classification, mood.valence),
                _mood_words(decode(mood.labels)),
                _mood_words(decode(mood.associations)),
            )
            for mood in details.newest_first(StateOfMind, self.person, self.span)[self.page.slice]
        ]
        return Table(
            [
                gettext("When"),
                gettext("Feeling"),
                gettext("Described as"),
                pgettext("a mood is about", "About"),
            ],
            rows,
        )

    def events(self) -> Table:
        found = events.between(self.person, self.span)
        rows = []
        for event in found[::-1][self.page.slice]:
            name = event_words.of(event)
            if event.times > 1:
                counted = ngettext("%(name)s, %(count)d time", "%(name)s, %(count)d times", event.times)
                name = counted % {"name": name, "count": event.times}
            row = self._row(
                event.start_us, name, (event.source or gettext("Unnamed source"))[:100], until=event.until_us
            )
            is_ecg = event.type == catalog.ECG
            rows.append(row._replace(link=reverse("admin:ecg", args=[event.sample_id])) if is_ecg else row)
        return Table([gettext("When"), gettext("Event"), gettext("Source")], rows)

    def _time(self, instant: int, until: int = 0) -> str:
        return display.period(instant, until, self.person.zone, self.time_format)

    def _row(self, instant: int, *cells: str, marked: bool = False, until: int = 0) -> Row:
        day = reverse("admin:day", args=[self.person.pk, local_date(instant, self.person.zone)])
        return Row(day, [self._time(instant, until), *cells], marked)


def source_name(source: Source) -> str:
    return (source.name or source.bundle_id or gettext("Unnamed source"))[:100]


def value_text(sample_type: SampleType, sample: Sample) -> str:
    if sample.kind == Kind.QUANTITY:
        scale = display.scale(sample_type.identifier, sample_type.unit)
        text = beyond(scale.text(sample.value), monitor_limits.mark_in(sample.metadata))
        low, high = sample.extremes
        if sample.is_bucket and sample_type.daily == "sum":
            text = gettext("%(value)s in all") % {"value": text}
        elif sample.is_bucket:
            text = gettext("%(value)s on average") % {"value": text}
        if low == high:
            return text
        values = {"value": text, "lowest": scale.text(low), "highest": scale.text(high)}
        return gettext("%(value)s, from %(lowest)s to %(highest)s") % values
    if sample.value is None:
        return gettext("Recorded")
    label = catalog.labels(sample_type.identifier).get(int(sample.value))
    return wording.category(sample_type.identifier, label) if label else _own_word(sample)


def _dose_amount(quantity: float | None, unit: str | None) -> str:
    """The phone counts tablets, puffs and drops without saying which."""
    scale = display.scale("", unit)
    if quantity is None or scale.unit:
        return scale.text(quantity)
    return gettext("%(number)s per dose") % {"number": scale.text(quantity)}


def _own_word(sample: Sample) -> str:
    """Another app's word for a value that has no label."""
    numbered = gettext("Value %(number).0f") % {"number": sample.value}
    return str(sample.metadata.get("Value") or numbered)[:100]


def bucket_end(sample: Sample) -> int:
    """Returns 0 for a sample that has a time of its own."""
    return sample.end_us if sample.is_bucket else 0


def pressure_text(reading: pressure.BloodPressure) -> str:
    text = f"{units.pair(reading.systolic, reading.diastolic)} mmHg"
    if reading.bucket:
        return gettext("%(value)s on average") % {"value": text}
    return text


def _mood_words(names: Iterable[str]) -> str:
    return ", ".join(map(mood_words.word, names))[:200] or "–"
