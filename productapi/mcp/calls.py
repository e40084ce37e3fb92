"""The arguments that tools share, and errors that tell a model how to correct them."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from typing import Annotated

from django.utils import timezone
from django_mcpz.server import ToolError
from msgspec import Meta, Struct

from accounts.models import INTIMATE_LABEL, Person
from ingest.catalog import names
from ingest.instants import from_datetime, local_date
from ingest.sources import plain_name
from productapi.access import NOBODY, Access
from productapi.mcp.answers import quoted, type_name
from productapi.queries import samples, types
from productapi.queries.ranges import Days, Page

# More rows than any answer has room for.
MAX_ROWS = 600
_OTHER_TOOLS = {
    "workout": "list_workouts",
    "ecg": "get_vitals_and_events",
    "stateOfMind": "get_moods",
    "medicationDose": "get_doses",
    "activitySummary": "get_metrics",
}
TypeName = Annotated[str, Meta(description='A plain name such as "steps", "resting heart rate" or "weight".')]


class Arguments(Struct, kw_only=True, forbid_unknown_fields=True):
    # A misspelt argument that was ignored would give a believable answer to another question.
    pass


class Call(Arguments, kw_only=True):
    person: Annotated[
        str | None, Meta(description="A name from list_people. Leave it out for the token's own person.")
    ] = None


class PagedCall(Call, kw_only=True):
    offset: Annotated[int, Meta(ge=0, le=10**9, description="Rows to skip, as an answer's `more` says.")] = 0

    @property
    def page(self) -> Page:
        return Page(MAX_ROWS, self.offset)


class OpenEndedCall(PagedCall):
    start_date: Annotated[date | None, Meta(description="The first day. By default there is none.")] = None
    end_date: Annotated[date | None, Meta(description="The last day, which is included.")] = None

    @property
    def days(self) -> Days | None:
        is_dated = self.start_date or self.end_date
        return Days(self.start_date or date.min, self.end_date or date.max) if is_dated else None


class DatedCall(PagedCall, kw_only=True):
    start_date: Annotated[
        date | None, Meta(description="The first day, such as 2025-01-31. By default the range has 30 days.")
    ] = None
    end_date: Annotated[
        date | None, Meta(description="The last day, which is included. Today by default.")
    ] = None

    def days(self, person: Person, at_most: int | None = None, instead: str = "") -> Days:
        last = self.end_date or local_date(from_datetime(timezone.now()), person.zone)
        first = self.start_date or max(last, date.min + timedelta(29)) - timedelta(29)
        if first > last:
            raise ToolError(
                f"start_date ({first}) is after end_date ({last}). Both are YYYY-MM-DD, and inclusive."
            )
        if at_most and (last - first).days >= at_most:
            advice = "Split the dates over several calls" + (f", or use {instead}" if instead else "")
            raise ToolError(f"This call covers at most {at_most} days. {advice}.")
        return Days(first, last)


def people(access: Access) -> list[Person]:
    """Those whom the token may read, its default person first."""
    listed = access.people()
    return [person for person in listed if person.pk != NOBODY] or listed


def person_for(access: Access, call: Call) -> Person:
    reachable, wanted = people(access), _folded((call.person or "").strip("«» "))
    if not wanted:
        matches = [person for person in reachable if person.uuid == access.default] or reachable
    else:
        matches = [person for person in reachable if wanted in _names(person)] or [
            person for person in reachable if has_words(f"{person} {person.name or ''}", wanted)
        ]
    if len(matches) == 1:
        return matches[0]
    choices = ", ".join(f"{quoted(str(person))} (id {person.uuid})" for person in (matches or reachable)[:30])
    problem = "Several people match" if matches else "This token reads nobody of that name"
    raise ToolError(f"{problem}. Set `person` to one of these names or ids: {choices}.")


def types_for(person: Person, name: str, kinds: Collection[str] = samples.KINDS) -> list[types.TypeInfo]:
    """Usually one. "Blood pressure" is two."""
    own = types.identifiers(person)
    identifiers = [name] if name in own else names.matching(name, own)
    if not identifiers:
        nearest = ", ".join(map(type_name, names.nearest(name, own)))
        hint = f" Did you mean {nearest}?" if nearest else ""
        raise ToolError(f"There is no type {quoted(name)}.{hint} list_types shows those that have data.")
    for identifier in identifiers:
        require_allowed(person, identifier)
    found = [types.find(person, one) or types.TypeInfo(0, one, "category", None) for one in identifiers]
    if found[0].kind not in kinds:
        other = _OTHER_TOOLS.get(found[0].kind, "the REST API")
        raise ToolError(f"{type_name(identifiers[0])} has no single value. Use {other} instead.")
    return found


def require_allowed(person: Person, identifier: str) -> None:
    """Refuse a type that is hidden. An empty answer would be taken to mean that nothing was logged."""
    if not types.may_see(person, identifier):
        raise ToolError(
            f"This connection was not allowed intimate data, which includes {type_name(identifier)}. "
            f"To allow it, connect again and tick “{INTIMATE_LABEL}”."
        )


def has_words(name: str, wanted: str) -> bool:
    """Whether the name has every wanted word, in any order and case."""
    own, asked = (set(re.findall(r"[^\W_]+", _folded(text))) for text in (name, wanted))
    return bool(asked) and asked <= own


def _names(person: Person) -> list[str]:
    return [_folded(name) for name in (str(person), person.name, str(person.uuid)) if name]


def _folded(name: str) -> str:
    return plain_name(name).casefold()
