"""The route for what needs attention."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from productapi import findings
from productapi.endpoint import endpoint
from productapi.parameters import Date, Query, WholeNumber
from productapi.queries.ranges import days_until, today
from productapi.queries.shapes import Shape
from productapi.text.findings import words
from productapi.text.reader import metric_english


class WordedFinding(findings.Finding, frozen=True, kw_only=True):
    headline: Annotated[str, Meta(description="A few words with the main figure. The wording may change.")]
    text: Annotated[str, Meta(description="Whole sentences, in English and metric. The wording may change.")]


class Findings(Shape):
    findings: list[WordedFinding]


@endpoint(
    "listFindings",
    "Metrics",
    date=Date(required=False, help_text="The last day to consider. Today by default."),
    days=WholeNumber(
        default=findings.DAYS,
        min_value=1,
        max_value=findings.MAX_DAYS,
        help_text="How many days, up to `date`.",
    ),
)
def finding_list(query: Query) -> Findings:
    """List what needs attention.

    The gravest first, with levels as of `date`. Lab results and notes are included if the token may read
    records. They order readings and changes, and are no diagnosis.
    """
    person = query.person
    days = days_until(min(query["date"] or today(person), today(person)), query["days"])
    worded = []
    with metric_english():
        for finding in findings.of(person, days, query.sees_records):
            said = words(finding, person.zone)
            worded.append(WordedFinding(**asdict(finding), headline=said.headline, text=said.sentence))
    return Findings(worded)
