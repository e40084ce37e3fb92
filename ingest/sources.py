"""Decides which stored sources are the same app or device, and which counts where they overlap."""

from database.bulk import select

# Name and bundle ID.
Identity = tuple[str, str]
BY_HAND, WATCH, PHONE, OTHER = range(4)


def plain_name(name: str | None) -> str:
    """Apple writes "Apple Watch" with a no-break space in some places and a plain one in others."""
    return " ".join((name or "").split())


def identities(person_id: int) -> dict[int, Identity]:
    """Each source's identity, by id.

    An imported source has no bundle ID, so it takes the identity of the first synced source with the same
    name.
    """
    sql = "SELECT id, name, bundle_id, imported FROM ingest_source WHERE person_id = %s ORDER BY imported, id"
    synced: dict[str, Identity] = {}
    found = {}
    for source_id, name, bundle_id, imported in select(sql, [person_id]):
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
