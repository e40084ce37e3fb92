"""The route that says whether two types go together."""

from typing import Annotated

from msgspec import Meta

from accounts.refusals import Refusal
from ingest import catalog
from productapi.endpoint import endpoint
from productapi.parameters import Date, Fields, Query, one_type
from productapi.queries import history, relations, types
from productapi.queries.ranges import Days, today
from productapi.queries.shapes import Shape
from productapi.text import relations as words
from productapi.text.reader import metric_english

_PARAMETERS: Fields = {
    "type": one_type(),
    "with": one_type(),
    "firstDay": Date(
        required=False, help_text="The first day to consider. By default the range has 365 days."
    ),
    "lastDay": Date(required=False, help_text="The last day to consider. Today by default."),
}


class RelationAnswer(Shape):
    relation: relations.Relation
    text: Annotated[str, Meta(description="The same in English sentences.")]


@endpoint("getRelation", "Metrics", **_PARAMETERS)
def relation(query: Query) -> RelationAnswer:
    """Say whether two types go together.

    How `type` differs on, and after, the days that have `with` or have more of it than usual. Slow drift and
    the weekday are taken out first. It shows no cause. At most the last 3,660 days are considered.
    """
    type_info, other = _daily_type(query, "type"), _daily_type(query, "with")
    if type_info.identifier == other.identifier:
        raise Refusal(400, "with must be another type than type")
    last = query["lastDay"] or today(query.person)
    first = query["firstDay"] or relations.year_up_to(last).first
    if first > last:
        raise Refusal(400, "firstDay must not be after lastDay")
    found = relations.between(query.person, type_info, other, Days(first, last))
    with metric_english():
        return RelationAnswer(found, " ".join(words.sentences(found) + words.caveats(found)))


def _daily_type(query: Query, parameter: str) -> types.TypeInfo:
    identifier = query[parameter]
    type_info = types.find(query.person, identifier)
    if type_info is None:
        problem = f"{parameter} is the unknown type {identifier[:100]!r}"
        raise Refusal(400, f"{problem}; /v1/catalog/types lists those with data")
    if not (history.has_series(type_info) or catalog.entry_of(identifier).daily):
        raise Refusal(400, f"{parameter} is {identifier[:100]}, which has no daily values")
    return type_info
