"""The route for what needs attention."""

from productapi import findings
from productapi.endpoint import endpoint
from productapi.parameters import Date, Query, WholeNumber
from productapi.queries.ranges import days_until, today
from productapi.queries.shapes import Shape
from productapi.text.findings.worded import WordedFinding, worded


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
    return Findings(worded(findings.of(person, days, query.sees_records), person.zone))
