"""Things that happened and may matter: falls, the Watch's notices, ECGs and symptoms."""

from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from ingest.days import stored
from ingest.merge.buckets import finest_first
from ingest.models import SHOWN, Ecg, Sample, Source
from ingest.verdicts import Verdict
from productapi.queries import details, types
from productapi.queries.ranges import Span
from productapi.queries.samples import bucket_ends

# Falls and the Watch's notices.
TYPES = (
    catalog.FALLS,
    catalog.IRREGULAR_RHYTHM,
    catalog.HIGH_HEART_RATE,
    catalog.LOW_HEART_RATE,
    catalog.HYPERTENSION,
    catalog.SLEEP_APNEA,
    catalog.LOW_CARDIO_FITNESS,
    catalog.LOW_STEADINESS,
)


class Event(NamedTuple):
    start_us: int
    sample_id: int
    type: str
    source: str | None
    # One sample can record several falls.
    times: int = 1
    # An ECG's, as the protocol names it.
    classification: str | None = None
    # If only another app's bucket counts it, the end of that. Otherwise 0.
    until_us: int = 0


class Symptom(NamedTuple):
    start_us: int
    sample_id: int
    type: str
    label: str

    @property
    def severity(self) -> str:
        """Empty if only its presence was logged."""
        return "" if self.label in ("Unspecified", "Present") else self.label.lower()


def symptoms(person: Person, span: Span) -> list[Symptom]:
    """Those that were logged as present, oldest first."""
    wanted = [identifier for identifier, entry in catalog.entries().items() if entry.group == "symptoms"]
    names = {info.id: info.identifier for info in types.stored(person, wanted)}
    rows = Sample.objects.filter(SHOWN, type__in=names, start_us__gte=span.start, start_us__lt=span.end)
    return sorted(
        Symptom(start, pk, names[type_id], catalog.labels(names[type_id]).get(int(value or 0), "Unspecified"))
        for start, pk, type_id, value in rows.values_list("start_us", "pk", "type", "value")
        if value not in catalog.absent_values(names[type_id])
    )


def between(person: Person, span: Span) -> list[Event]:
    """Oldest first."""
    infos = types.stored(person, TYPES)
    names = {info.id: info.identifier for info in infos}
    samples = Sample.objects.filter(type__in=names, start_us__gte=span.start, start_us__lt=span.end)
    found, columns = [], ("start_us", "pk", "type", "source__name", "value")
    ends = {pk: end for info in infos for pk, end in bucket_ends(info, span).items()}
    for start, pk, type_id, source, value in samples.filter(SHOWN).values_list(*columns):
        times = round(1 if value is None or names[type_id] != catalog.FALLS else value)
        if times > 0:
            found.append(Event(start, pk, names[type_id], source, times, until_us=ends.get(pk, 0)))
    for info in infos:
        if info.identifier == catalog.FALLS and info.has_buckets:
            found += _further_falls(person, info, span, [one for one in found if one.type == catalog.FALLS])
    ecgs = details.newest_first(Ecg, person, span).values_list(
        "start_us", "pk", "sample__source__name", "classification"
    )
    found += [Event(start, pk, catalog.ECG, source, 1, result) for start, pk, source, result in ecgs]
    return sorted(found, key=lambda event: (event.start_us, event.sample_id))


def _further_falls(person: Person, info: types.TypeInfo, span: Span, listed: list[Event]) -> list[Event]:
    """A bucket may count more falls than are listed within its time."""
    covered = [row for row in stored.sent_around(info, *span, person.zone) if row.verdict == Verdict.COVERED]
    sources = dict(Source.objects.filter(pk__in={row.source_id for row in covered}).values_list("pk", "name"))
    found: list[Event] = []
    for row in sorted(covered, key=finest_first):
        if span.start <= row.start < span.end:
            known = listed if row.end <= span.end else between(person, Span(span.end, row.end)) + listed
            inside = (
                one
                for one in known + found
                if one.type == catalog.FALLS and row.start <= one.start_us < row.end
            )
            if (more := round(row.value or 0) - sum(one.times for one in inside)) > 0:
                found.append(
                    Event(row.start, row.id, catalog.FALLS, sources[row.source_id], more, until_us=row.end)
                )
    return found
