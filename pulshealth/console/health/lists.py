"""Tables of a person's entries, each in the words that suit its kind."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

from django.urls import reverse
from msgspec.json import decode

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import local_date
from ingest.models import Ecg, Kind, Sample, SampleType, StateOfMind
from ingest.verdicts import Verdict
from productapi.queries import (
    details,
    events,
    journal,
    medicines,
    pressure,
    samples,
    sessions,
    targets,
)
from productapi.queries.ranges import Page, Span
from productapi.text import events as event_words
from pulshealth import wording
from pulshealth.console.charts import headlines
from pulshealth.console.tables import Row, Table


@dataclass
class Lists:
    person: Person
    span: Span
    page: Page
    # How to write an entry's time. See `accounts.preferences.pattern`.
    time_format: str = "D {date}, {time}"

    def of_type(self, sample_type: SampleType) -> Table:
        by_kind: dict[str, Callable[[], Table]] = {
            "workout": self.workouts,
            "ecg": self.ecgs,
            "stateOfMind": self.moods,
            "medicationDose": self.doses,
        }
        if headlines.chart_kind(sample_type) == "pressure":
            return self.pressures()
        if sample_type.kind in by_kind:
            return by_kind[sample_type.kind]()
        return self.samples(sample_type)

    def samples(self, sample_type: SampleType) -> Table:
        target = targets.of(self.person)[sample_type.identifier]
        rows = []
        for sample in samples.newest_first(sample_type.pk, self.span).prefetch_related(
            "source", "metadata_keys"
        )[self.page.slice]:
            seconds, side = (sample.end_us - sample.start_us) / 1e6, side_of(sample, target)
            seconds = 0 if sample.verdict == Verdict.SINGLE else seconds
            value = wording.flagged(value_text(sample_type, sample), side)
            rows.append(
                self._row(
                    sample.start_us, value, wording.length(seconds), str(sample.source), marked=bool(side)
                )
            )
        return Table(["When", "Value", "Length", "Source"], rows).without_empty_columns()

    def pressures(self) -> Table:
        ranges = targets.of(self.person)
        found = islice(pressure.newest_first(self.person, self.span), self.page.offset, self.page.slice.stop)
        rows = [(reading, wording.pressure_flag(reading, ranges)) for reading in found]
        return Table(
            ["When", "Blood pressure", "Source"],
            [
                self._row(
                    one.time * 1000,
                    f"{pressure_text(one)} {flag}".strip(),
                    (one.source or "Unnamed source")[:100],
                    marked=bool(flag),
                )
                for one, flag in rows
            ],
        )

    def workouts(self) -> Table:
        def row(workout: sessions.Session) -> Row:
            cells = [
                wording.phrase(workout.activity_type),
                self._time(workout.start_us),
                units.clock(workout.duration_s),
                wording.distance_scale(workout.activity_type).text(workout.distance_m),
                display.scale(catalog.ACTIVE_ENERGY).text(workout.energy_kcal),
            ]
            return Row(reverse("admin:workout", args=[workout.id]), cells)

        found = sessions.within(self.person, self.span)[::-1][self.page.slice]
        return Table(["Workout", "When", "Duration", "Distance", "Energy"], list(map(row, found)))

    def ecgs(self) -> Table:
        rows = [
            Row(
                reverse("admin:ecg", args=[ecg.pk]),
                [
                    self._time(ecg.start_us),
                    event_words.verdict(ecg.classification),
                    units.BPM.text(ecg.average_heart_rate),
                    wording.symptoms(ecg.symptoms_status),
                ],
                ecg.classification == "atrialFibrillation",
            )
            for ecg in details.newest_first(Ecg, self.person, self.span).defer("voltages_uv")[self.page.slice]
        ]
        return Table(["When", "Result", "Heart rate", "Symptoms"], rows)

    def doses(self) -> Table:
        found = journal.doses(self.person, self.span, self.page)
        given = medicines.names(self.person)
        rows = [
            self._row(
                dose.start * 1000,
                given.get(
                    medicines.key_of(dose.medication_id, dose.medication),
                    dose.medication or "Unnamed medication",
                )[:100],
                wording.phrase(dose.status),
                display.scale("", dose.dose_unit).text(dose.dose_quantity),
                marked=dose.status == "skipped",
            )
            for dose in found
        ]
        return Table(["When", "Medication", "Status", "Amount"], rows)

    def moods(self) -> Table:
        rows = [
            self._row(
                mood.start_us,
                wording.feeling(mood.valence_classification, mood.valence),
                _phrases(decode(mood.labels)),
                _phrases(decode(mood.associations)),
            )
            for mood in details.newest_first(StateOfMind, self.person, self.span)[self.page.slice]
        ]
        return Table(["When", "Feeling", "Described as", "About"], rows)

    def events(self) -> Table:
        found = events.between(self.person, self.span)
        rows = []
        for event in found[::-1][self.page.slice]:
            name = event_words.of(event) + (f", {event.times} times" if event.times > 1 else "")
            row = self._row(
                event.start_us, name, (event.source or "Unnamed source")[:100], until=event.until_us
            )
            is_ecg = event.type == catalog.ECG
            rows.append(row._replace(link=reverse("admin:ecg", args=[event.sample_id])) if is_ecg else row)
        return Table(["When", "Event", "Source"], rows)

    def _time(self, instant: int, until: int = 0) -> str:
        return display.period(instant, until, self.person.zone, self.time_format)

    def _row(self, instant: int, *cells: str, marked: bool = False, until: int = 0) -> Row:
        day = reverse("admin:day", args=[self.person.pk, local_date(instant, self.person.zone)])
        return Row(day, [self._time(instant, until), *cells], marked)


def value_text(sample_type: SampleType, sample: Sample) -> str:
    if sample.kind == Kind.QUANTITY:
        scale = display.scale(sample_type.identifier, sample_type.unit)
        text, (low, high) = scale.text(sample.value), sample.extremes
        if sample.is_bucket:
            text += " in all" if sample_type.daily == "sum" else " on average"
        return text if low == high else f"{text}, from {scale.text(low)} to {scale.text(high)}"
    if sample.value is None:
        return "Recorded"
    label = catalog.labels(sample_type.identifier).get(int(sample.value))
    return wording.category(sample_type.identifier, label) if label else _own_word(sample)


def _own_word(sample: Sample) -> str:
    """Another app's word for a value that has no label."""
    return str(sample.metadata.get("Value") or f"Value {sample.value:.0f}")[:100]


def side_of(sample: Sample, target: targets.Target) -> str:
    return next(filter(None, map(target.side, sample.extremes)), "")


def pressure_text(reading: pressure.BloodPressure) -> str:
    return f"{units.pair(reading.systolic, reading.diastolic)} mmHg{' on average' if reading.bucket else ''}"


def _phrases(names: Iterable[str]) -> str:
    return ", ".join(map(wording.phrase, names))[:200] or "–"
