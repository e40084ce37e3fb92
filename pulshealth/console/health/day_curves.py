"""A day's curves of vitals, with its doses, symptoms and notes marked on them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from typing import Any

from django.utils.text import Truncator
from django.utils.translation import gettext

from accounts.models import Person
from ingest import catalog, display
from ingest.instants import DAY, MINUTE
from ingest.models import SampleType
from productapi.queries import medicines, monitor_limits, pressure, records, samples, targets, types
from productapi.queries.ranges import Days, Span
from productapi.text.doses import medicine_name
from pulshealth.console.charts import by_type, series, timelines
from pulshealth.console.health import alphabet
from pulshealth.console.health import medicines as medicine_page
from pulshealth.console.health.lists import bucket_end

# These have a curve even for one reading.
ALWAYS = (catalog.HEART_RATE, catalog.GLUCOSE)
# So few readings were taken one by one, and are joined however many hours lie between them.
FEW_READINGS = 24
MAX_MARKERS = 30
_VITAL_GROUPS = ("vitals", "respiratory")


def curves(person: Person, own: dict[str, SampleType], days: Days, with_notes: bool) -> list[by_type.Chart]:
    """`own` has the person's types by identifier."""
    span, ranges = days.span(person.zone), targets.of(person)
    vitals = alphabet.by_name(filter(_is_another_vital, own.values()))
    drawn = [_curve(person, sample_type, span, ranges) for sample_type in vitals]
    drawn.append(_pressure(person, span, ranges))
    drawn += [_curve(person, own[name], span, ranges) for name in ALWAYS if name in own]
    charts = [chart for chart in drawn if chart]
    if charts:
        markers = _markers(person, list(own.values()), days, with_notes)
        for chart in charts:
            chart["markers"] = markers
    return charts


def _is_another_vital(sample_type: SampleType) -> bool:
    if sample_type.identifier in (*ALWAYS, *pressure.HALVES):
        return False
    entry = catalog.entry_of(sample_type.identifier)
    is_vital = entry.group in _VITAL_GROUPS or sample_type.identifier in (catalog.HRV, catalog.TEMPERATURE)
    return is_vital and sample_type.kind == "quantity" and entry.daily != "sum"


def _curve(
    person: Person, sample_type: SampleType, span: Span, ranges: targets.Targets
) -> by_type.Chart | None:
    identifier = sample_type.identifier
    points = samples.points(sample_type.pk, span)
    if identifier not in ALWAYS and len({time for time, _ in points}) < 2:
        return None
    points += [extreme[:2] for extreme in samples.bucket_extremes(types.info(sample_type), span)]
    if not points:
        return None
    points.sort(key=itemgetter(0))
    label = partial(display.time, zone=person.zone)
    is_joined = identifier not in ALWAYS and len(points) <= FEW_READINGS
    limits = monitor_limits.within(person, types.info(sample_type), span)
    return timelines.curve(
        identifier, sample_type.unit, points, span, label, ranges[identifier], is_joined, limits
    )


def _pressure(person: Person, span: Span, ranges: targets.Targets) -> by_type.Chart | None:
    upper, lower = [], []
    for reading in pressure.readings(person, span)[: timelines.MAX_POINTS]:
        if reading.systolic is not None and reading.diastolic is not None:
            upper.append((reading.time * 1000, reading.systolic))
            lower.append((reading.time * 1000, reading.diastolic))
    if len(upper) < 2:
        return None
    label = partial(display.time, zone=person.zone)
    systolic, diastolic = (
        timelines.curve(half, None, points, span, label, ranges[half], is_joined=True)
        for half, points in zip(pressure.HALVES, (upper, lower), strict=True)
    )
    headline = gettext("Systolic %(systolic)s, diastolic %(diastolic)s")
    return systolic | {
        "title": gettext("Blood Pressure"),
        "headline": headline % {"systolic": systolic["headline"], "diastolic": diastolic["headline"]},
        "series": [
            systolic["series"][0] | {"colour": series.colour(catalog.HEART_RATE)},
            diastolic["series"][0] | {"colour": series.colour("")},
        ],
    }


def _markers(person: Person, own: list[SampleType], days: Days, with_notes: bool) -> list[dict[str, Any]]:
    """One for each minute in which something happened. What has no time of day is listed without a line."""
    span = days.span(person.zone)
    by_minute, untimed = defaultdict(list), []
    for time, text in [*_doses(person, span), *_symptoms(own, span)]:
        if time is None:
            untimed.append(text)
        else:
            by_minute[(time - span.start) // MINUTE].append(text)
    if with_notes:
        untimed += [Truncator(note.text).chars(120) for note in records.note_rows(person, days)]

    markers: list[dict[str, Any]] = []
    for minute, texts in sorted(by_minute.items()):
        clock = display.time(span.start + minute * MINUTE, person.zone)
        markers.append({"points": [minute, minute], "text": f"{clock}: {'; '.join(texts)}"})
    for text in untimed:
        markers.append({"points": [], "text": gettext("That day: %(text)s") % {"text": text}})
    return markers[:MAX_MARKERS]


def _doses(person: Person, span: Span) -> Iterator[tuple[int, str]]:
    """Yields the doses at the time of taking, which may be on another day than they were due."""
    for course in medicines.courses(person, Span(span.start - DAY, span.end + DAY)):
        for dose in course.doses:
            if dose.is_taken and span.start <= dose.logged_us < span.end:
                yield (
                    dose.logged_us,
                    ", ".join(filter(None, [medicine_name(str(course)), medicine_page.amount(dose)])),
                )


def _symptoms(own: list[SampleType], span: Span) -> Iterator[tuple[int | None, str]]:
    for sample_type in own:
        identifier = sample_type.identifier
        if catalog.entry_of(identifier).group != "symptoms":
            continue
        for sample in samples.newest_first(sample_type.pk, span)[:MAX_MARKERS]:
            if sample.value in catalog.absent_values(identifier):
                continue
            text = display.type_name(identifier)
            # 0 says only that it was there.
            if sample.value and (label := catalog.labels(identifier).get(int(sample.value))):
                text = f"{text} ({display.label(label)})"
            yield None if bucket_end(sample) else sample.start_us, text
