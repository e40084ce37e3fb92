"""An import's state in a word. Its row says only "unfinished", so the rest comes from its job."""

from ingest import jobs
from ingest.models import Import, Job

WAITING, RUNNING, FAILED = "waiting", "running", "failed"


def state_of(run: Import) -> str:
    """Reads an unfinished `run` again if nothing works on it, since the work may only just have ended."""
    if run.state == Import.State.UNFINISHED:
        if activity := _activity(run):
            return activity
        run.refresh_from_db()
    if run.state == Import.State.UNFINISHED or (run.state == Import.State.FINISHED and run.error):
        return FAILED
    return str(run.state)


def _activity(run: Import) -> str | None:
    if job := job_of(run):
        return job.state if job.state in Job.OPEN else None
    return RUNNING if not run.error and _command_is_running(run) else None


def job_of(run: Import) -> Job | None:
    """None for an import made with the `import_health` command."""
    return Job.objects.filter(kind=Job.Kind.IMPORT, person=run.person_id, subject=run).last()


def _command_is_running(run: Import) -> bool:
    """A command that was killed leaves no error behind, but its lock ends with it."""
    with jobs.person_lock(run.person_id) as free:
        if free:
            return False
    # The lock may be that of a job, or of a later command.
    theirs = Job.objects.filter(person=run.person_id)
    later = Import.objects.filter(person=run.person_id, pk__gt=run.pk, from_takeout=False, sender=None)
    uploaded = theirs.filter(kind=Job.Kind.IMPORT, subject__isnull=False).values("subject")
    return not (theirs.filter(state=Job.State.RUNNING).exists() or later.exclude(pk__in=uploaded).exists())
