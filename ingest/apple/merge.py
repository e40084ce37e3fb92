"""Stores an export's samples slice by slice, each unless it has a twin in the store.

Twins pair one to one, since an export holds rows that are alike in everything. A sample whose twin is in
doubt waits until the end, so that a sure match later in the file comes first.
"""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum
from typing import IO

from ingest.apple.report import ADDED, PRESENT, ROUTES, Report
from ingest.apple.workouts import WorkoutSample
from ingest.batch import NewRoute, NewSample
from ingest.models import Import, SampleType, Tombstone
from ingest.store import samples, streams, twins
from ingest.store.samples import Stored
from ingest.store.writing import Write, writing

DELETED = "deleted on the phone"


class Stage(Enum):
    SURE = 1
    DOUBTFUL = 2
    # Records inside a Correlation, which nearly always stand at the top level too.
    NESTED = 3


class Claimed:
    """The ids of rows that have their twin. As bits, since there may be millions."""

    def __init__(self) -> None:
        self.pages: dict[int, bytearray] = defaultdict(lambda: bytearray(4096))

    def add(self, pk: int) -> None:
        self.pages[pk >> 15][pk >> 3 & 4095] |= 1 << (pk & 7)

    def __contains__(self, pk: int) -> bool:
        return pk >> 15 in self.pages and bool(self.pages[pk >> 15][pk >> 3 & 4095] >> (pk & 7) & 1)


class Merge:
    def __init__(self, run: Import, own_prefix: bytes, report: Report, spill: IO[bytes]) -> None:
        self.run, self.own_prefix, self.report, self.spill = run, own_prefix, report, spill
        self.claimed = Claimed()
        self.imported_before = {
            kept.pk: (kept.imported_first, kept.imported_last)
            for kept in SampleType.objects.filter(person=run.person_id)
        }

    def store(self, found: Sequence[NewSample], stage: Stage = Stage.SURE) -> None:
        counts: Counter[tuple[str, str]] = Counter()
        with writing(self.run.person_id) as write:
            new: list[NewSample] = []
            for identifier, group in twins.by_type(found).items():
                unmatched = self._match(write, write.types[identifier], group, stage, counts)
                counts[identifier, ADDED] += len(unmatched)
                new += unmatched
            samples.add(write, new, self.run.pk)
            for sample in new:
                if sample.detail:
                    self._route(write, sample, sample.uuid, counts)
        # Only what was committed is reported.
        for (subject, outcome), rows in counts.items():
            self.report.count(subject, outcome, rows)

    def put_off(self, found: Sequence[NewSample], stage: Stage) -> None:
        if found:
            pickle.dump((stage, found), self.spill)

    def finish(self) -> None:
        for stage in (Stage.DOUBTFUL, Stage.NESTED):
            for found in self._put_off_for(stage):
                self.store(found, stage)

    def _put_off_for(self, stage: Stage) -> Iterator[Sequence[NewSample]]:
        self.spill.seek(0)
        with suppress(EOFError):
            while True:
                # The file is this process's own, and has no name.
                its_stage, found = pickle.load(self.spill)
                if its_stage == stage:
                    yield found

    def _match(
        self,
        write: Write,
        kept: SampleType,
        group: list[NewSample],
        stage: Stage,
        counts: Counter[tuple[str, str]],
    ) -> list[NewSample]:
        """Those of the group that are new."""
        candidates = self._candidates(kept, group, stage)
        if not candidates:
            return group
        new: list[NewSample] = []
        doubtful: list[NewSample] = []
        for sample in group:
            if stage == Stage.NESTED:
                if not all(self._is_free(row) for _, row in candidates.twins(sample)):
                    # It stood at the top level too, and was counted there.
                    continue
                if twin := candidates.take(sample, only_sure=False):
                    counts[kept.identifier, _outcome(twin)] += 1
                else:
                    new.append(sample)
            elif twin := candidates.take(sample, only_sure=stage == Stage.SURE):
                self.claimed.add(twin.id)
                # A job that resumes meets the rows that it added before.
                counts[kept.identifier, ADDED if twin.imported_by_id == self.run.pk else _outcome(twin)] += 1
                self._route(write, sample, twin.uuid if twin.id > 0 else None, counts)
            else:
                (doubtful if candidates.has_twin(sample) else new).append(sample)
        self.put_off(doubtful, Stage.DOUBTFUL)
        return new

    def _candidates(self, kept: SampleType, group: list[NewSample], stage: Stage) -> twins.Candidates | None:
        """A first import into an empty store looks nothing up."""
        has_deleted = Tombstone.objects.filter(type=kept).exists()
        queries = [twins.LIVE, twins.DELETED] if has_deleted else [twins.LIVE]
        if stage == Stage.NESTED:
            return twins.Candidates(kept, group, queries, lambda row: True)
        if not has_deleted:
            edges = [kept.synced_first, kept.synced_last, *self.imported_before.get(kept.pk, ())]
            known = [edge for edge in edges if edge is not None]
            group = twins.within(group, min(known, default=None), max(known, default=None))
        return twins.Candidates(kept, group, queries, self._is_free) if group else None

    def _is_free(self, row: Stored) -> bool:
        return not row.uuid.startswith(self.own_prefix) and row.id not in self.claimed

    def _route(
        self, write: Write, sample: NewSample, workout: bytes | None, counts: Counter[tuple[str, str]]
    ) -> None:
        if isinstance(sample, WorkoutSample) and sample.route:
            added = workout and streams.add_routes(
                write, [NewRoute(workout, sample.route, True)], self.run.pk
            )
            counts[ROUTES, ADDED if added else PRESENT if workout else DELETED] += 1


def _outcome(twin: Stored) -> str:
    return PRESENT if twin.id > 0 else DELETED
