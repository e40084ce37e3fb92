"""Trends, and which of them are to watch."""

from datetime import date

from accounts.models import Person
from ingest import catalog
from productapi.findings.shapes import Finding, TrendFigures
from productapi.findings.topics import topic_of
from productapi.queries import trends
from productapi.queries.trends import Trend

# Most people have some trend on most days. To be watched, it needs this many times the least notable change.
_LARGE, _LARGE_IF_NEW = 2, 1.5
_NEW_DAYS = 30
# A step that is older than this has become the person's level.
_SETTLED_DAYS = 120


def until(person: Person, last: date) -> list[Finding]:
    findings = []
    for trend in trends.of(person, last):
        finding = Finding(
            code="trend",
            topic=topic_of(trend.identifier),
            level="watch" if _is_to_watch(trend, last) else "note",
            identifiers=(trend.identifier,),
            start=trend.since,
            end=trend.after_end,
            key=f"trend:{trend.direction}:{trend.identifier}",
            figures=TrendFigures(trend),
        )
        findings.append(finding)
    return findings


def size(trend: Trend) -> float:
    """Returns the change as a multiple of the least one that makes a trend."""
    larger = max(abs(trend.before), abs(trend.after))
    least = larger / 3 if trend.frequency else trends.criteria(trend.identifier).smallest(larger)
    return abs(trend.after - trend.before) / least if least else 0


def _is_to_watch(trend: Trend, last: date) -> bool:
    entry = catalog.entry_of(trend.identifier)
    is_worse = trend.direction in entry.worse or (entry.watch_days and trend.direction == "up")
    if not is_worse or trend.same_last_year or (last - trend.after_end).days > _NEW_DAYS:
        return False
    age = (last - trend.since).days
    if age <= _NEW_DAYS:
        return size(trend) >= _LARGE_IF_NEW
    return size(trend) >= _LARGE and (trend.gradual or age <= _SETTLED_DAYS)
