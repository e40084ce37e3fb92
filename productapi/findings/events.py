"""Falls, the Watch's notices, ECGs and symptoms."""

from datetime import date

from accounts.models import Person
from ingest import catalog
from ingest.merge.rows import grouped
from productapi.findings.shapes import (
    MAX_TIMES,
    SEVERITIES,
    Code,
    EventFigures,
    Finding,
    FindingTime,
    Level,
    SymptomFigures,
    alerting_level,
)
from productapi.findings.topics import topic_of
from productapi.queries import events
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days

_CODES: dict[str, Code] = {catalog.FALLS: "fall", catalog.ECG: "ecg"}
_ECGS_TO_WATCH = ("inconclusiveLowHeartRate", "inconclusiveHighHeartRate")


@until_changed
def within(person: Person, days: Days) -> list[Finding]:
    span = days.span(person.zone)
    findings = []
    by_kind = grouped(
        reversed(events.between(person, span)), lambda event: (event.type, event.classification)
    )
    for (_, classification), alike in by_kind.items():
        if classification != "sinusRhythm":
            findings.append(_of_events(alike, person.zone, days.last))
    for entries in grouped(reversed(events.symptoms(person, span)), lambda symptom: symptom.type).values():
        findings.append(_of_symptom(entries, person.zone, days.last))
    return findings


def _of_events(newest_first: list[events.Event], zone: str, last: date) -> Finding:
    newest = newest_first[0]
    times = [FindingTime.of(event.start_us, event.until_us) for event in newest_first]
    code = _CODES.get(newest.type, "notice")
    return Finding(
        code=code,
        topic=topic_of(newest.type),
        level=_event_level(newest, times[0].day(zone), last),
        identifiers=(newest.type,),
        start=times[-1].day(zone),
        end=times[0].day(zone),
        key=f"{code}:{(newest.classification or newest.type)[:100]}",
        figures=EventFigures(sum(event.times for event in newest_first), newest.classification),
        times=tuple(times[:MAX_TIMES]),
    )


def _event_level(event: events.Event, day: date, last: date) -> Level:
    if (
        event.type in (catalog.FALLS, catalog.IRREGULAR_RHYTHM)
        or event.classification == "atrialFibrillation"
    ):
        return alerting_level(day, last)
    if event.type == catalog.ECG and event.classification not in _ECGS_TO_WATCH:
        return "note"
    if event.type == catalog.LOW_CARDIO_FITNESS:
        return "note"
    return "watch"


def _of_symptom(newest_first: list[events.Symptom], zone: str, last: date) -> Finding:
    identifier = newest_first[0].type
    entry = catalog.entry_of(identifier)
    times = [FindingTime.of(symptom.start_us) for symptom in newest_first]
    days = {time.day(zone) for time in times}
    logged = {symptom.severity for symptom in newest_first}
    worst = next((severity for severity in reversed(SEVERITIES) if severity in logged), None)
    alerting = [symptom for symptom in newest_first if symptom.label in entry.alert_labels]

    level: Level = "note"
    if alerting:
        level = alerting_level(FindingTime.of(alerting[0].start_us).day(zone), last)
    elif (entry.watch_days and (len(days) >= entry.watch_days or worst == "severe")) or (
        entry.alert_labels and worst == "moderate"
    ):
        level = "watch"
    return Finding(
        code="symptom",
        topic=topic_of(identifier),
        level=level,
        identifiers=(identifier,),
        start=min(days),
        end=max(days),
        key=f"symptom:{identifier}",
        figures=SymptomFigures(len(times), len(days), worst),
        times=tuple(times[:MAX_TIMES]),
    )
