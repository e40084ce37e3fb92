"""Finds the rows that an older file has too, with a renamed source, a rounded value or no seconds.

A row that a later file repeats exactly is stored once, and belongs to both. So only the files that a row
belongs to matter here, and not which of them was imported first.
"""

from collections.abc import Hashable, Sequence

from ingest.instants import MINUTE
from ingest.merge.copies import Originals
from ingest.merge.rows import Facts, Row, grouped


def across_files(rows: Sequence[Row], facts: Facts) -> dict[int, Row]:
    """By id, the original of each row that repeats one of an older file. The rows are of one feed."""
    # By id, the files that have the row or a repeat of it.
    files = {row.id: facts.files[row.id] for row in rows if row.id in facts.files}

    def record(row: Row) -> Hashable:
        return row.value, row.source_id, facts.details.get(row.id)

    def may_repeat(row: Row, original: Row) -> bool:
        # Two rows of one file are two records.
        if not files[row.id].isdisjoint(files[original.id]):
            return False
        if row.span == original.span:
            # An import stores an equal row only if its file has one more.
            return record(row) != record(original)
        return _lost_its_seconds(row, original) or _lost_its_seconds(original, row)

    originals = Originals(facts)
    repeats: dict[int, Row] = {}
    by_oldest_file = grouped((row for row in rows if row.id in files), lambda row: min(files[row.id]))
    for _, new_rows in sorted(by_oldest_file.items()):
        pairs = originals.pair(new_rows, may_repeat)
        for row_id, original in pairs.items():
            files[original.id] |= files[row_id]
        originals.add(row for row in new_rows if row.id not in pairs)
        repeats |= pairs
    return repeats


def _lost_its_seconds(row: Row, exact: Row) -> bool:
    """Whether the row has the other's times, cut to the minute as a spreadsheet saves them."""
    if row.feed.precision < MINUTE or row.start != exact.start // MINUTE * MINUTE:
        return False
    return row.length == exact.length or row.end == exact.end // MINUTE * MINUTE
