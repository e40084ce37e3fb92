"""Stores a takeout's batches one by one, and counts what became of their rows for the report."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from django.utils.translation import gettext_noop

from accounts.people import adopt_zone
from ingest import catalog
from ingest.batch import Contents, NewSample, TakeoutBatch
from ingest.files.report import ADDED, CLINICAL, PRESENT, ROUTES, SERIES, Report
from ingest.importing import takeout_rows
from ingest.importing.storing import DELETED, importing
from ingest.merge.rows import grouped
from ingest.models import Import
from ingest.store import rings, samples
from ingest.store.imports import source_choices, takeouts
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.upgrades import repairs

TOTALS = gettext_noop("Totals from the Phone")
NOTES = gettext_noop("Notes")
MEDICINES = gettext_noop("Names of Medicines")
CHOICES = gettext_noop("Choices about Sources")
LEFT_OUT = gettext_noop("Workouts Left Out of Bests")
PLANS = gettext_noop("Medicine List")
DOSE_AUTHORS = gettext_noop("Who Logged Doses")
# In front, so that no shortening or editing of the name removes it.
UNVERIFIED = "unverified author "


class TakeoutWriter:
    def __init__(self, run: Import, report: Report) -> None:
        self.run, self.report = run, report
        self.has_begun = False
        # A stream may go on in later batches, and counts once.
        self.counted_streams: set[Hashable] = set()
        # Of the batch that is being stored.
        self.counts: Counter[tuple[str, str]] = Counter()

    def store(self, batch: TakeoutBatch) -> None:
        self.counts = Counter()
        with importing(self.run) as write:
            if not self.has_begun:
                self._begin(write, batch)
            synced, marked = takeouts.split(batch.contents)
            self._store_samples(write, batch.contents.samples)
            self._store_streams(write, synced, marked)
            self._add(write, TOTALS, Table.AGGREGATE, synced.aggregates)
            self._add(write, catalog.RINGS, Table.RING_DAY, synced.ring_days)
            added = rings.put_imported(write, marked.ring_days, self.run.pk)
            self._count(catalog.RINGS, added, len(marked.ring_days) - added)
            self._add(write, NOTES, Table.NOTE, self._with_authors(batch.notes))
            self._add(write, MEDICINES, Table.MEDICINE, batch.medicines)
            self._add(write, PLANS, Table.PLAN, self._with_authors(batch.medicine_plans))
            self._add(write, DOSE_AUTHORS, Table.DOSE_AUTHOR, self._with_authors(batch.dose_authors))
            self._add(write, LEFT_OUT, Table.LEFT_OUT, batch.left_out_of_bests)
            self._add(write, CLINICAL, Table.RECORD, self._with_authors(batch.typed_resources))
        # After the transaction, so that the report holds only what was committed.
        for (subject, outcome), rows in self.counts.items():
            self.report.count(subject, outcome, rows)

    def _begin(self, write: Write, batch: TakeoutBatch) -> None:
        """Store what every batch's header repeats."""
        adopt_zone(write.person, batch.time_zone)
        self._count(CHOICES, *source_choices.add(write, self.run, batch.source_choices))
        if batch.written_by:
            # The job waits for the person's lock, and so for the end of this import.
            repairs.queue_for_takeout(write.person, batch.written_by)
        self.has_begun = True

    def _store_samples(self, write: Write, incoming: Sequence[NewSample]) -> None:
        stored = samples.find(write, [sample.uuid for sample in incoming])
        deleted = {row.uuid for row in stored if row.is_deleted}
        from_files, others = [], []
        for sample in incoming:
            if sample.uuid in deleted:
                continue
            if sample.traits.feed.comes_in_files:
                from_files.append(sample)
            else:
                others.append(sample)
        is_new = takeout_rows.add(write, self.run, Table.SAMPLE, others)
        for of_feed in grouped(from_files, lambda sample: sample.traits.feed).values():
            for sample in takeouts.add_from_files(write, of_feed, self.run).added:
                is_new[sample.uuid] = True
        for sample in incoming:
            if sample.uuid in deleted:
                outcome = DELETED
            elif is_new.pop(sample.uuid, False):
                outcome = ADDED
            else:
                outcome = PRESENT
            self.counts[sample.traits.type, outcome] += 1

    def _store_streams(self, write: Write, synced: Contents, marked: Contents) -> None:
        routes = takeout_rows.add(write, self.run, Table.ROUTE, synced.routes)
        for route in marked.routes:
            points = takeouts.add_imported_routes(write, [route], self.run)
            routes.setdefault(route.workout, points > 0)
        series = takeout_rows.add(write, self.run, Table.SERIES, synced.series)
        for line in marked.series:
            points = takeouts.add_imported_series(write, [line], self.run)
            series.setdefault((line.workout, line.type), points > 0)
        for subject, streams in ((ROUTES, routes), (SERIES, series)):
            for key in streams.keys() - self.counted_streams:
                self.counts[subject, ADDED if streams[key] else PRESENT] += 1
            self.counted_streams.update(streams)

    def _add(self, write: Write, subject: str, table: Table, lines: Sequence[Any]) -> None:
        added = sum(takeout_rows.add(write, self.run, table, lines).values())
        self._count(subject, added, len(lines) - added)

    def _count(self, subject: str, added: int, present: int) -> None:
        self.counts[subject, ADDED] += added
        self.counts[subject, PRESENT] += present

    def _with_authors(self, entries: Sequence[Any]) -> list[Any]:
        """Anybody can write any name into a file, so only an admin's import keeps the names as they are."""
        signed = []
        for entry in entries:
            if self.run.by_admin or not entry.author or entry.author.startswith(UNVERIFIED):
                signed.append(entry)
            else:
                signed.append(entry._replace(author=f"{UNVERIFIED}“{entry.author[:500]}”"))
        return signed
