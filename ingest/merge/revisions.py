"""Finds the rows that their own feed has superseded under another name."""

from bisect import bisect_left, insort
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter

from ingest.catalog import IN_BED
from ingest.feeds import Form
from ingest.instants import DAY, MINUTE, SECOND
from ingest.merge import entries, rules
from ingest.merge.copies import Originals
from ingest.merge.intervals import Cover, stretches
from ingest.merge.rows import TOLERANCE, Facts, Row, grouped, is_close
from ingest.models import Kind
from ingest.verdicts import Verdict

# Limits the work when thousands of one source's samples overlap. Condensed samples lie side by side.
MAX_OVERLAPPING = 20

_start = attrgetter("start")
_span = attrgetter("span")
_source = attrgetter("source_id")


def revised(rows: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """A sender's nights, workouts and buckets whose time a later delivery of the same kind covers."""
    revisable = [row for row in rows if row.form == Form.SESSION or row.is_bucket]
    for alike in grouped(revisable, lambda row: _revision_key(row, facts)).values():
        for overlapping in stretches(alike, _span):
            if len(overlapping) == 1:
                continue
            for row in _revised_among(overlapping):
                if not facts.has_entries or _has_later_version(row, overlapping, facts):
                    yield row


def _has_later_version(bucket: Row, overlapping: Sequence[Row], facts: Facts) -> bool:
    """Whether a later bucket of its time holds the same entries. One from another app adds to it instead."""
    for other in _at_the_same_time(overlapping, [bucket]):
        if (other.delivery or 0) <= (bucket.delivery or 0):
            continue
        # The same value under another name is taken for an app that was renamed.
        if entries.may_share(bucket, other, facts) or is_close(bucket.value or 0, other.value or 0):
            return True
    return False


def _revision_key(row: Row, facts: Facts) -> Hashable:
    """What a row must share with another to be a version of it."""
    origin = row.feed, row.form, row.source_id
    if row.kind == Kind.WORKOUT:
        return origin, facts.details[row.id]
    if facts.rule == "sleep":
        return origin, row.feed.sends_time_in_bed_alone and row.value == IN_BED
    if not row.is_bucket:
        return origin
    if row.feed.merges_sources:
        # A later version of the bucket may name more sources.
        return row.feed, row.form, row.length, row.records
    return origin, row.length, row.records


def _revised_among(overlapping: Sequence[Row]) -> Iterator[Row]:
    """Go through the deliveries, oldest first, and yield the rows that each one takes the place of."""
    standing: list[Row] = []
    for _, delivered in sorted(grouped(overlapping, lambda row: row.delivery or 0).items()):
        covered = _at_the_same_time(standing, delivered)
        # The second round finds the stages of an old night that lie outside the new one.
        covered = _at_the_same_time(standing, delivered + covered)
        yield from covered
        covered_ids = {row.id for row in covered}
        standing = [row for row in standing if row.id not in covered_ids] + delivered


def edited(rows: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """The rows that a newer file lacks, where it has another row of their source for that time instead."""
    editable = [row for row in rows if row.feed.has_edits and row.id in facts.files]
    for alike in grouped(editable, lambda row: (row.feed, facts.source_names.get(row.source_id))).values():
        by_newest_file = grouped(alike, lambda row: max(facts.files[row.id]))
        for file, old_rows in by_newest_file.items():
            later = [row for newer in by_newest_file if newer > file for row in by_newest_file[newer]]
            versions = [row for row in later if file not in facts.files[row.id]]
            if not versions:
                continue
            starts = {row.start for row in versions}
            yield from (row for row in old_rows if row.start in starts)
            covered = _at_the_same_time(old_rows, versions)
            # The second round finds the stages of an old night that lie outside the new one.
            yield from _at_the_same_time(old_rows, versions + covered)


def outgrown(rows: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """The earlier versions of a total that ends when it is sent, and grows with each delivery."""
    if facts.rule != "sum":
        return
    totals = []
    for row in rows:
        if row.feed.has_growing_totals and row.form == Form.INTERVAL and not row.records:
            totals.append(row)
    for versions in grouped(totals, _start).values():
        latest = max(versions, key=lambda row: (row.delivery or 0, row.length))
        for version in versions:
            if MINUTE < version.length < latest.length:
                yield version


def _at_the_same_time(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    """The rows that cover the same time as one of the others: the middle of one is inside the other."""
    middles = sorted(other.middle for other in others)
    cover = Cover(other.span for other in others)
    matches = []
    for row in rows:
        holds_a_middle = bisect_left(middles, row.start) < bisect_left(middles, row.end)
        if holds_a_middle or cover.within(row.middle, row.middle + 1):
            matches.append(row)
    return matches


def succeeded(rows: Sequence[Row], facts: Facts) -> dict[int, Verdict]:
    """By id, the verdicts for the phone's deleted and restored rows that later ones stand for.

    The phone condenses a workout's short samples into long ones, and some apps write theirs anew.
    """
    verdicts: dict[int, Verdict] = {}

    deleted = [row for row in rows if row.is_deleted]
    for long_sample, parts in _condensed(deleted, rows, facts):
        # A deleted sample is missing unless the long one makes up for it.
        if facts.rule != "sum" or _makes_up_for(long_sample, parts):
            for part in parts:
                verdicts[part.id] = Verdict.REPLACED
    for row_id in _rewritten(deleted, rows, facts):
        verdicts[row_id] = Verdict.REPLACED

    restored = [row for row in rows if row.restored]
    not_deleted = [row for row in rows if not row.is_deleted]
    for _, parts in _condensed(restored, not_deleted, facts):
        for part in parts:
            verdicts[part.id] = Verdict.PART
    return verdicts


def restored_and_rewritten(rows: Sequence[Row], facts: Facts) -> dict[int, Row]:
    """By the id of a restored row, the row that its source has written since in its place."""
    restored = [row for row in rows if row.restored]
    return _rewritten(restored, [row for row in rows if not row.is_deleted], facts)


def _rewritten(old_rows: Sequence[Row], rows: Sequence[Row], facts: Facts) -> dict[int, Row]:
    """By the id of an old row, the row that its source has written in its place."""
    if not old_rows:
        return {}
    first_id = min(row.id for row in old_rows)
    later = Originals(facts, [row for row in rows if row.id > first_id])
    return later.pair(old_rows, lambda old, new: _came_later(old, new, facts))


def _condensed(old_rows: Sequence[Row], rows: Sequence[Row], facts: Facts) -> Iterator[tuple[Row, list[Row]]]:
    """Each long sample among the rows, with the old rows of its source that it has taken the place of."""
    quantities = [row for row in old_rows if row.kind == Kind.QUANTITY]
    if not quantities:
        return
    rows_by_source = grouped(rows, _source)
    for source_id, parts in grouped(quantities, _source).items():
        for long_sample, inside in _containing(rows_by_source.get(source_id, []), parts):
            yield long_sample, [part for part in inside if _may_condense(part, long_sample, facts)]


def _containing(rows: Sequence[Row], parts: Sequence[Row]) -> Iterator[tuple[Row, list[Row]]]:
    """Each row of up to a day, with the shorter parts that lie inside it.

    It goes through time once. Where too many rows overlap, those that end first are left out.
    """
    shortest = min(part.length for part in parts)
    long_rows = [row for row in rows if shortest + SECOND <= row.length <= DAY]
    not_begun = deque(sorted(long_rows, key=_start))
    # The rows that have begun and may have more parts, in the order of their ends.
    running: list[Row] = []
    parts_by_id: dict[int, list[Row]] = defaultdict(list)
    for part in sorted(parts, key=_start):
        while not_begun and not_begun[0].start - SECOND <= part.start:
            insort(running, not_begun.popleft(), key=attrgetter("end", "id"))
        del running[: bisect_left(running, part.start, key=attrgetter("end"))]
        for row in running[:-MAX_OVERLAPPING]:
            # It would seem to make up for its parts if it kept only those that it has so far.
            parts_by_id.pop(row.id, None)
        del running[:-MAX_OVERLAPPING]
        for row in running:
            if _ends_inside(part, row):
                parts_by_id[row.id].append(part)
    for row in long_rows:
        if row.id in parts_by_id:
            yield row, parts_by_id[row.id]


def _ends_inside(part: Row, row: Row) -> bool:
    """Whether the part is the shorter of the two, and ends no more than a second after the row."""
    return part.length + SECOND <= row.length and part.end <= row.end + SECOND


def _may_condense(part: Row, long_sample: Row, facts: Facts) -> bool:
    if _came_later(part, long_sample, facts):
        return True
    # A long sample may come just before its parts' deletion. One that was deleted with them replaces none.
    has_stood = long_sample.is_on_the_phone or part.verdict in (Verdict.REPLACED, Verdict.PART)
    return has_stood and long_sample.id > part.id


def _came_later(old: Row, new: Row, facts: Facts) -> bool:
    """Whether the old row's source sent the new one with the old one's deletion, or after it."""
    if new.source_id != old.source_id:
        return False
    if old.deletion_id is None and new.restored:
        # A takeout does not say when a restored row was deleted, so only the phone's own rows come after it.
        return False
    return new.id > max(old.id, facts.after_ids.get(old.deletion_id, 0))


def _makes_up_for(long_sample: Row, parts: Sequence[Row]) -> bool:
    total = rules.total(part.value or 0 for part in parts)
    return (long_sample.value or 0) >= total * (1 - TOLERANCE)
