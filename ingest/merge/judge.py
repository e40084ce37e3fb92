"""Gives each row of one type its verdict."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

from ingest import feeds
from ingest.feeds import Form
from ingest.merge import buckets, repeats, revisions
from ingest.merge.copies import Originals
from ingest.merge.rows import Facts, Row, grouped
from ingest.verdicts import LAST_COUNTED, Verdict

_start = attrgetter("start")


class Judgement:
    """The verdicts on some days' rows. Those near the edges may lack the rows that they depend on."""

    def __init__(self, rows: Sequence[Row], facts: Facts) -> None:
        self.facts = facts
        # By id. A row that is not here is simply shown.
        self.verdicts: dict[int, Verdict] = {}
        # By id, the deleted rows that a DELETED_COPY repeats.
        self.repeats: dict[int, list[Row]] = {}

        sent = [row for row in rows if row.feed is not feeds.PHONE and not row.feed.comes_in_files]
        meant = {row.id: row for row in buckets.as_meant(sent, facts.rule, facts.zone)}
        self._mark((row for row in sent if row.form != meant[row.id].form), Verdict.SINGLE)
        # The order of arrival must not decide between rows that are alike.
        rows = sorted((meant.get(row.id, row) for row in rows), key=attrgetter("start", "end", "uuid"))
        sent = list(meant.values())

        self._mark((row for row in rows if row.is_deleted), Verdict.DELETED)
        self.verdicts |= revisions.succeeded([row for row in rows if row.feed is feeds.PHONE], facts)
        self._mark(revisions.revised(self._counted(sent), facts), Verdict.REVISED)
        self._mark(revisions.outgrown(self._counted(sent), facts), Verdict.REVISED)
        self._mark((row for row in self._counted(rows) if row.source_id in facts.left_out), Verdict.LEFT_OUT)
        self._mark(revisions.recorded_twice(self._counted(sent), facts), Verdict.COPY)

        singles = [row for row in rows if not row.is_bucket]
        gone = [row for row in singles if self._hides_its_copies(row)]
        self._copies(self._counted(singles), gone)
        if sent_buckets := [row for row in self._counted(sent) if row.is_bucket]:
            # What was typed into the console is in no app's buckets.
            self._buckets(sent_buckets, gone, [r for r in self._counted(singles) if not r.feed.is_only_here])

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
        """Hide the copies, feed by feed. A row is paired with one that is shown before one that is gone."""
        names = self.facts.source_names

        def turn(row: Row) -> tuple[int, bool, Form, str]:
            # A sender may name a point's source differently from one of its versions to the next.
            source = names.get(row.source_id, "") if row.form == Form.POINT else ""
            return row.feed.rank, row.form != Form.POINT, row.form, source

        shown = Originals(self.facts)
        hidden = Originals(self.facts, gone), Originals(self.facts, self.facts.tombstones, any_value=True)
        for _, of_turn in sorted(grouped(rows, turn).items()):
            repeated = repeats.across_files(of_turn, self.facts)
            own = [row for row in of_turn if row.id not in repeated]
            for originals in (shown, *hidden) if of_turn[0].feed.mirrors_a_phone else (shown,):
                pairs = originals.pair(own) if originals is shown else originals.pair(own, _may_follow)
                for row in (row for row in own if row.id in pairs):
                    if originals is shown:
                        self.verdicts[row.id] = Verdict.COPY
                    else:
                        self._hide_with(row, [pairs[row.id]])
                own = [row for row in own if row.id not in pairs]
            shown.add(own)
            # A repeat is hidden for the same reason as its original, if that is hidden.
            for row_id, original in repeated.items():
                self.verdicts[row_id] = self.verdicts.get(original.id, Verdict.COPY)
                self.repeats[row_id] = self.repeats.get(original.id, [])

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


def _may_follow(row: Row, gone: Row) -> bool:
    """Whether the row is hidden with its original. A worse feed has no say over a better one."""
    return gone.feed.rank < row.feed.rank
