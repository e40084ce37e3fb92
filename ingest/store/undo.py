"""Undoes an import, in slices. Rows that another import also holds pass to that import instead."""

from django.db import transaction

from ingest import jobs
from ingest.models import (
    DayCount,
    HeldRange,
    Import,
    ImportedRingDay,
    Job,
    Kind,
    Route,
    Sample,
    SampleType,
    Source,
    Tombstone,
)
from ingest.progress import Progress, ignore_progress
from ingest.store import holds, profiles, rings, samples, streams
from ingest.store.samples import StoredSample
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
    with writing(run.person_id):
        HeldRange.objects.filter(person=run.person_id, held_by=run).delete()
    expected = sum(SampleType.objects.filter(person=run.person_id).values_list("imported_rows", flat=True))
    done = 0
    while count := _remove_some_samples(run):
        done += count
        progress(min(done / max(expected, 1), 0.99))
    while _remove_some_routes(run):
        pass
    with writing(run.person_id) as write:
        Import.objects.filter(pk=run.pk).update(state=Import.State.UNDONE, profile={})
        versions = ImportedRingDay.objects.filter(imported_by=run)
        dates = set(versions.values_list("date", flat=True))
        versions.delete()
        rings.apply_newest_imported(write, dates)
        profiles.clear_imported(write, run.pk)
        in_use = DayCount.objects.filter(person=write.person, source__imported=True).values("source")
        unused = Source.objects.filter(person=write.person, imported=True).exclude(pk__in=in_use)
        unused.exclude(pk__in=Tombstone.objects.filter(person=write.person).values("source")).delete()


def _remove_some_samples(run: Import) -> int:
    with writing(run.person_id) as write:
        own = Sample.objects.filter(person=run.person_id, imported_by=run)
        rows = list(map(StoredSample._make, own.values_list(*StoredSample._fields)[:SLICE]))
        rows = [row for row in rows if row.kind == Kind.WORKOUT][:WORKOUT_SLICE] or rows
        handed_over = holds.hand_over(write, Sample, [row.id for row in rows])
        removed = [row for row in rows if row.id not in handed_over]
        samples.remove(write, removed)
        streams.remove(write, [row.uuid for row in removed if row.kind == Kind.WORKOUT])
    return len(rows)


def _remove_some_routes(run: Import) -> int:
    """These are the routes that the import gave to workouts which stay."""
    with writing(run.person_id) as write:
        own = Route.objects.filter(person=run.person_id, imported_by=run)
        workouts = dict(own.values_list("pk", "workout_uuid")[:WORKOUT_SLICE])
        removed = list(workouts.keys() - holds.hand_over(write, Route, workouts))
        streams.remove_by_id("route", removed)
        streams.note_changed(write, [bytes(workouts[pk]) for pk in removed])
    return len(workouts)
