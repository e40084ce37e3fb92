"""Reads the versions of Health Connect's records for `merge.versions`. They may lie weeks apart."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from database.bulk import execute, select_in
from ingest import catalog
from ingest.days import stored
from ingest.days.files import Files
from ingest.feeds import Form, forms, health_connect, health_connect_export
from ingest.feeds.health_connect_ids import SERIES, record_key, uuid_by_id
from ingest.instants import DAY, SECOND
from ingest.merge.intervals import Cover
from ingest.merge.rows import Row, grouped
from ingest.merge.versions import FURTHEST_MOVE
from ingest.metadata import join_metadata
from ingest.models import DayCount, Deletion, SampleType
from ingest.models.imports import file_key
from ingest.store import sports
from ingest.store.write import Write
from ingest.verdicts import Verdict

_WEBHOOK, _EXPORT = health_connect.FEED.number, health_connect_export.FEED.number
# The webhook names these by their times, so it keeps a moved one beside the old one.
_SESSION_TYPES = (catalog.SLEEP, catalog.WORKOUT, *catalog.SPORT_DISTANCES.values())
# The rows that are judged reach beyond the days that were written to, and a night's rows beyond those.
_SEARCHED = FURTHEST_MOVE + 4 * DAY
_SAMPLES = f"""SELECT id, type_id, start_us, verdict, uuid FROM ingest_sample
    WHERE {stored.IN_RANGE} AND feed IN ({_WEBHOOK}, {_EXPORT}) AND form IS NULL"""
_SESSIONS = f"""SELECT s.id, type_id, start_us, verdict, k.keys, metadata_values
    FROM ingest_sample s JOIN ingest_metadatakeys k ON k.id = metadata_keys_id
    WHERE {stored.IN_RANGE} AND feed = {_WEBHOOK} AND form = {Form.SESSION}"""
_SECOND_IN_A_FILE_KEY = file_key(SECOND, 0)


class _Part(NamedTuple):
    """A sample of a record."""

    id: int
    type_id: int
    start: int
    verdict: int
    record: bytes


def judge_others_too(write: Write) -> None:
    """Have the other versions of the records on the touched days judged as well."""
    for type_id, days in list(write.unjudged.items()):
        for part in _affected(write, write.types.by_id[type_id], days):
            write.judge_again(part.type_id, [part.start])


def with_days_of_others(write: Write, sample_type: SampleType, days: set[int]) -> set[int]:
    """These UTC days, and those on which their records have other versions."""
    return days | {part.start // DAY for part in _affected(write, sample_type, days)}


def exist(write: Write, rows: list[Row]) -> bool:
    """Whether a record near these rows, which have one type, has several versions."""
    if not any(row.feed.number == _EXPORT for row in rows):
        return False
    return bool(around(write, write.types.by_id[rows[0].type_id], {row.start // DAY for row in rows}))


def around(write: Write, sample_type: SampleType, days: set[int]) -> list[list[list[Row]]]:
    """The records near these UTC days that have several versions. See `Facts.versions`."""
    records = {}
    for key, parts in grouped(_parts(write, sample_type, days), lambda part: part.record).items():
        if len(parts) > 1:
            records.update({part.id: key for part in parts})
    if not records:
        return []
    rows = stored.as_rows(select_in(f"{stored.SELECT} WHERE id", [], sorted(records)))
    # After a large deletion an earlier version may be all that is left of a wiped phone.
    large = set(Deletion.objects.filter(person=write.person, large=True).values_list("pk", flat=True))
    rows = [row for row in rows if not (row.is_deleted and row.deletion_id in large)]
    ages = _when_they_stood(write, rows)
    with_several = []
    for of_record in grouped(rows, lambda row: records[row.id]).values():
        by_age = grouped(of_record, lambda row: ages[row.id])
        if len(by_age) > 1:
            with_several.append([by_age[age] for age in sorted(by_age)])
    return with_several


def _when_they_stood(write: Write, rows: list[Row]) -> dict[int, int]:
    """By id, the key of the newest export that has the row, or its delivery's time on that scale."""
    added_by = {row.id: row.imported_by_id or 0 for row in rows if row.feed.comes_in_files}
    ages = {pk: max(keys) for pk, keys in Files(write.person.pk).of(added_by).items()}
    for row in rows:
        if not row.feed.comes_in_files:
            ages[row.id] = (row.delivery or 0) * _SECOND_IN_A_FILE_KEY // SECOND
    return ages


