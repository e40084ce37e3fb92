"""Queues background jobs. The worker that runs them is in `pulshealth.server.job_worker`."""

from contextlib import AbstractContextManager

from django.db import transaction
from django.db.models import Exists, OuterRef

from accounts.models import Person
from database.locks import holding
from ingest.models import Import, Job, SampleType


class JobFailed(Exception):
    """The message is shown to the person who asked for the job."""


def person_lock(person_id: int, wait: float = 0) -> AbstractContextManager[bool]:
    """Only one job or import runs for a person at a time. Syncing does not take this lock."""
    return holding(f"person-{person_id}", wait=wait)


@transaction.atomic
def enqueue(kind: str, person: Person, subject: Import | None = None) -> Job:
    Person.objects.select_for_update(no_key=True).filter(pk=person.pk).exists()
    same = Job.objects.filter(Job.PENDING, kind=kind, person=person, subject=subject)
    return same.first() or Job.objects.create(kind=kind, person=person, subject=subject)


def enqueue_recalculations() -> None:
    """Queue a job for everyone whose daily values were not calculated in their current zone."""
    recalculating = (Job.Kind.RECALCULATE, Job.Kind.UPGRADE)
    asked = Job.objects.filter(Job.PENDING, kind__in=recalculating, person=OuterRef("pk"))
    has_data = Exists(SampleType.objects.filter(person=OuterRef("pk")))
    for person in Person.objects.filter(has_data, ~Exists(asked), being_deleted=False):
        if person.days_zone != person.zone:
            enqueue(Job.Kind.RECALCULATE, person)
