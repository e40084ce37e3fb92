"""The tool for lasting changes."""

import datetime
from typing import Annotated

from msgspec import Meta

from ingest.catalog import units
from productapi.access import Access
from productapi.mcp.answers import Answer, Item, about, fitted, number, quoted, type_name, unit_name
from productapi.mcp.calls import PagedCall, person_for
from productapi.mcp.server import tool
from productapi.queries import trends
from productapi.text import trends as words


class TrendsCall(PagedCall):
    date: Annotated[datetime.date | None, Meta(description="The last day to consider. Today by default.")] = (
        None
    )


class TrendItem(Item):
    name: str
    unit: str
    direction: str
    since: datetime.date
    before: Annotated[float | None, Meta(description="The mean daily value.")]
    after: float | None
    gradual: bool
    remarks: str = ""


class Trends(Answer):
    trends: list[TrendItem]


@tool
def get_trends(access: Access, call: TrendsCall) -> Trends:
    """List lasting changes against a person's own last year, the most notable first. The best call for "is
    he getting worse?" or "what has changed?". An empty list means that nothing changed beyond the usual
    variation, or that there is too little data. They are no diagnosis.
    """
    person = person_for(access, call)
    shown, more = fitted(map(_item, trends.of(person, call.date)[call.offset :]), call.offset, "stop here")
    return Trends(shown, **about(person), more=more)


def _item(trend: trends.Trend) -> TrendItem:
    factor = units.display_scale(trend.identifier, trend.unit).factor
    return TrendItem(
        type_name(trend.identifier),
        unit_name(trend.identifier, trend.unit) + (" a day" if trend.frequency else ""),
        trend.direction,
        trend.since,
        number(trend.before, factor),
        number(trend.after, factor),
        trend.gradual,
        words.remarks(trend, quoted),
    )
