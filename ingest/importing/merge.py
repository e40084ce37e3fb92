"""Stores an import's samples slice by slice, and counts what became of each for the report.

A sample whose twin is uncertain is deferred to the end, so that an exact match later in the file can have
that twin first.
"""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from typing import IO

from ingest.batch import NewRoute, NewSample
from ingest.importing.errors import ImportUndone
from ingest.importing.report import ADDED, PRESENT, ROUTES, Report
from ingest.importing.slices import WorkoutSample
from ingest.models import Import
from ingest.store import streams
from ingest.store.conversion import convert_samples
from ingest.store.origins import ImportWriter
from ingest.store.samples import StoredSample
from ingest.store.writing import Write, writing

DELETED = "deleted on the phone"


class Stage(Enum):
    """The passes of an import, in order."""

    SURE = 1
    DOUBTFUL = 2
    # See Slice.nested.
    NESTED = 3


@contextmanager
def importing(run: Import) -> Iterator[Write]:
    """The transaction of one slice. Raises ImportUndone if the import should stop."""
    with writing(run.person_id) as write:
        if not Import.objects.filter(pk=run.pk, state__in=Import.NOT_UNDONE).exists():
            raise ImportUndone
        yield write


class Merge:
    def __init__(self, run: Import, own_prefix: bytes, report: Report, scratch_file: IO[bytes]) -> None:
        self.run, self.report, self.scratch_file = run, report, scratch_file
        self.writer = ImportWriter(run, {own_prefix})

    def store(self, found: Sequence[NewSample], stage: Stage = Stage.SURE) -> None:
        counts: Counter[tuple[str, str]] = Counter()
        with importing(self.run) as write:
            if unconvertible := convert_samples(write, found):
                counts.update(
                    (s.traits.type, unconvertible[s.traits]) for s in found if s.traits in unconvertible
                )
                found = [sample for sample in found if sample.traits not in unconvertible]
            if stage == Stage.NESTED:
                found = self.writer.not_seen_yet(write, found)
            result = self.writer.add(write, found, only_sure=stage == Stage.SURE)
            counts.update((sample.traits.type, ADDED) for sample in result.added)
            counts.update((sample.traits.type, self._outcome(twin)) for sample, twin in result.pairs)
            for sample in result.added:
                if sample.detail:
                    self._add_route(write, sample, sample.uuid, counts)
            for sample, twin in result.pairs:
                if sample.detail:
                    self._add_route(write, sample, None if twin.is_deleted else twin.uuid, counts)
        self.defer(result.doubtful, Stage.DOUBTFUL)
        # After the transaction, so that the report holds only what was committed.
        for (subject, outcome), rows in counts.items():
            self.report.count(subject, outcome, rows)

    def defer(self, found: Sequence[NewSample], stage: Stage) -> None:
        if found:
            pickle.dump((stage, found), self.scratch_file)

    def finish(self) -> None:
        for stage in (Stage.DOUBTFUL, Stage.NESTED):
            for found in self._deferred(stage):
                self.store(found, stage)

    def _deferred(self, wanted: Stage) -> Iterator[Sequence[NewSample]]:
        self.scratch_file.seek(0)
        with suppress(EOFError):
            while True:
                # Safe to unpickle: only this process can write to the file, which has no name.
                stage, found = pickle.load(self.scratch_file)
                if stage == wanted:
                    yield found

    def _outcome(self, twin: StoredSample) -> str:
        if twin.is_deleted:
            return DELETED
        # A job that restarts finds the rows that it added before it was interrupted.
        return ADDED if twin.imported_by_id == self.run.pk else PRESENT

    def _add_route(
        self, write: Write, sample: NewSample, workout: bytes | None, counts: Counter[tuple[str, str]]
    ) -> None:
        """`workout` is the UUID under which the sample is stored, or None if the phone deleted it."""
        if not isinstance(sample, WorkoutSample) or not sample.route:
            return
        if workout is None:
            counts[ROUTES, DELETED] += 1
        else:
            added = streams.add_routes(write, [NewRoute(workout, sample.route, True)], self.run.pk)
            counts[ROUTES, ADDED if added else PRESENT] += 1
