"""The job worker: runs queued jobs in order, and does routine maintenance between them.

A job is claimed with a lock that ends with its process, so after a crash or a restart it simply runs again.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

from django.db import connection, transaction
from django.utils.translation import gettext_noop

from accounts import assistants, throttle
from database.faults import TRANSIENT, explain
from database.locks import holding
from database.transactions import best_effort
from database.upkeep import tidy_when_idle
from ingest import jobs
from ingest.files.errors import BadExport
from ingest.files.kinds import open_file
from ingest.importing import undo, uploads
from ingest.importing.runner import import_export
from ingest.models import Import, Job
from ingest.progress import Progress
from ingest.store import erase, rebuild
from ingest.store.deletions import purging, undeleting
from ingest.store.writing import PersonGone
from ingest.upgrades import repairs
from pulshealth.backups import copying, daily, older
from pulshealth.server import figures

log = logging.getLogger("pulshealth.jobs")

POLL_SECONDS = 1
RETRY_SECONDS = 3
LONGEST_REST_SECONDS = 600
_UNEXPECTED = gettext_noop("An unexpected error occurred. See the server's log.")


def import_upload(job: Job, progress: Progress) -> None:
    run = job.subject
    if not run or run.state != Import.State.UNFINISHED:
        return
    try:
        with open_file(uploads.path_of(run.pk)) as export:
            import_export(run, export, progress)
    except BadExport as error:
        message = gettext_noop("%(error)s The import's report says what was stored.")
        raise jobs.JobFailed(message % {"error": error}) from None
    if run.error:
        raise jobs.JobFailed(run.error)


WORK: dict[str, Callable[[Job, Progress], object]] = {
    Job.Kind.RECALCULATE: lambda job, progress: rebuild.recalculate_days(job.person_id, progress),
    Job.Kind.ERASE: lambda job, progress: erase.erase(job.person_id, progress),
    Job.Kind.IMPORT: import_upload,
    Job.Kind.UPGRADE: lambda job, progress: repairs.upgrade(job.person_id, progress),
    Job.Kind.UNDELETE: lambda job, progress: undeleting.restore_marked(job.person_id, progress),
    Job.Kind.UNDO: lambda job, progress: undo.undo(Import.objects.get(pk=job.subject_id or 0), progress),
}

# For each job that has failed in this process: when it first did, and when to retry it.
_resting: dict[int, tuple[float, float]] = {}


def work_forever() -> None:
    while True:
        try:
            # The lock is taken again after a fault, since a restart of PostgreSQL ends every lock.
            with holding("serving", shared=True):
                while True:
                    work_once()
                    figures.calculate_when_quiet()
                    tidy_when_idle()
                    time.sleep(POLL_SECONDS)
        except TRANSIENT as error:
            log.warning("jobs paused: %s", explain(error))
            connection.close()
            time.sleep(RETRY_SECONDS)


def work_once() -> None:
    repairs.enqueue_leftovers()
    jobs.enqueue_recalculations()
    undeleting.enqueue_leftovers()
    for job in Job.objects.filter(Job.PENDING).order_by("id"):
        if uploads.is_elsewhere(job) or time.monotonic() < _resting.get(job.pk, (0, 0))[1]:
            continue
        with jobs.person_lock(job.person_id) as claimed:
            if claimed and Job.objects.filter(Job.PENDING, pk=job.pk).exists():
                _run(job)
    uploads.sweep()
    purging.purge_expired()
    older.encrypt_if_due()
    daily.back_up_if_asked()
    daily.back_up_if_due()
    copying.start_if_due()
    throttle.forget_recovered()
    _tidy_assistants(int(time.time()) // 600)


@lru_cache(1)
def _tidy_assistants(period: int) -> None:
    """Once in each period."""
    assistants.tidy()


def _run(job: Job) -> None:
    _update(job, state=Job.State.RUNNING, error="")
    try:
        with suppress(PersonGone):
            WORK[job.kind](job, _reporter(job))
    except TRANSIENT:
        _back_off(job)
        raise
    except jobs.JobFailed as failure:
        _update(job, state=Job.State.FAILED, error=str(failure))
    except Exception:
        _back_off(job)
        log.exception("job %d (%s) failed", job.pk, job.kind)
        _update(job, state=Job.State.FAILED, error=_UNEXPECTED)
    else:
        _update(job, state=Job.State.DONE, percent=100)
        log.info("job %d (%s) done", job.pk, job.kind)


def _back_off(job: Job) -> None:
    """Wait longer before each retry, so that a failing job does not block other jobs or the backup."""
    now = time.monotonic()
    since, _ = _resting.get(job.pk, (now, now))
    _resting[job.pk] = since, now + min(2 * (now - since), LONGEST_REST_SECONDS)


def _reporter(job: Job) -> Progress:
    def report(done: float) -> None:
        if (percent := int(done * 100)) != job.percent:
            job.percent = percent
            best_effort(lambda: _update(job, percent=percent), wait=1)

    return report


@transaction.atomic
def _update(job: Job, **changes: object) -> None:
    Job.objects.filter(pk=job.pk).update(**changes)
