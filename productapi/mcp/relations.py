"""The tool that says whether two types go together."""

from datetime import date
from typing import Annotated

from django_mcpz.server import ToolError
from msgspec import Meta

from accounts.models import Person
from productapi.access import Access
from productapi.mcp.answers import DatedAnswer, about, quoted, type_name
from productapi.mcp.calls import Call, TypeName, person_for, types_for
from productapi.mcp.server import tool
from productapi.queries import relations, samples, types
from productapi.queries.ranges import Days, today
from productapi.text import relations as words
from productapi.text.reader import metric_english


class RelationCall(Call, kw_only=True):
    type: TypeName
    with_type: Annotated[str, Meta(description='What may come first, such as "alcoholic drinks".')]
    start_date: Annotated[date | None, Meta(description="By default the range has 365 days.")] = None
    end_date: Annotated[date | None, Meta(description="The last day. Today by default.")] = None


class RelationAnswer(DatedAnswer):
    sentences: list[str]


@tool
def get_relation(access: Access, call: RelationCall) -> RelationAnswer:
    """Say whether `type` is higher or lower on, and after, days with `with_type`. For "does alcohol go with
    my HRV?". Slow drift and the weekday are taken out, so prefer it to comparing daily values yourself. It
    shows no cause.
    """
    person = person_for(access, call)
    type_info, other = _one_type(person, call.type), _one_type(person, call.with_type)
    if type_info.identifier == other.identifier:
        raise ToolError("`type` and `with_type` must be two different types.")
    last = call.end_date or today(person)
    first = call.start_date or relations.year_up_to(last).first
    if first > last:
        raise ToolError(f"start_date ({first}) is after end_date ({last}).")
    found = relations.between(person, type_info, other, Days(first, last))
    with metric_english():
        sentences = words.sentences(found, mark=quoted) + words.caveats(found)
    return RelationAnswer(sentences, **about(person, Days(found.first_day, found.last_day)))


def _one_type(person: Person, name: str) -> types.TypeInfo:
    matches = types_for(person, name, (*samples.KINDS, "stateOfMind"))
    if len(matches) > 1:
        choices = ", ".join(type_name(match.identifier) for match in matches)
        raise ToolError(f"{quoted(name)} is several types. Choose one of: {choices}.")
    return matches[0]
