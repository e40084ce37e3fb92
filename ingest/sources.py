"""Decides which stored sources are the same app or device, and which counts where they overlap."""

from collections.abc import Collection

from database.bulk import execute, select_in

# Name and bundle ID.
Identity = tuple[str, str]
BY_HAND, WATCH, PHONE, OTHER = range(4)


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


def tier(device: str | None, source_name: str, by_hand: bool) -> int:
    if by_hand:
        return BY_HAND
    for text in ((device or "").lower(), source_name.lower()):
        if "watch" in text:
            return WATCH
        if "iphone" in text:
            return PHONE
    return OTHER
