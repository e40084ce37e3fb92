"""Reads the versions of Health Connect's records for `merge.versions`. They may lie weeks apart.

No index has a record's id, so the database searches those weeks. It returns only the rows that matter.
"""

from collections import defaultdict
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from database.bulk import execute, select_in
from ingest import catalog
from ingest.days import stored
from ingest.days.files import Files
from ingest.feeds import Form, forms, health_connect, health_connect_export
from ingest.feeds.health_connect_ids import SERIES, record_key, uuid_by_id
from ingest.feeds.uuids import PREFIX_BYTES
from ingest.instants import DAY, SECOND
from ingest.merge.intervals import Cover, Interval, merged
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
# A night's last stage starts up to a day after the night.
_SEARCHED = FURTHEST_MOVE + DAY
_HIDDEN = (Verdict.REVISED.value, Verdict.DELETED_COPY.value)
_SECOND_IN_A_FILE_KEY = file_key(SECOND, 0)

# In these queries `{types}` is a list of type ids, and each pair of parameters is a span of time.
_IN_SPAN = "type_id IN ({types}) AND start_us >= %s AND start_us < %s"
_FROM_SAMPLES = f"FROM ingest_sample WHERE {_IN_SPAN} AND feed IN ({_WEBHOOK}, {_EXPORT}) AND form IS NULL"
_SAMPLES = f"SELECT id, type_id, start_us, verdict, uuid {_FROM_SAMPLES}"
_HIDDEN_SAMPLES = f"{_SAMPLES} AND verdict IN {_HIDDEN}"
_RECORD_KEY = f"substr(uuid, {PREFIX_BYTES + 1})"
# "IS TRUE" keeps PostgreSQL from making it a join, which is slow while its statistics are stale.
_SAMPLES_OF_RECORDS = f"{_SAMPLES} AND ({_RECORD_KEY} IN (SELECT {_RECORD_KEY} {_FROM_SAMPLES})) IS TRUE"
_ORIGINS = f"SELECT DISTINCT imported_by_id {_FROM_SAMPLES} LIMIT 2"
_SESSIONS = f"""SELECT s.id, type_id, start_us, verdict, k.keys, metadata_values
    FROM ingest_sample s JOIN ingest_metadatakeys k ON k.id = metadata_keys_id
    WHERE {_IN_SPAN} AND feed = {_WEBHOOK} AND form = {Form.SESSION}"""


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
        for part in _Search(write, write.types.by_id[type_id], days).affected():
            write.judge_again(part.type_id, [part.start])


