"""Undoes an import, in slices. Rows that another import also holds pass to that import instead."""

from django.db import transaction
from django.db.models import F, QuerySet

from database.bulk import execute, select_in
from ingest import jobs
from ingest.care import records
from ingest.days import stored
from ingest.importing import takeout_rows
from ingest.models import HeldRange, Import, ImportedRingDay, Job, Kind, Route, Sample, Series
from ingest.progress import Progress, ignore_progress
from ingest.store import rings, samples, streams
from ingest.store.deletions import purging
from ingest.store.imports import files, holds, profiles, source_choices
from ingest.store.writing import writing

SLICE = 2_000
# Each workout may have thousands of route points.
WORKOUT_SLICE = 10


@transaction.atomic
def begin(run: Import) -> None:
    """If the import is still running, it stops at its next slice."""
    Import.objects.filter(pk=run.pk).update(state=Import.State.UNDOING)
    jobs.enqueue(Job.Kind.UNDO, run.person, run)


def undo(run: Import, progress: Progress = ignore_progress) -> None:
    _release_holds(run)
    while _remove_some_of_a_takeout(run):
        pass
    expected, done = Sample.objects.filter(imported_by=run).count(), 0
    while count := _remove_some_samples(run):
        done += count
        progress(min(done / max(expected, 1), 0.99))
    for model in (Route, Series):
        while _remove_some_streams(run, model):
            pass
    while _remove_some_records(run):
        pass
    with writing(run.person_id) as write:
        Import.objects.filter(pk=run.pk).update(state=Import.State.UNDONE, profile={})
        versions = ImportedRingDay.objects.filter(person=run.person_id)
        dates = set(versions.filter(imported_by=run).values_list("date", flat=True))
        versions.filter(imported_by=run).delete()
        staying = dates.intersection(versions.values_list("date", flat=True))
        _count(run, len(dates - staying), len(staying))
        rings.apply_newest_imported(write, dates)
        profiles.clear_imported(write, run.pk)
        source_choices.take_back(write, run)
    purging.remove_unused_sources(run.person_id)


def _release_holds(run: Import) -> None:
    """The rows that it found already present stay with the imports that added them."""
    held = HeldRange.objects.filter(person=run.person_id, held_by=run)
    of_samples = held.filter(table=HeldRange.Table.SAMPLE)
    while _release_some(run, of_samples):
        pass
    with writing(run.person_id):
        held.delete()


def _release_some(run: Import, held: QuerySet[HeldRange]) -> bool:
    """Release the ranges with the lowest ids, up to about a slice of rows. Returns whether there were any."""
    with writing(run.person_id) as write:
        chosen, ids = [], set[int]()
        for hold in held.order_by("first_id")[:SLICE]:
            # A takeout's ranges overlap, and each row is counted once.
            if len(ids) >= SLICE and hold.first_id not in ids:
                break
            chosen.append(hold.pk)
            ids.update(range(hold.first_id, hold.last_id + 1))
        held.filter(pk__in=chosen).delete()
        rows = stored.as_rows(select_in(f"{stored.SELECT} WHERE id", [], sorted(ids)))
        staying = [row for row in rows if row.imported_by_id != run.pk]
        files.reconsider_held(write, staying)
        _count(run, 0, len(staying))
    return bool(chosen)


def _count(run: Import, removed: int, stayed: int) -> None:
    same = Import.objects.filter(pk=run.pk)
    same.filter(removed=None).update(removed=0, stayed=0)
    same.update(removed=F("removed") + removed, stayed=F("stayed") + stayed)


def _remove_some_of_a_takeout(run: Import) -> bool:
    with writing(run.person_id) as write:
        counts = takeout_rows.remove_some(write, run)
        if counts:
            _count(run, *counts)
    return counts is not None


def _remove_some_samples(run: Import) -> int:
    with writing(run.person_id) as write:
        rows = stored.as_rows(execute(f"{stored.SELECT} WHERE imported_by_id = %s LIMIT {SLICE}", [run.pk]))
        if workouts := [row for row in rows if row.kind == Kind.WORKOUT]:
            rows = workouts[:WORKOUT_SLICE]
        handed_over = holds.hand_over(write, Sample, [row.id for row in rows])
        samples.remove(write, [row for row in rows if row.id not in handed_over])
        samples.reconsider(write, [row for row in rows if row.id in handed_over])
        _count(run, len(rows) - len(handed_over), len(handed_over))
    return len(rows)


def _remove_some_records(run: Import) -> int:
    with writing(run.person_id) as write:
        removed, stayed = records.release_some(write, run)
        _count(run, removed, stayed)
    return removed + stayed


def _remove_some_streams(run: Import, model: type[Route | Series]) -> int:
    """These are the routes or series that the import gave to workouts which stay."""
    with writing(run.person_id) as write:
        given = model._default_manager.filter(person=run.person_id, imported_by=run)
        workouts = dict(given.values_list("pk", "workout_uuid")[:WORKOUT_SLICE])
        removed = list(workouts.keys() - holds.hand_over(write, model, workouts))
        streams.remove_by_id(model.__name__.lower(), removed)
        streams.note_changed(write, [bytes(workouts[pk]) for pk in removed])
    return len(workouts)
