"""Finds the rows that their own feed has superseded under another name."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter

from ingest.catalog import IN_BED
from ingest.feeds import Form
from ingest.instants import DAY, MINUTE, SECOND
from ingest.merge import rules
from ingest.merge.copies import Originals
from ingest.merge.intervals import Cover, stretches
from ingest.merge.rows import TOLERANCE, Facts, Row, grouped
from ingest.models import Kind
from ingest.verdicts import Verdict

_start, _span, _source = attrgetter("start"), attrgetter("span"), attrgetter("source_id")


def revised(rows: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """A sender's nights, workouts and buckets whose time a later delivery of the same kind covers."""

    def kind(row: Row) -> Hashable:
        if row.kind == Kind.WORKOUT:
            return row.feed, row.form, row.source_id, facts.details[row.id]
        if facts.rule == "sleep":
            return row.feed, row.form, row.source_id, row.feed.sends_time_in_bed_alone and row.value == IN_BED
        return row.strand if row.is_bucket else (row.feed, row.form, row.source_id)

    revisable = (row for row in rows if row.form == Form.SESSION or row.is_bucket)
    for alike in grouped(revisable, kind).values():
        for stretch in (stretch for stretch in stretches(alike, _span) if len(stretch) > 1):
            standing: list[Row] = []
            for _, later in sorted(grouped(stretch, lambda row: row.delivery or 0).items()):
                # The second round finds the stages of an old night that lie outside the new one.
                gone = {row.id: row for row in _meeting(standing, later + _meeting(standing, later))}
                yield from gone.values()
                standing = [row for row in standing if row.id not in gone] + later


def outgrown(rows: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """Android's total of the current hour or day ends when it is sent, and grows with each delivery."""
    totals = (
        row
        for row in rows
        if facts.rule == "sum"
        and row.feed.has_growing_totals
        and row.form == Form.INTERVAL
        and not row.records
    )
    for versions in grouped(totals, _start).values():
        latest = max(versions, key=lambda row: (row.delivery or 0, row.length))
        yield from (row for row in versions if MINUTE < row.length < latest.length)


def recorded_twice(rows: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """Android passes on every app's record of a workout. Of those of one sport, the longest is shown."""
    workouts = (row for row in rows if row.kind == Kind.WORKOUT and row.form == Form.SESSION)
    for alike in grouped(workouts, lambda row: (row.feed, row.form, facts.details[row.id])).values():
        for stretch in stretches(alike, _span):
            shown: list[Row] = []
            for row in sorted(stretch, key=lambda row: (-row.length, row.uuid)):
                if _meeting([row], shown):
                    yield row
                else:
                    shown.append(row)


def _meeting(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    """The rows that cover the same time as one of the others: the middle of one is inside the other."""
    middles, cover = sorted(other.middle for other in others), Cover(map(_span, others))
    return [
        row
        for row in rows
        if cover.within(row.middle, row.middle + 1)
        or bisect_left(middles, row.start) < bisect_left(middles, row.end)
    ]


def succeeded(rows: Sequence[Row], facts: Facts) -> dict[int, Verdict]:
    """Verdicts for the phone's deleted and restored rows that later ones stand for.

    HealthKit condenses a workout's short samples into long ones, and some apps write theirs anew.
    """
    deleted, restored = [row for row in rows if row.is_deleted], [row for row in rows if row.restored]

    def came_later(old: Row, new: Row) -> bool:
        # A takeout does not say when a restored row was deleted, so only the phone's own rows come after it.
        is_known = old.deletion_id is not None or not new.restored
        last_before = max(old.id, facts.after_ids.get(old.deletion_id, 0))
        return is_known and new.source_id == old.source_id and new.id > last_before

    def condenses(old: Row, new: Row) -> bool:
        """A long sample may come just before its parts' deletion. One deleted with them replaces none."""
        stood = new.is_on_the_phone or old.verdict in (Verdict.REPLACED, Verdict.PART)
        return came_later(old, new) or (stood and new.id > old.id)

    found: dict[int, Verdict] = {}
    live = [row for row in rows if not row.is_deleted]
    for old, new, inside, copy in (
        (deleted, rows, Verdict.REPLACED, Verdict.REPLACED),
        (restored, live, Verdict.PART, Verdict.COPY),
    ):
        for long, parts in _containing(new, old):
            parts = [part for part in parts if condenses(part, long)]
            least = rules.total(part.value or 0 for part in parts) * (1 - TOLERANCE)
            # A deleted sample is missing unless the long one makes up for it.
            if old is restored or facts.rule != "sum" or (long.value or 0) >= least:
                found |= {part.id: inside for part in parts}
        if old:
            first = min(row.id for row in old)
            rewritten = Originals(facts, (row for row in new if row.id > first)).pair(old, came_later)
            found |= dict.fromkeys(rewritten, copy)
    return found


def _containing(rows: Sequence[Row], parts: Sequence[Row]) -> Iterator[tuple[Row, list[Row]]]:
    """Each row of up to a day, with the shorter parts of its source that lie inside it."""
    by_source = grouped(sorted((part for part in parts if part.kind == Kind.QUANTITY), key=_start), _source)
    shortest = min((part.length for part in parts), default=DAY)
    for row in rows:
        if shortest + SECOND <= row.end - row.start <= DAY and (own := by_source.get(row.source_id)):
            near = own[
                bisect_left(own, row.start - SECOND, key=_start) : bisect_right(own, row.end, key=_start)
            ]
            yield (
                row,
                [one for one in near if one.length + SECOND <= row.length and one.end <= row.end + SECOND],
            )
