"""Reads stored samples as the merge's rows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from database.bulk import execute
from ingest import feeds
from ingest.feeds import Form
from ingest.instants import SECOND
from ingest.merge import buckets
from ingest.merge.rows import Row
from ingest.metadata import join_metadata
from ingest.verdicts import COUNTED, LAST_COUNTED, Verdict

_COLUMNS = """feed, form, s.id, uuid, type_id, start_us, end_us, value, source_id, kind, imported_by_id,
    verdict, deletion_id, restored, delivery"""
SELECT = f"SELECT {_COLUMNS} FROM ingest_sample s"
IN_RANGE = "type_id = %s AND start_us >= %s AND start_us < %s"
# "+ 0" keeps the planner from using the indexes of imported and deleted rows.
IS_ON_THE_PHONE = "imported_by_id + 0 IS NULL AND deletion_id + 0 IS NULL AND restored IS NULL"
# A sender's bucket, or its point without an end.
IS_MARKED = f"COALESCE(form, {Form.SAMPLE}) >= {Form.POINT}"
# The samples with true times that count.
IS_PLAIN = f"verdict <= {LAST_COUNTED} AND NOT {IS_MARKED}"
_MARKED = f"""SELECT {_COLUMNS}, k.keys, metadata_values
    FROM ingest_sample s LEFT JOIN ingest_metadatakeys k ON k.id = metadata_keys_id
    WHERE {IN_RANGE} AND {IS_MARKED}"""
_IMPORTED_BY = Row._fields.index("imported_by_id")
_FORMS = {None: Form.SAMPLE} | {form.value: form for form in Form}


class Type(Protocol):
    """A SampleType, or what a query knows of one."""

    @property
    def id(self) -> int: ...
    @property
    def daily(self) -> str: ...
    @property
    def longest_us(self) -> int: ...
    @property
    def has_buckets(self) -> bool: ...


def as_rows(results: Iterable[Sequence[Any]]) -> list[Row]:
    """The merge's rows for the results of a query that starts with `SELECT` above."""
    return [Row(feeds.of_sample(row[0], row[_IMPORTED_BY]), _FORMS[row[1]], *row[2:]) for row in results]


def reach(sample_type: Type) -> int:
    """How far apart two rows can start and still bear on each other."""
    if sample_type.has_buckets and sample_type.longest_us >= buckets.SHORTEST_DAY:
        # A day's bucket moves by up to a day when the person's zone changes.
        return sample_type.longest_us + buckets.LONGEST_DAY
    return sample_type.longest_us + 2 * SECOND


def between(sample_type: Type, start: int, end: int) -> list[Row]:
    """Every row that starts in this time, hidden and deleted ones included."""
    params = [sample_type.id, start, end]
    plain = as_rows(execute(f"{SELECT} WHERE {IN_RANGE} AND NOT {IS_MARKED}", params))
    return plain + marked(sample_type, start, end)


def sent_around(sample_type: Type, start: int, end: int, zone: str) -> list[Row]:
    """The buckets and points that bear on this time, by start, with the times that they stand for."""
    rows = marked(sample_type, start - reach(sample_type), end + reach(sample_type))
    meant = []
    for row in buckets.as_meant(rows, sample_type.daily, zone):
        if row.verdict == Verdict.SINGLE:
            row = buckets.as_single(row)
        meant.append(row)
    return sorted(meant, key=lambda row: (row.start, row.uuid))


def counted_around(sample_type: Type, start: int, end: int, zone: str) -> list[Row]:
    """Like `sent_around`, but only the rows that count."""
    return [row for row in sent_around(sample_type, start, end, zone) if row.verdict in COUNTED]


def by_interval(rows: Iterable[Row], edges: Sequence[int]) -> dict[int, list[Row]]:
    """The rows whose middle lies between each two neighbouring edges, keyed by the index of the first."""
    rows_by_index = defaultdict(list)
    for row in rows:
        index = bisect_right(edges, row.middle) - 1
        if not 0 <= index < len(edges) - 1:
            continue
        # A day's total says nothing of its hours.
        if row.length <= 2 * (edges[index + 1] - edges[index]):
            rows_by_index[index].append(row)
    return rows_by_index


def marked(sample_type: Type, start: int, end: int) -> list[Row]:
    """The buckets and points that start in this time, hidden and deleted ones included."""
    if not sample_type.has_buckets:
        return []
    results = execute(_MARKED, [sample_type.id, start, end])
    return as_rows((*columns, _figures(keys, values)) for *columns, keys, values in results)


def _figures(keys: str | None, values: str | None) -> dict[str, float]:
    return {key: value for key, value in join_metadata(keys, values).items() if type(value) is float}
