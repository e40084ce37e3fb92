"""Files uploaded in the console, which stay on disk until their import job has ended."""

import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import Person
from ingest import jobs
from ingest.models import Import, Job

ABANDONED_AFTER = timedelta(hours=12)


def folder() -> Path:
    return Path(settings.FILE_UPLOAD_TEMP_DIR)


@transaction.atomic
def accept(person: Person, name: str, received: Path, by_admin: bool = False) -> Import:
    """Queue an import of `received`, which must be in `folder()`. The caller may then delete it."""
    run = Import.objects.create(person=person, file_name=name[:255], by_admin=by_admin)
    path_of(run.pk).unlink(missing_ok=True)
    path_of(run.pk).hardlink_to(received)
    jobs.enqueue(Job.Kind.IMPORT, person, run)
    return run


def is_elsewhere(job: Job) -> bool:
    """Whether another host has this job's file, and should therefore run the job."""
    waiting = timezone.now() - job.created_at < ABANDONED_AFTER
    return job.kind == Job.Kind.IMPORT and waiting and not path_of(job.subject_id).exists()


def sweep() -> None:
    """Delete files whose job has ended, and partial uploads that a crash left behind."""
    for path in folder().iterdir():
        with suppress(FileNotFoundError):
            if _is_over(path):
                path.unlink()


def _is_over(path: Path) -> bool:
    if path.suffix != ".export" or not path.stem.isdecimal():
        return time.time() - path.stat().st_mtime > 3600
    its_jobs = Job.objects.filter(kind=Job.Kind.IMPORT, subject=int(path.stem))
    if states := set(its_jobs.values_list("state", flat=True)):
        return states.isdisjoint(Job.OPEN)
    # Its job may not be committed yet.
    return time.time() - path.stat().st_ctime > 60


def path_of(import_id: int | None) -> Path:
    return folder() / f"{import_id}.export"
