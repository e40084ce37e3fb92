"""Finds the rows of a record that was edited or moved, by the id that its versions share."""

from collections.abc import Iterator, Sequence

from ingest.instants import DAY
from ingest.merge.copies import Originals
from ingest.merge.rows import Facts, Row

# How far a record is followed when it moves. No index has the ids, so each write searches this time.
FURTHEST_MOVE = 31 * DAY


def outdated(rows: Sequence[Row], facts: Facts) -> Iterator[tuple[Row, list[Row]]]:
    """Each of these rows whose record has changed since, with the rows of its latest version."""
    if not facts.versions:
        return
    ids = {row.id for row in rows}
    for versions in facts.versions:
        for position, version in enumerate(versions):
            among_rows = [row for row in version if row.id in ids]
            if not among_rows:
                continue
            latest = _latest_near(version, versions[position + 1 :])
            # An unchanged record is a copy, and the feeds' ranks say which one is shown.
            if latest and not _is_unchanged(version, latest, facts):
                for row in among_rows:
                    yield row, latest


def _latest_near(version: list[Row], later_versions: list[list[Row]]) -> list[Row] | None:
    for later in reversed(later_versions):
        if abs(_start(later) - _start(version)) <= FURTHEST_MOVE:
            return later
    return None


def _is_unchanged(version: list[Row], latest: list[Row], facts: Facts) -> bool:
    if len(version) != len(latest):
        return False
    return len(Originals(facts, latest).pair(version)) == len(version)


def _start(version: list[Row]) -> int:
    return min(row.start for row in version)
