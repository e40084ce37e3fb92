"""Gathers a person's findings, and puts them in order."""

from datetime import date
from typing import NamedTuple

from accounts.models import Person
from ingest.merge.rows import grouped
from productapi.findings import events, medicines, pressure, readings, records, seen, silence, trends, weight
from productapi.findings.shapes import CODES, LEVELS, Finding, Level, ReadingFigures, Topic, is_recent
from productapi.queries import targets
from productapi.queries.ranges import Days, today

# How far back Home, the API and the tool look, and how far the last two can be asked to.
DAYS, MAX_DAYS = 30, 366
_SLOW = ("highMeanPressure", "outsideRange", "trend")


class TopicFindings(NamedTuple):
    topic: Topic
    # The gravest first.
    findings: list[Finding]

    @property
    def lead(self) -> Finding:
        return self.findings[0]

    @property
    def level(self) -> Level:
        return self.lead.level


def of(person: Person, days: Days, sees_records: bool) -> list[Finding]:
    """Returns the findings of these days, the gravest first. Levels are as of the last day, or of today."""
    days = Days(days.first, min(days.last, today(person)))
    if days.first > days.last:
        return []
    ranges = targets.of(person)
    findings = _dated(person, days, ranges, sees_records)
    findings += pressure.high_mean(person, days, ranges)
    findings += trends.until(person, days.last)
    if days.last == today(person):
        findings += silence.now(person)
    return _in_order(weight.told_once(findings), days.last)


def of_day(person: Person, day: date, sees_records: bool) -> list[Finding]:
    """Returns what happened on this day, the gravest first. Trends and the like are left out."""
    findings = _dated(person, Days(day, day), targets.of(person), sees_records)
    return _in_order([finding for finding in findings if finding.end >= day or finding.times], day)


def by_topic(findings: list[Finding]) -> list[TopicFindings]:
    """Groups findings that are in order. The topics are in the order of their gravest."""
    groups = grouped(findings, lambda finding: finding.topic)
    return [TopicFindings(topic, alike) for topic, alike in groups.items()]


def _dated(person: Person, days: Days, ranges: targets.Targets, sees_records: bool) -> list[Finding]:
    findings = [
        *events.within(person, days),
        *readings.within(person, days, ranges),
        *weight.gain(person, days),
        *medicines.within(person, days),
    ]
    if sees_records:
        findings += records.labs(person, days)
        findings += records.notes(person, days)
    return findings


def _in_order(findings: list[Finding], last: date) -> list[Finding]:
    def place(finding: Finding) -> tuple[int, bool, bool, int, bool, float, int, str]:
        is_alerting = isinstance(finding.figures, ReadingFigures) and finding.figures.is_alerting
        return (
            LEVELS.index(finding.level),
            finding.code in _SLOW,
            not is_recent(finding.end, last),
            CODES.index(finding.code),
            not is_alerting,
            -seen.gravity(finding),
            -finding.end.toordinal(),
            finding.key,
        )

    return sorted(findings, key=place)
