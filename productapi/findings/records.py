"""Flagged lab results, and the family's notes. Callers check that records may be seen."""

from datetime import date
from hashlib import blake2b

from accounts.models import Person
from productapi.findings.shapes import Code, Finding, LabFigures, NoteFigures, alerting_level
from productapi.queries import records
from productapi.queries.ranges import Days


def labs(person: Person, days: Days) -> list[Finding]:
    """Returns each test's newest critical result, and its newest result if that has another flag."""
    findings = []
    for results in records.lab_tests(person, days):
        critical = next((result for result in results if result.is_critical), None)
        if critical and (day := _day(critical)):
            findings.append(_lab("criticalLab", critical, day, days.last))
        newest = results[0]
        if newest.flag and not newest.is_critical and (day := _day(newest)):
            findings.append(_lab("flaggedLab", newest, day, days.last))
    return findings


def notes(person: Person, days: Days) -> list[Finding]:
    findings = []
    for row in records.note_rows(person, days):
        finding = Finding(
            code="careNote",
            topic="notes",
            level="note",
            identifiers=(),
            start=row.first,
            end=row.last,
            key=f"careNote:{row.uuid}",
            figures=NoteFigures(records.note(row)),
        )
        findings.append(finding)
    return findings


def _day(result: records.Listed) -> date | None:
    """None if only its month or year is known."""
    try:
        return date.fromisoformat(result.date)
    except ValueError:
        return None


def _lab(code: Code, result: records.Listed, day: date, last: date) -> Finding:
    # A key is stored and appears in forms, so it holds no name or value.
    identity = f"{records.test_of(result.entry)} {result.result}"
    digest = blake2b(identity.encode(errors="replace"), digest_size=16).hexdigest()
    return Finding(
        code=code,
        topic="labs",
        level=alerting_level(day, last) if result.is_critical else "watch",
        identifiers=(),
        start=day,
        end=day,
        key=f"{code}:{digest}:{day}",
        figures=LabFigures(result.shape),
    )
