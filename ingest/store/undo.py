"""Undoes an import, in slices."""

from django.db import transaction

from ingest import jobs
from ingest.models import (
    DayCount,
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
from ingest.store import profiles, rings, samples, streams
from ingest.store.writing import writing

SLICE = 2_000


@transaction.atomic
def begin(run: Import) -> None:
    Import.objects.filter(pk=run.pk).update(state=Import.State.UNDOING)
    jobs.enqueue(Job.Kind.UNDO, run.person, run)


def undo(run: Import, progress: Progress = ignore_progress) -> None:
    expected = sum(SampleType.objects.filter(person=run.person_id).values_list("imported_rows", flat=True))
    removed = 0
    while count := _remove_samples(run):
        removed += count
        progress(min(removed / max(expected, 1), 0.99))
    for route in list(
        Route.objects.filter(person=run.person_id, imported_by=run).values_list("pk", flat=True)
    ):
        with writing(run.person_id):
            # The phone's own route may have replaced it meanwhile.
            if Route.objects.filter(pk=route, imported_by=run).exists():
                streams.remove_by_id("route", [route])
    with writing(run.person_id) as write:
        versions = ImportedRingDay.objects.filter(imported_by=run)
        dates = set(versions.values_list("date", flat=True))
        versions.delete()
        rings.apply_newest_imported(write, dates)
        profiles.clear_imported(write, run.pk)
        in_use = DayCount.objects.filter(person=write.person, source__imported=True).values("source")
        unused = Source.objects.filter(person=write.person, imported=True).exclude(pk__in=in_use)
        unused.exclude(pk__in=Tombstone.objects.filter(person=write.person).values("source")).delete()
        Import.objects.filter(pk=run.pk).update(state=Import.State.UNDONE)


def _remove_samples(run: Import) -> int:
    with writing(run.person_id) as write:
        own = Sample.objects.filter(person=run.person_id, imported_by=run)
        rows = list(map(samples.StoredSample._make, own.values_list(*samples.StoredSample._fields)[:SLICE]))
        # Only a few workouts per slice, since each may have thousands of route points.
        if workouts := [row for row in rows if row.kind == Kind.WORKOUT][:10]:
            rows = workouts
        samples.remove(write, rows)
        streams.remove(write, [row.uuid for row in workouts])
    return len(rows)
