"""Stores an import's samples slice by slice, and counts what became of each for the report."""

import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO

from ingest.batch import NewRoute, NewSample
from ingest.files.errors import ImportUndone
from ingest.files.report import ADDED, PRESENT, ROUTES, Report
from ingest.files.slices import WorkoutSample
from ingest.models import Import
from ingest.store import streams
from ingest.store.conversion import convert_samples
from ingest.store.imports.exports import ExportWriter
from ingest.store.write import Write
from ingest.store.writing import settle, writing
from ingest.verdicts import Verdict

DELETED = "deleted on the phone"
# A hidden row is stored too, and counts once its original is gone.
_OUTCOMES: dict[int | None, str] = {
    Verdict.COPY: PRESENT,
    Verdict.LEFT_OUT: "their source is left out",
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
        self.writer = ExportWriter(run)

    def store(self, found: Sequence[NewSample], are_nested: bool = False) -> None:
        counts: Counter[tuple[str, str]] = Counter()
        with importing(self.run) as write:
            if unconvertible := convert_samples(write, found):
                counts.update(
                    (s.traits.type, unconvertible[s.traits]) for s in found if s.traits in unconvertible
                )
                found = [sample for sample in found if sample.traits not in unconvertible]
            added, pairs = self.writer.add(
                write, self.writer.not_seen_yet(write, found) if are_nested else found
            )
            settle(write)
            stored = [(one, one.uuid, _OUTCOMES.get(write.verdicts.get(one.uuid), ADDED)) for one in added]
            for sample, row in pairs:
                # A job that restarts finds the rows that it added before it was interrupted.
                usual = ADDED if row.imported_by_id == self.run.pk else PRESENT
                stored.append((sample, row.uuid, _OUTCOMES.get(row.verdict, usual)))
            counts.update((sample.traits.type, outcome) for sample, _, outcome in stored)
            for sample, uuid, outcome in stored:
                if isinstance(sample, WorkoutSample) and sample.route:
                    points = streams.add_routes(write, [NewRoute(uuid, sample.route, True)], self.run.pk)
                    counts[
                        ROUTES, outcome if outcome not in (ADDED, PRESENT) else ADDED if points else PRESENT
                    ] += 1
        # After the transaction, so that the report holds only what was committed.
        for (subject, outcome), rows in counts.items():
            self.report.count(subject, outcome, rows)

    def defer_nested(self, found: Sequence[NewSample]) -> None:
        """See `Slice.nested`."""
        if found:
            pickle.dump(found, self.scratch_file)

    def finish(self) -> None:
        self.scratch_file.seek(0)
        with suppress(EOFError):
            while True:
                # Safe to unpickle: only this process can write to the file, which has no name.
                self.store(pickle.load(self.scratch_file), are_nested=True)
