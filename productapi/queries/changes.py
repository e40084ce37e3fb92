"""Which ranges of which types have changed, for a client that keeps a copy."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import Q

from accounts.models import Person
from ingest.instants import BEFORE_ALL, DAY
from ingest.models import ChangedDay, SampleType
from ingest.store.changes import days_with_data, latest_version
from productapi.queries import types
from productapi.queries.shapes import Ms, Shape

PAGE = 500
MAX_DAYS = 31
# As `since`: the client has nothing yet.
BEGINNING = -1


class Change(Shape):
    type: str
    start: Ms
    end: Ms


class ChangeCursor(NamedTuple):
    """Changes are listed in rounds. A round covers the writes after `since`, by type and then by day."""

    epoch: int
    since: int = BEGINNING
    # In the middle of a round: the version at which it began, and where it continues.
    until: int = BEGINNING
    type_id: int = 0
    day: int = BEFORE_ALL


class CursorExpired(Exception):
    """The store has been restored since, or the cursor is another person's."""


class _Range(NamedTuple):
    type_id: int
    start: int
    end: int


def page(person: Person, cursor: ChangeCursor | None) -> tuple[list[Change], ChangeCursor, bool]:
    """The changes, the cursor for the next call, and whether that call has more to give."""
    # Before the days, so that a write which commits in between is listed in the next round.
    latest = latest_version(person.pk)
    cursor = cursor if cursor and cursor.epoch else ChangeCursor(person.epoch)
    if cursor.epoch != person.epoch or max(cursor.since, cursor.until) > latest:
        raise CursorExpired
    until = latest if cursor.until == BEGINNING else cursor.until
    sample_types = types.types_of(person)
    if cursor.since == BEGINNING:
        found = _ranges(_all_days(sample_types, cursor), across_gaps=True)
    else:
        found = _ranges(_changed_days(person, sample_types, cursor), across_gaps=False)
    ranges = list(islice(found, PAGE + 1))
    listed, following = ranges[:PAGE], ranges[PAGE:]
    names = {sample_type.pk: sample_type.identifier for sample_type in sample_types}
    changes = [Change(names[one.type_id], one.start // 1000, one.end // 1000) for one in listed]
    if following:
        return (
            changes,
            cursor._replace(until=until, type_id=following[0].type_id, day=following[0].start),
            True,
        )
    return changes, ChangeCursor(person.epoch, until), until < latest


def _all_days(sample_types: list[SampleType], cursor: ChangeCursor) -> Iterator[tuple[int, int]]:
    for sample_type in sample_types:
        if sample_type.pk < cursor.type_id:
            continue
        days = ((sample_type.pk, day) for day in sorted(days_with_data(sample_type)))
        yield from (day for day in days if day >= (cursor.type_id, cursor.day))


def _changed_days(
    person: Person, sample_types: list[SampleType], cursor: ChangeCursor
) -> Iterable[tuple[int, int]]:
    rest = Q(type__gt=cursor.type_id) | Q(type=cursor.type_id, start_us__gte=cursor.day)
    rows = ChangedDay.objects.filter(rest, person=person, type__in=sample_types, version__gt=cursor.since)
    return rows.order_by("type", "start_us").values_list("type", "start_us")[: PAGE * MAX_DAYS + 1]


def _ranges(days: Iterable[tuple[int, int]], across_gaps: bool) -> Iterator[_Range]:
    current = None
    for type_id, day in days:
        if (
            current
            and current.type_id == type_id
            and day < current.start + MAX_DAYS * DAY
            and (across_gaps or day == current.end)
        ):
            current = current._replace(end=day + DAY)
            continue
        if current:
            yield current
        current = _Range(type_id, day, day + DAY)
    if current:
        yield current
