"""Gives each row of one type its verdict."""

from collections.abc import Hashable, Iterable, Sequence
from operator import attrgetter

from ingest import feeds
from ingest.feeds import Feed, Form
from ingest.merge import buckets, revisions
from ingest.merge.copies import Originals
from ingest.merge.rows import Facts, Row, grouped
from ingest.verdicts import LAST_COUNTED, Verdict

_start, _lane = attrgetter("start"), attrgetter("lane")


class Judgement:
    """The verdicts on some days' rows. Those near the edges may lack the rows that they depend on."""

    def __init__(self, rows: Sequence[Row], facts: Facts) -> None:
        self.facts = facts
        # By id. A row that is not here is simply shown.
        self.verdicts: dict[int, Verdict] = {}
        # By id, the deleted rows that a DELETED_COPY repeats.
        self.repeats: dict[int, list[Row]] = {}

        sent = [row for row in rows if row.lane and row.feed != Feed.EXPORT]
        meant = {row.id: row for row in buckets.as_meant(sent, facts.rule, facts.zone)}
        self._mark((row for row in sent if row.form != meant[row.id].form), Verdict.SINGLE)
        # The order of arrival must not decide between rows that are alike.
        rows = sorted((meant.get(row.id, row) for row in rows), key=attrgetter("start", "end", "uuid"))
        sent = list(meant.values())

        self._mark((row for row in rows if row.is_deleted), Verdict.DELETED)
        self.verdicts |= revisions.succeeded([row for row in rows if not row.lane], facts)
        self._mark(revisions.revised(self._counted(sent), facts), Verdict.REVISED)
        self._mark(revisions.outgrown(self._counted(sent), facts), Verdict.REVISED)
        self._mark((row for row in self._counted(rows) if row.source_id in facts.left_out), Verdict.LEFT_OUT)
        self._mark(revisions.recorded_twice(self._counted(sent), facts), Verdict.COPY)

        singles = [row for row in rows if not row.lane or not row.is_bucket]
        gone = [row for row in singles if self._hides_its_copies(row)]
        self._copies(self._counted(singles), gone)
        if sent_buckets := [row for row in self._counted(sent) if row.is_bucket]:
            # What was typed into the console is in no app's buckets.
            self._buckets(sent_buckets, gone, [r for r in self._counted(singles) if r.feed != Feed.BY_HAND])

    def _mark(self, rows: Iterable[Row], verdict: Verdict) -> None:
        self.verdicts |= {row.id: verdict for row in rows}

    def _counted(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if self.verdicts.get(row.id, 0) <= LAST_COUNTED]

    def _hides_its_copies(self, row: Row) -> bool:
        if row.is_deleted:
            return row.deletion_id not in self.facts.large
        return self.verdicts.get(row.id) == Verdict.LEFT_OUT

    def _hide_with(self, row: Row, gone: list[Row]) -> None:
        is_left_out = all(self.verdicts.get(one.id) == Verdict.LEFT_OUT for one in gone)
        self.verdicts[row.id] = Verdict.LEFT_OUT if is_left_out else Verdict.DELETED_COPY
        self.repeats[row.id] = [one for one in gone if one.is_deleted]

    def _copies(self, rows: list[Row], gone: list[Row]) -> None:
        """Lane by lane, best first. A row is paired with one that is shown before one that is gone."""
        names = self.facts.source_names

        def record(row: Row) -> Hashable:
            return row.start, row.end, row.value, row.source_id, self.facts.details.get(row.id)

        # An import stores an equal row only if its file has one more (`store.exports`), so it is no copy.
        exported = sorted((row for row in rows if row.feed == Feed.EXPORT), key=_lane, reverse=True)
        first_lanes = {record(row): row.lane for row in exported}

        def lane(row: Row) -> tuple[int, bytes, str]:
            # Health Auto Export names a point's source differently from one version to the next.
            is_point = row.lane and row.form == Form.POINT
            own = first_lanes[record(row)] if row.feed == Feed.EXPORT else row.lane
            return feeds.RANK[row.feed], own, names.get(row.source_id, "") if is_point else ""

        shown = Originals(self.facts)
        hidden = Originals(self.facts, gone), Originals(self.facts, self.facts.tombstones, any_value=True)
        for _, own in sorted(grouped(rows, lane).items()):
            for originals in (shown, *hidden) if own[0].feed in feeds.MIRRORS else (shown,):
                pairs = originals.pair(own, _may_be_copy if originals is shown else _may_follow)
                for row in (row for row in own if row.id in pairs):
                    if originals is shown:
                        self.verdicts[row.id] = Verdict.COPY
                    else:
                        self._hide_with(row, [pairs[row.id]])
                own = [row for row in own if row.id not in pairs]
            shown.add(own)

    def _buckets(self, rows: list[Row], gone: list[Row], singles: list[Row]) -> None:
        lone = list(buckets.lone_readings(rows, singles, self.facts.rule))
        self._mark(lone, Verdict.SINGLE)
        rows = [row for row in rows if row.id not in self.verdicts]
        # Samples that were replaced are still in a bucket, but so is what replaced them.
        gone = [row for row in gone if self.verdicts[row.id] != Verdict.REPLACED] + self.facts.tombstones
        for row, lost in buckets.repeating(rows, sorted(gone, key=_start), singles, self.facts):
            self._hide_with(row, lost)
        listed = singles + list(map(buckets.as_single, lone))
        self._mark(buckets.covered(self._counted(rows), listed, self.facts.rule), Verdict.COVERED)


def _may_be_copy(row: Row, original: Row) -> bool:
    """Two exports agree on times."""
    return row.span == original.span or row.feed != Feed.EXPORT or original.feed != Feed.EXPORT


def _may_follow(row: Row, gone: Row) -> bool:
    """Whether the row is hidden with its original. A worse feed has no say over a better one."""
    return feeds.RANK[gone.feed] < feeds.RANK[row.feed]
