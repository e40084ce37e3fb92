"""Gives each row of one type its verdict: whether it is shown, and if not, why."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from ingest import feeds
from ingest.feeds import Form
from ingest.merge import buckets, repeats, revisions, tombstones, versions
from ingest.merge.copies import Originals
from ingest.merge.rows import Facts, Row, grouped
from ingest.models import Kind
from ingest.verdicts import COUNTED, LISTED, Verdict


class Judgement:
    """The verdicts on some days' rows. Those near the edges may lack the rows that they depend on.

    Each step looks only at the rows that still count after the steps before it.
    """

    def __init__(self, rows: Sequence[Row], facts: Facts) -> None:
        self.facts = facts
        # By id. A row that is not here is simply shown.
        self.verdicts: dict[int, Verdict] = {}
        # By id, the deleted rows and tombstones that a DELETED_COPY repeats.
        self.repeats: dict[int, list[Row]] = {}
        # By id, the row that a COPY repeats.
        self.originals: dict[int, Row] = {}

        from_senders = self._read_as_meant([row for row in rows if _is_from_a_sender(row)])
        by_id = {row.id: row for row in [*rows, *from_senders]}
        # The order of arrival must not decide between rows that are alike.
        rows = sorted(by_id.values(), key=self._fixed_order)

        self._mark_deleted(rows)
        self._mark_earlier_versions(self._counted(rows))
        # After that, since a night that was moved away revises nothing in its old place.
        self._mark(revisions.revised(self._counted(from_senders), facts), Verdict.REVISED)
        self._mark(revisions.outgrown(self._counted(from_senders), facts), Verdict.REVISED)
        self._mark_left_out(rows)

        singles = [row for row in rows if not row.is_bucket]
        gone = [row for row in singles if self._hides_its_copies(row)]
        self._mark_copies(self._counted(singles), gone)
        counted_buckets = [row for row in self._counted(rows) if row.is_bucket]
        if counted_buckets:
            self._mark_buckets(counted_buckets, self._counted(singles), gone)

    def shown_instead_of(self, row_id: int) -> Row | None:
        """The shown row that this one is a copy of, directly or through other copies."""
        original = None
        while self.verdicts.get(row_id) == Verdict.COPY:
            original = self.originals[row_id]
            row_id = original.id
        if self.verdicts.get(row_id, Verdict.SHOWN) not in LISTED:
            return None
        return original

    def _read_as_meant(self, rows: list[Row]) -> list[Row]:
        """Return senders' rows with the times that they stand for, and mark those that were no buckets."""
        sent_as = {row.id: row.form for row in rows}
        meant = buckets.as_meant(rows, self.facts.rule, self.facts.zone)
        for row in meant:
            if row.form != sent_as[row.id]:
                self.verdicts[row.id] = Verdict.SINGLE
        return meant

    def _mark_deleted(self, rows: Sequence[Row]) -> None:
        for row in rows:
            if row.is_deleted:
                self.verdicts[row.id] = Verdict.DELETED
        from_the_phone = [row for row in rows if row.feed is feeds.PHONE]
        self.verdicts.update(revisions.succeeded(from_the_phone, self.facts))
        self._mark_as_copies(revisions.restored_and_rewritten(from_the_phone, self.facts))

    def _mark_earlier_versions(self, rows: Sequence[Row]) -> None:
        """Hide the rows that a newer file has replaced, and those whose record has a later version."""
        if self.facts.files:
            self._mark(revisions.edited(rows, self.facts), Verdict.REVISED)
        # Those just marked are included, since every version must go when the latest is deleted.
        for row, latest in versions.outdated(rows, self.facts):
            if all(part.is_deleted for part in latest):
                # So that it is removed with them, and does not show once they have expired.
                self._hide_with(row.id, latest)
            else:
                self.verdicts[row.id] = Verdict.REVISED

    def _mark_left_out(self, rows: Sequence[Row]) -> None:
        for row in self._counted(rows):
            # Hiding a dose that was logged here would make it due again, and it might be taken twice.
            is_logged_dose = row.feed is feeds.BY_HAND and row.kind == Kind.MEDICATION_DOSE
            if row.source_id in self.facts.left_out and not is_logged_dose:
                self.verdicts[row.id] = Verdict.LEFT_OUT

    def _hides_its_copies(self, row: Row) -> bool:
        if row.is_deleted:
            # After a large deletion the copies may be all that is left of a wiped phone.
            return row.deletion_id not in self.facts.large
        return self.verdicts.get(row.id) == Verdict.LEFT_OUT

    def _mark_copies(self, rows: list[Row], gone: list[Row]) -> None:
        """Hide the rows that repeat a better feed's. `gone` are the deleted and left-out rows."""
        shown = Originals(self.facts)
        hidden = Originals(self.facts, gone)
        expired = Originals(self.facts, self.facts.tombstones, any_value=True)
        for _, of_feed in sorted(grouped(rows, self._turn).items()):
            repeated = repeats.across_files(of_feed, self.facts)
            unpaired = _without(of_feed, repeated)

            # A row is paired with one that is shown before one that is gone.
            copies = shown.pair(unpaired)
            self._mark_as_copies(copies)
            unpaired = _without(unpaired, copies)

            if of_feed[0].feed.mirrors_a_phone:
                for originals in (hidden, expired):
                    copies = originals.pair(unpaired, self._may_hide)
                    for row_id, original in copies.items():
                        self._hide_with(row_id, [original])
                    unpaired = _without(unpaired, copies)
            shown.add(unpaired)

            # A repeat is hidden for the same reason as its original, if that is hidden.
            for row_id, original in repeated.items():
                self.verdicts[row_id] = self.verdicts.get(original.id, Verdict.COPY)
                self.originals[row_id] = original
                self.repeats[row_id] = self.repeats.get(original.id, [])

    def _turn(self, row: Row) -> tuple[int, bool, Form, str]:
        """A key that sorts the best feed first. A row is paired only with those of earlier turns."""
        if row.form == Form.POINT:
            # A sender may name a point's source differently from one of its versions to the next.
            return row.feed.rank, False, row.form, self.facts.source_names.get(row.source_id, "")
        return row.feed.rank, True, row.form, ""

    def _may_hide(self, row: Row, gone: Row) -> bool:
        """Whether a row is hidden with its original. A worse feed has no say over a better one."""
        if gone.id in self.facts.traces and not tombstones.may_hide(gone, row, self.facts):
            return False
        return gone.feed.rank < row.feed.rank

    def _mark_buckets(self, rows: list[Row], singles: list[Row], gone: list[Row]) -> None:
        """Mark the buckets that are single readings, that hold what is gone, or that have finer rows."""
        # What was typed into the console is in no app's buckets.
        singles = [row for row in singles if not row.feed.is_only_here]
        lone_readings = list(buckets.lone_readings(rows, singles, self.facts.rule))
        self._mark(lone_readings, Verdict.SINGLE)
        rows = [row for row in rows if row.id not in self.verdicts]

        # Samples that were replaced are still in a bucket, but so is what replaced them.
        missing = [row for row in gone if self.verdicts[row.id] != Verdict.REPLACED]
        missing = sorted(missing + self.facts.tombstones, key=attrgetter("start"))
        for bucket, inside in buckets.repeating(rows, missing, singles, self.facts):
            expired = [row for row in inside if row.id in self.facts.traces]
            if len(expired) < len(inside) or tombstones.may_hide_bucket(expired, bucket, self.facts):
                self._hide_with(bucket.id, inside)

        listed = singles + [buckets.as_single(row) for row in lone_readings]
        self._mark_as_copies(buckets.of_renamed_sources(self._counted(rows), singles, self.facts))
        self._mark(buckets.covered(self._counted(rows), listed, self.facts), Verdict.COVERED)

    def _hide_with(self, row_id: int, originals: list[Row]) -> None:
        """Hide a row because the rows that it repeats are deleted or left out."""
        if all(self.verdicts.get(original.id) == Verdict.LEFT_OUT for original in originals):
            self.verdicts[row_id] = Verdict.LEFT_OUT
        else:
            self.verdicts[row_id] = Verdict.DELETED_COPY
        self.repeats[row_id] = [row for row in originals if row.is_deleted or row.id in self.facts.traces]

    def _mark_as_copies(self, originals: dict[int, Row]) -> None:
        for row_id, original in originals.items():
            self.verdicts[row_id] = Verdict.COPY
            self.originals[row_id] = original

    def _mark(self, rows: Iterable[Row], verdict: Verdict) -> None:
        for row in rows:
            self.verdicts[row.id] = verdict

    def _fixed_order(self, row: Row) -> tuple[Any, ...]:
        """A sort key. An import draws the UUIDs of a file's rows, so what those rows say comes first."""
        content: tuple[Any, ...] = ()
        if row.feed.comes_in_files:
            files = sorted(self.facts.files.get(row.id, ()))
            content = row.value or 0, self.facts.source_names.get(row.source_id, ""), files
        return row.start, row.end, content, row.uuid

    def _counted(self, rows: Sequence[Row]) -> list[Row]:
        """The rows that no step has hidden so far."""
        verdicts = self.verdicts
        return [row for row in rows if row.id not in verdicts or verdicts[row.id] in COUNTED]


def _is_from_a_sender(row: Row) -> bool:
    return row.feed is not feeds.PHONE and not row.feed.comes_in_files


def _without(rows: list[Row], pairs: dict[int, Row]) -> list[Row]:
    return [row for row in rows if row.id not in pairs]
