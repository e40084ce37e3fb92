"""Decides which stored sources are the same app or device, and which counts where they overlap."""

from collections.abc import Collection

from accounts.models import Person
from database.bulk import execute, select_in

# Name and bundle ID.
Identity = tuple[str, str]
WATCH, PHONE, OTHER = range(3)


def plain_name(name: str | None) -> str:
    """Apple writes "Apple Watch" with a no-break space in some places and a plain one in others."""
    return " ".join((name or "").split())


def identities(person_id: int, source_ids: Collection[int] | None = None) -> dict[int, Identity]:
    """Each source's identity by id, for at least the sources given.

    An imported source has no bundle ID, so it is taken for the first synced source of the same name.
    """
    sql = "SELECT id, name, bundle_id, imported FROM ingest_source WHERE person_id = %s"
    rows = select_in(f"{sql} AND id", [person_id], list(source_ids or ()))
    if source_ids is None or any(imported for *_, imported in rows):
        rows = execute(f"{sql} ORDER BY imported, id", [person_id])
    synced: dict[str, Identity] = {}
    found = {}
    for source_id, name, bundle_id, imported in rows:
        if imported:
            found[source_id] = synced.get(plain_name(name), (plain_name(name), ""))
        else:
            found[source_id] = (name or "", bundle_id or "")
            synced.setdefault(plain_name(name), found[source_id])
    return found


def names_in(label: str | None) -> list[str]:
    """Health Auto Export labels a bucket with all of its sources, as in "Watch|iPhone"."""
    return [plain_name(name) for name in (label or "").split("|")]


def left_out_ids(person: Person) -> set[int]:
    if not person.sources_left_out:
        return set()
    rows = execute("SELECT id, name FROM ingest_source WHERE person_id = %s", [person.pk])
    return {pk for pk, name in rows if not set(names_in(name)).isdisjoint(person.sources_left_out)}


def rank(source: Identity, device: str | None, by_hand: bool, order: list[str]) -> tuple[int | str, ...]:
    """Sorts the best first: entries by hand, the person's own order, watches, iPhones, the rest by name."""
    name = plain_name(source[0])
    place = order.index(name) if name in order else len(order)
    return (not by_hand, place, 0 if by_hand else tier(device, name), name, *source)


def tier(device: str | None, source_name: str) -> int:
    for text in ((device or "").lower(), source_name.lower()):
        if "watch" in text:
            return WATCH
        if "iphone" in text:
            return PHONE
    return OTHER