def with_days_of_others(write: Write, sample_type: SampleType, days: set[int]) -> set[int]:
    """These UTC days, and those on which their records have other versions."""
    return days | {part.start // DAY for part in _Search(write, sample_type, days).parts()}


def exist(write: Write, rows: list[Row]) -> bool:
    """Whether a record on the days of these rows, which have one type, has several versions."""
    if not any(row.feed.number == _EXPORT for row in rows):
        return False
    return bool(around(write, write.types.by_id[rows[0].type_id], {row.start // DAY for row in rows}))


def around(write: Write, sample_type: SampleType, days: set[int], margin: int = 0) -> list[list[list[Row]]]:
    """The records within `margin` of these UTC days that have several versions. See `Facts.versions`."""
    record_by_id = {}
    search = _Search(write, sample_type, days, margin)
    for parts in grouped(search.parts(), lambda part: part.record).values():
        if len(parts) > 1:
            record_by_id.update({part.id: part.record for part in parts})
    if not record_by_id:
        return []
    rows = stored.as_rows(select_in(f"{stored.SELECT} WHERE id", [], sorted(record_by_id)))
    # After a large deletion an earlier version may be all that is left of a wiped phone.
    large = set(Deletion.objects.filter(person=write.person, large=True).values_list("pk", flat=True))
    rows = [row for row in rows if not (row.is_deleted and row.deletion_id in large)]
    dates = _dates(write, rows)
    with_several = []
    for of_record in grouped(rows, lambda row: record_by_id[row.id]).values():
        by_date = grouped(of_record, lambda row: dates[row.id])
        if len(by_date) > 1:
            with_several.append([by_date[date] for date in sorted(by_date)])
    return with_several


def _dates(write: Write, rows: list[Row]) -> dict[int, int]:
    """By id, when the row was last seen: its newest export's key, or its delivery's time on that scale."""
    added_by = {row.id: row.imported_by_id or 0 for row in rows if row.feed.comes_in_files}
    dates = {pk: max(keys) for pk, keys in Files(write.person.pk).of(added_by).items()}
    for row in rows:
        if not row.feed.comes_in_files:
            dates[row.id] = (row.delivery or 0) * _SECOND_IN_A_FILE_KEY // SECOND
    return dates


class _Search:
    """Looks for the versions of the records that are on some UTC days, or within `margin` of them."""

    def __init__(self, write: Write, sample_type: SampleType, days: set[int], margin: int = 0) -> None:
        self.write = write
        self.identifier = sample_type.identifier
        self.types = [sample_type]
        # Empty if no record can have two versions, and nothing is read then.
        self.spans: list[Interval] = []
        if not days or not sample_type.is_mixed or self.identifier in SERIES:
            return
        if self.identifier in sports.TYPES:
            # A distance that moves into a ride or out of it changes its type.
            self.identifier = catalog.WALKING_DISTANCE
            self.types = list(filter(None, map(write.types.if_stored, sports.TYPES)))
        spans = merged((day * DAY - margin, (day + 1) * DAY + margin) for day in days)
        if self._may_have_versions(spans[0][0] - _SEARCHED, spans[-1][1] + _SEARCHED):
            self.spans = spans

    def parts(self) -> list[_Part]:
        """The samples of those records, in all their versions. Some that have only one are left out."""
        if self.identifier in (catalog.SLEEP, catalog.WORKOUT):
            # SQL cannot match the webhook's with an export's. There are few, so all are read.
            return self._of_records_in_spans(self._in_weeks(_SAMPLES) + self._sessions)
        # By id, since the weeks around two spans may overlap.
        parts = {part.id: part for part in self._of_records_in_spans(self._sessions)}
        for span in self.spans:
            weeks = _widened(span)
            if not self._is_one_origin(weeks):
                parts.update({part.id: part for part in self._samples(_SAMPLES_OF_RECORDS, *weeks, *span)})
        return list(parts.values())

    def affected(self) -> list[_Part]:
        """The samples whose verdicts may depend on a version that is on those days, or that was."""
        parts = self.parts()
        if self.spans and self._may_have_lost_a_version():
            # A row that was removed no longer says which record it was, so all that it may have hidden count.
            parts += self._in_weeks(_HIDDEN_SAMPLES)
            parts += [part for part in self._sessions if part.verdict in _HIDDEN]
        return parts

    @cached_property
    def _files(self) -> Files:
        return Files(self.write.person.pk)

    def _may_have_versions(self, start: int, end: int) -> bool:
        """Whether this time has the webhook's sessions, or an export beside another or the webhook."""
        counted = DayCount.objects.filter(type__in=self.types, start_us__range=(start - DAY, end))
        feeds_by_type = defaultdict(set)
        for type_id, feed_number in counted.values_list("type", "feed").distinct():
            feeds_by_type[type_id].add(feed_number)
        # What this write has added is not in that table yet.
        for key in self.write.day_counts.samples:
            feeds_by_type[key.type_id].add(key.feed)
        feed_numbers = set()
        for sample_type in self.types:
            if sample_type.identifier in _SESSION_TYPES and _WEBHOOK in feeds_by_type[sample_type.pk]:
                return True
            feed_numbers |= feeds_by_type[sample_type.pk]
        if _EXPORT not in feed_numbers:
            return False
        imports = self._files.imports
        exports = [pk for pk, run in imports.items() if run.is_takeout or run.file_kind == "health_connect"]
        return _WEBHOOK in feed_numbers or not self._files.is_one_file(exports)

    def _is_one_origin(self, span: Interval) -> bool:
        """Whether one export, or the webhook, added all samples of this time. Each has a record only once."""
        import_ids = [pk for (pk,) in self._query(_ORIGINS, *span)]
        return self._files.is_one_file(import_ids)

    def _may_have_lost_a_version(self) -> bool:
        """Whether the write may have removed a row, other than to replace it with one of the same record."""
        if self._has_sessions():
            # Another record may have taken a session's place.
            return True
        changes = self.write.day_counts.samples
        return any(change < 0 for key, change in changes.items() if key.type_id == self.types[0].pk)

    def _has_sessions(self) -> bool:
        return any(sample_type.identifier in _SESSION_TYPES for sample_type in self.types)

    def _of_records_in_spans(self, parts: list[_Part]) -> list[_Part]:
        """Those of the parts whose record has one in the spans."""
        cover = Cover(self.spans)
        records = {part.record for part in parts if cover.within(part.start, part.start + 1)}
        return [part for part in parts if part.record in records]

    def _weeks(self) -> list[Interval]:
        return merged(map(_widened, self.spans))

    def _in_weeks(self, sql: str) -> list[_Part]:
        parts = []
        for weeks in self._weeks():
            parts += self._samples(sql, *weeks)
        return parts

    def _samples(self, sql: str, *instants: int) -> list[_Part]:
        rows = self._query(sql, *instants)
        return [
            _Part(pk, type_id, start, verdict, record_key(uuid)) for pk, type_id, start, verdict, uuid in rows
        ]

    @cached_property
    def _sessions(self) -> list[_Part]:
        """The rows of the webhook's nights and workouts in all the weeks. Their metadata has the id."""
        if not self._has_sessions():
            return []
        parts = []
        for weeks in self._weeks():
            for pk, type_id, start, verdict, keys, values in self._query(_SESSIONS, *weeks):
                if record := _record_in_metadata(self.identifier, keys, values):
                    parts.append(_Part(pk, type_id, start, verdict, record))
        return parts

    def _query(self, sql: str, *instants: int) -> list[Any]:
        type_ids = ", ".join(str(sample_type.pk) for sample_type in self.types)
        return execute(sql.format(types=type_ids), instants)


def _widened(span: Interval) -> Interval:
    """The time in which the records of this span may have versions."""
    return span[0] - _SEARCHED, span[1] + _SEARCHED


@lru_cache(maxsize=1)
def _record_in_metadata(identifier: str, keys: str, values: str) -> bytes | None:
    """The record's key. The last one is remembered, since a night's stages come one after another."""
    record_id = join_metadata(keys, values).get(forms.RECORD_ID)
    if not record_id:
        return None
    return record_key(uuid_by_id(identifier, record_id))
