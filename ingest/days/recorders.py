"""Reads a cumulative type's samples, grouped by what recorded them and how they arrived."""

from collections import defaultdict
from operator import itemgetter
from typing import NamedTuple

from database.bulk import Row, execute
from ingest import feeds
from ingest.days import stored
from ingest.days.files import Files
from ingest.feeds import Feed
from ingest.merge.rows import grouped
from ingest.merge.rules import Reading
from ingest.models import Kind, SampleType
from ingest.verdicts import Verdict

_SAMPLES = f"""SELECT start_us, end_us, value, source_id, device_id, CAST(user_entered AS INTEGER) {{}}
    FROM ingest_sample WHERE {stored.IN_RANGE} AND kind = {Kind.QUANTITY} AND value IS NOT NULL
        AND {stored.IS_PLAIN}"""
# How each sample arrived, and its id.
_ARRIVAL = f", feed, form, imported_by_id, CASE WHEN verdict = {Verdict.PART} THEN 1 END, id"
# The three parts of a row of that query.
_reading, _recorder_columns, _sample_id = itemgetter(slice(3)), itemgetter(slice(3, -1)), itemgetter(-1)


class Recorder(NamedTuple):
    source_id: int
    device_id: int | None
    by_hand: bool
    feed: Feed
    form: int | None
    # Its samples are parts of longer ones, and are weighed against those.
    is_part: bool
    # The keys of the imported files that have its samples. Empty if that makes no difference.
    files: frozenset[int] = frozenset()


ByRecorder = dict[Recorder, list[Reading]]


def read(sample_type: SampleType, start: int, end: int, files: Files) -> ByRecorder:
    """The samples that count and may reach into this time. Buckets and points are not among them."""
    params = [sample_type.pk, start - sample_type.longest_us, end]
    if sample_type.is_mixed:
        return _of_any_feed(execute(_SAMPLES.format(_ARRIVAL), params), files)
    return _of_the_phone(execute(_SAMPLES.format(""), params))


def _of_the_phone(rows: list[Row]) -> ByRecorder:
    """For a type that only the phone has. Every batch of a backfill comes here, so it reads the least."""
    readings = defaultdict(list)
    for start, end, value, source_id, device_id, by_hand in rows:
        readings[source_id, device_id, by_hand].append((start, end, value))
    by_recorder: ByRecorder = defaultdict(list)
    for (source_id, device_id, by_hand), of_recorder in readings.items():
        by_recorder[Recorder(source_id, device_id, by_hand, feeds.PHONE, None, is_part=False)] = of_recorder
    return by_recorder


def _of_any_feed(all_rows: list[Row], files: Files) -> ByRecorder:
    groups = []
    import_by_sample: dict[int, int] = {}
    for columns, rows in grouped(all_rows, _recorder_columns).items():
        source_id, device_id, by_hand, feed_number, form, import_id, is_part = columns
        feed = feeds.of_sample(feed_number, import_id)
        groups.append((Recorder(source_id, device_id, by_hand, feed, form, bool(is_part)), rows))
        if feed.comes_in_files:
            import_by_sample |= dict.fromkeys(map(_sample_id, rows), import_id)
    files_by_sample = files.where_several(import_by_sample)

    by_recorder: ByRecorder = defaultdict(list)
    for recorder, rows in groups:
        if not files_by_sample:
            by_recorder[recorder] += map(_reading, rows)
            continue
        by_files = grouped(rows, lambda row: files_by_sample.get(_sample_id(row), frozenset()))
        for file_keys, rows_of_files in by_files.items():
            by_recorder[recorder._replace(files=file_keys)] += map(_reading, rows_of_files)
    return by_recorder
