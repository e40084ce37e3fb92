"""The tool for what needs attention."""

import datetime
from functools import partial
from typing import Annotated

from msgspec import Meta

from productapi import findings
from productapi.access import Access
from productapi.mcp.answers import DatedAnswer, Item, Quoted, about, fitted, quoted
from productapi.mcp.calls import PagedCall, person_for
from productapi.mcp.server import tool
from productapi.queries.ranges import days_until, today
from productapi.text.findings import words
from productapi.text.reader import metric_english

_NOTE_BYTES = 2_000


class FindingsCall(PagedCall):
    date: Annotated[datetime.date | None, Meta(description="The last day to consider. Today by default.")] = (
        None
    )
    days: Annotated[int, Meta(ge=1, le=findings.MAX_DAYS, description="How many days.")] = findings.DAYS


class FindingItem(Item):
    level: findings.Level
    topic: str
    code: str
    start: datetime.date
    end: datetime.date
    text: Quoted


class Findings(DatedAnswer):
    findings: list[FindingItem]


@tool
def get_findings(access: Access, call: FindingsCall) -> Findings:
    """List what needs attention, the gravest first: falls, heart notices, symptoms, readings, weight, trends,
    medicines, missing data and, if allowed, labs and notes. The best call for "is anything wrong?". They are
    no diagnosis.
    """
    person = person_for(access, call)
    days = days_until(min(call.date or today(person), today(person)), call.days)
    with metric_english():
        items = [item(finding, person.zone) for finding in findings.of(person, days, access.sees_records)]
    shown, more = fitted(items[call.offset :], call.offset, "stop here")
    return Findings(shown, **about(person, days), more=more)


def item(finding: findings.Finding, zone: str) -> FindingItem:
    mark = partial(quoted, limit=_NOTE_BYTES) if finding.code == "careNote" else quoted
    text = words(finding, zone, mark).sentence
    return FindingItem(finding.level, finding.topic, finding.code, finding.start, finding.end, text)
