"""Decides which stored sources are the same app or device, and which counts where they overlap."""

from collections.abc import Collection
from typing import NamedTuple

from accounts.models import Person
from database.bulk import execute, select_in

# Name and bundle ID.
Identity = tuple[str, str]
WATCH, PHONE, OTHER = range(3)


class Rank(NamedTuple):
    is_automatic: bool
    # In the person's own order of sources.
    place: int
    tier: int
    name: str


def plain_name(name: str | None) -> str:
    """Apple writes "Apple Watch" with a no-break space in some places and a plain one in others."""
    return " ".join((name or "").split())


def identities(person_id: int, source_ids: Collection[int]) -> dict[int, Identity]:
    """The identity of each of these sources, by id.

    An imported source has no bundle ID, so its rows may be from any synced source of the same plain name.
    """
    sql = "SELECT id, name, bundle_id, imported FROM ingest_source WHERE person_id = %s AND id"
    by_id = {}
    for source_id, name, bundle_id, imported in select_in(sql, [person_id], list(source_ids)):
        if imported:
            by_id[source_id] = plain_name(name), ""
        else:
            by_id[source_id] = name or "", bundle_id or ""
    return by_id


def may_be(source: Identity, other: Identity) -> bool:
    """Whether a source that has only a name may be this other one, which has a bundle ID."""
    return not source[1] and bool(other[1]) and plain_name(source[0]) == plain_name(other[0])


def names_in(label: str | None) -> list[str]:
    """Health Auto Export labels a bucket with all of its sources, as in "Watch|iPhone"."""
    return [plain_name(name) for name in (label or "").split("|")]


def left_out_ids(person: Person) -> set[int]:
    if not person.sources_left_out:
        return set()
    rows = execute("SELECT id, name FROM ingest_source WHERE person_id = %s", [person.pk])
    return {pk for pk, name in rows if not set(names_in(name)).isdisjoint(person.sources_left_out)}


def rank(source: Identity, device: str | None, by_hand: bool, order: list[str]) -> Rank:
    """Sorts the best first: entries by hand, the person's own order, watches, iPhones, the rest by name.

    Sources of one name and tier have one rank, since a file cannot tell them apart.
    """
    name = plain_name(source[0])
    place = order.index(name) if name in order else len(order)
    return Rank(not by_hand, place, 0 if by_hand else tier(device, name), name)


def tier(device: str | None, source_name: str) -> int:
    for text in ((device or "").lower(), source_name.lower()):
        if "watch" in text:
            return WATCH
        if "iphone" in text:
            return PHONE
    return OTHER