def _affected(write: Write, sample_type: SampleType, days: set[int]) -> list[_Part]:
    """The samples whose verdicts may depend on a version that is on these UTC days, or that was."""
    parts = _parts(write, sample_type, days)
    touched = {part.record for part in parts if part.start // DAY in days}
    # A version that was removed no longer says which record it was, so all that one may have hidden count.
    hidden = (Verdict.REVISED, Verdict.DELETED_COPY)
    return [part for part in parts if part.record in touched or part.verdict in hidden]


def _parts(write: Write, sample_type: SampleType, days: set[int]) -> list[_Part]:
    """Health Connect's samples around these UTC days. None are read if no record can have two versions."""
    if not sample_type.is_mixed or sample_type.identifier in SERIES:
        return []
    identifier, types = sample_type.identifier, [sample_type]
    if identifier in sports.TYPES:
        # A distance that moves into a ride or out of it changes its type.
        identifier = catalog.WALKING_DISTANCE
        types = list(filter(None, map(write.types.if_stored, sports.TYPES)))
    margin = _SEARCHED + stored.reach(sample_type)
    searched = Cover((day * DAY - margin, (day + 1) * DAY + margin) for day in days)
    if not days or not _may_have_versions(write, types, searched.intervals[0][0], searched.intervals[-1][1]):
        return []
    parts: list[_Part] = []
    for start, end in searched.intervals:
        for searched_type in types:
            parts += _read(identifier, [searched_type.pk, start, end])
    return parts


def _may_have_versions(write: Write, types: list[SampleType], start: int, end: int) -> bool:
    """Whether this time has the webhook's nights or workouts, or an export beside another or the webhook."""
    counted = DayCount.objects.filter(type__in=types, start_us__range=(start - DAY, end))
    feeds_by_type = defaultdict(set)
    for type_id, feed_number in counted.values_list("type", "feed").distinct():
        feeds_by_type[type_id].add(feed_number)
    # What this write has added is not in that table yet.
    for key in write.day_counts.samples:
        feeds_by_type[key.type_id].add(key.feed)
    feed_numbers = set()
    for sample_type in types:
        if sample_type.identifier in _SESSION_TYPES and _WEBHOOK in feeds_by_type[sample_type.pk]:
            return True
        feed_numbers |= feeds_by_type[sample_type.pk]
    if _EXPORT not in feed_numbers:
        return False
    files = Files(write.person.pk)
    exports = [pk for pk, run in files.imports.items() if run.is_takeout or run.file_kind == "health_connect"]
    return _WEBHOOK in feed_numbers or not files.is_one_file(exports)


def _read(identifier: str, type_and_span: list[int]) -> Iterator[_Part]:
    for pk, type_id, start, verdict, uuid in execute(_SAMPLES, type_and_span):
        yield _Part(pk, type_id, start, verdict, record_key(uuid))
    if identifier not in (catalog.SLEEP, catalog.WORKOUT, catalog.WALKING_DISTANCE):
        return
    for pk, type_id, start, verdict, keys, values in execute(_SESSIONS, type_and_span):
        if record := _record_in_metadata(identifier, keys, values):
            yield _Part(pk, type_id, start, verdict, record)


@lru_cache(maxsize=1)
def _record_in_metadata(identifier: str, keys: str, values: str) -> bytes | None:
    """The record's key. The last one is remembered, since a night's stages come one after another."""
    record_id = join_metadata(keys, values).get(forms.RECORD_ID)
    if not record_id:
        return None
    return record_key(uuid_by_id(identifier, record_id))
