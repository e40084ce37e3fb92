"""Restores deleted samples. They are marked as restored until the phone has them again."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import Person
from ingest import jobs
from ingest.models import Deletion, Job
from ingest.progress import Progress, ignore_progress
from ingest.store import samples, streams
from ingest.store.deletions import marking, overwritten
from ingest.store.write import Write
from ingest.store.writing import writing
from ingest.verdicts import Verdict


class Outcome(NamedTuple):
    restored: int = 0
    # Sent again or replaced by the phone since.
    not_needed: int = 0


@transaction.atomic
def begin(person: Person, chosen: QuerySet[Deletion]) -> None:
    """Mark the deletions, and have the job worker restore them."""
    if chosen.update(restoring=True):
        jobs.enqueue(Job.Kind.UNDELETE, person)


def enqueue_leftovers() -> None:
    """Ask for a job for the deletions that were marked just as the person's last job was ending."""
    marked = Deletion.objects.filter(restoring=True).values("person")
    asked = Job.objects.filter(Job.PENDING, kind=Job.Kind.UNDELETE).values("person")
    for person in Person.objects.filter(pk__in=marked, being_deleted=False).exclude(pk__in=asked):
        jobs.enqueue(Job.Kind.UNDELETE, person)


def restore_marked(person_id: int, progress: Progress = ignore_progress) -> None:
    restore(person_id, Deletion.objects.filter(person=person_id, restoring=True), progress)


def restore(
    person_id: int,
    chosen: QuerySet[Deletion],
    progress: Progress = ignore_progress,
    replaced_too: bool = False,
) -> Outcome:
    """Restore deletions, newest first, each in a transaction of its own.

    That the phone has replaced a sample is an inference, which `replaced_too` overrules.
    """
    expected_deletions = chosen.count()
    deletions_done = samples_handled = samples_restored = 0
    remaining = chosen.order_by("-id")
    while True:
        with writing(person_id) as write:
            deletion = remaining.first()
            if deletion is None:
                return Outcome(samples_restored, not_needed=samples_handled - samples_restored)
            remaining = chosen.filter(pk__lt=deletion.pk).order_by("-id")
            samples_handled += deletion.samples
            samples_restored += _restore(write, deletion, replaced_too)
        deletions_done += 1
        progress(deletions_done / max(expected_deletions, deletions_done))


def _restore(write: Write, deletion: Deletion, replaced_too: bool) -> int:
    """Restore one deletion, and return how many samples came back."""
    write.types.load_ids([deletion.type_id])
    rows = [row for row in marking.rows_of(deletion.pk) if row.is_deleted]
    chosen = [row for row in rows if replaced_too or row.verdict == Verdict.DELETED]
    samples.restate(write, chosen, restored=True, verdict=Verdict.SHOWN.value)
    streams.bring_back(write, deletion)
    if chosen:
        overwritten.put_back(write, deletion)
    deletion.samples = len(rows) - len(chosen)
    deletion.restoring = False
    deletion.save(update_fields=["samples", "restoring"])
    if not deletion.samples:
        streams.remove_aside(write, deletion)
    write.deletions.add(deletion.pk)
    return len(chosen)
