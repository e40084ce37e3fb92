"""Stores an import's samples slice by slice, and counts what became of each for the report."""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.batch import NewRoute, NewSample, NewSeries
from ingest.files.errors import ImportUndone
from ingest.files.report import ADDED, PRESENT, ROUTES, SERIES, Report
from ingest.files.slices import WorkoutSample
from ingest.models import Import
from ingest.store import streams
from ingest.store.conversion import usable_samples
from ingest.store.imports.files import FileWriter
from ingest.store.write import Write
from ingest.store.writing import settle, writing
from ingest.verdicts import Verdict

# How many rows of a type had an outcome.
Outcomes = Counter[tuple[str, str]]
DELETED = gettext_noop("deleted on the phone")
# A hidden row is stored too, and counts once its original is gone.
_OUTCOMES: dict[int | None, str] = {
    Verdict.COPY: PRESENT,
    Verdict.LEFT_OUT: gettext_noop("their source is left out"),
    Verdict.DELETED_COPY: DELETED,
    Verdict.DELETED: DELETED,
}


@contextmanager
def importing(run: Import) -> Iterator[Write]:
    """The transaction of one slice. Raises ImportUndone if the import should stop."""
    with writing(run.person_id) as write:
        if not Import.objects.filter(pk=run.pk, state__in=Import.NOT_UNDONE).exists():
            raise ImportUndone
        yield write


class SliceWriter:
    def __init__(self, run: Import, report: Report, scratch_file: IO[bytes]) -> None:
        self.run, self.report, self.scratch_file = run, report, scratch_file
        self.writer = FileWriter(run)

    def store(self, incoming: Sequence[NewSample], are_nested: bool = False) -> None:
        """Store one slice in one transaction."""
        counts: Outcomes = Counter()

        def skip(identifier: str, reason: str) -> None:
            counts[identifier, reason] += 1

        with importing(self.run) as write:
            incoming = usable_samples(write, incoming, skip)
            if are_nested:
                incoming = self.writer.not_seen_yet(write, incoming)
            added, pairs = self.writer.add(write, incoming)
            settle(write)
            # Each sample, the UUID that it is stored under, and what became of it.
            stored = [
                (sample, sample.uuid, _OUTCOMES.get(write.verdicts.get(sample.uuid), ADDED))
                for sample in added
            ]
            for sample, row in pairs:
                # A job that restarts finds the rows that it added before it was interrupted.
                usual = ADDED if row.imported_by_id == self.run.pk else PRESENT
                stored.append((sample, row.uuid, _OUTCOMES.get(row.verdict, usual)))
            counts.update((sample.traits.type, outcome) for sample, _, outcome in stored)
            for sample, uuid, outcome in stored:
                if isinstance(sample, WorkoutSample):
                    counts.update(self._add_streams(write, sample, uuid, outcome))
        # After the transaction, so that the report holds only what was committed.
        for (subject, outcome), rows in counts.items():
            self.report.count(subject, outcome, rows)

    def _add_streams(
        self, write: Write, workout: WorkoutSample, uuid: bytes, workout_outcome: str
    ) -> list[tuple[str, str]]:
        """Store the route and series under this UUID, and return what became of each."""
        new_points = []
        if workout.route:
            route = NewRoute(uuid, workout.route, imported=True)
            new_points.append((ROUTES, streams.add_routes(write, [route], self.run.pk)))
        for identifier, points in workout.series.items():
            line = NewSeries(uuid, identifier, catalog.entries()[identifier].unit, points, imported=True)
            new_points.append((SERIES, streams.add_series(write, [line], self.run.pk)))
        # Those of a skipped workout are skipped too.
        if workout_outcome not in (ADDED, PRESENT):
            return [(subject, workout_outcome) for subject, _ in new_points]
        return [(subject, ADDED if count else PRESENT) for subject, count in new_points]

    def defer_nested(self, nested: Sequence[NewSample]) -> None:
        """See `Slice.nested`."""
        if nested:
            pickle.dump(nested, self.scratch_file)

    def finish(self) -> None:
        self.scratch_file.seek(0)
        with suppress(EOFError):
            while True:
                # Safe to unpickle: only this process can write to the file, which has no name.
                self.store(pickle.load(self.scratch_file), are_nested=True)
