"""Finds the rows that an older file has too, with a renamed source or a value that was rounded anew.

A row that a later file repeats exactly is stored once, and belongs to both. So only the files that a row
belongs to matter here, and not which of them was imported first.
"""

from collections.abc import Hashable, Sequence

from ingest.merge.copies import Originals
from ingest.merge.rows import Facts, Row, grouped


def across_files(rows: Sequence[Row], facts: Facts) -> dict[int, Row]:
    """By id, the original of each row that repeats one of an older file. The rows are of one feed."""
    # By id, the files that have the row or a repeat of it.
    files = {row.id: facts.files[row.id] for row in rows if row.id in facts.files}

    def record(row: Row) -> Hashable:
        return row.value, row.source_id, facts.details.get(row.id)

    def may_repeat(row: Row, original: Row) -> bool:
        # An import stores an equal row only if its file has one more.
        is_equal = record(row) == record(original)
        # Two rows of one file are two records.
        share_a_file = not files[row.id].isdisjoint(files[original.id])
        return row.span == original.span and not is_equal and not share_a_file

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
