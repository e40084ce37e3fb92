"""Records who needs which step, and runs it once. Someone who is added later needs none."""

from collections.abc import Callable, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Person
from ingest import jobs
from ingest.instants import from_datetime
from ingest.models import Job, Repair
from ingest.progress import Progress, ignore_progress, part
from ingest.store import rebuild
from ingest.store.writing import writing
from ingest.upgrades.steps import STEPS, Step


def queue_new_steps() -> None:
    """Give everyone the steps that this store has not seen. Call it before this version adds anybody."""
    seen = set(Repair.objects.filter(person=None).values_list("step", flat=True))
    new_steps = [step for step in STEPS if step.number not in seen]
    if not new_steps:
        return
    with transaction.atomic():
        for person in Person.objects.filter(being_deleted=False):
            queue(person, new_steps)
        for step in new_steps:
            Repair.objects.create(step=step.number, done_us=from_datetime(timezone.now()))


def queue_for_takeout(person: Person, written_by: tuple[int, ...]) -> None:
    """Queue the steps that a takeout of this release needs, even those that the person has had."""
    needed = [step for step in STEPS if written_by < step.fixed_in]
    if needed:
        queue(person, needed)


def queue(person: Person, steps: Sequence[Step]) -> None:
    """Mark these steps as waiting, and queue the job that runs them."""
    for step in steps:
        Repair.objects.update_or_create(person=person, step=step.number, defaults={"done_us": None})
    jobs.enqueue(Job.Kind.UPGRADE, person)


def enqueue_leftovers() -> None:
    """Queue the job again where a step still waits, as it does if an older version's worker took the job."""
    with_job = Job.objects.filter(Job.PENDING, kind=Job.Kind.UPGRADE).values("person")
    people = Person.objects.filter(pk__in=_waiting().values("person"), being_deleted=False)
    for person in people.exclude(pk__in=with_job):
        jobs.enqueue(Job.Kind.UPGRADE, person)


def upgrade(person_id: int, progress: Progress = ignore_progress) -> None:
    """The upgrade job: run the person's waiting steps, then recalculate their verdicts and days."""
    for step in sorted(STEPS, key=lambda step: step.number):
        waiting = _waiting().filter(person=person_id, step=step.number)
        if waiting.exists():
            step.repair(person_id)
            with writing(person_id):
                waiting.update(done_us=from_datetime(timezone.now()))
    rebuild.recalculate_days(person_id, part(progress, 0.05, 1))


def run_early(person_id: int, repair: Callable[[int], None]) -> None:
    """Run a repair now if it still waits. It stays waiting, since a takeout may be half loaded."""
    numbers = [step.number for step in STEPS if step.repair is repair]
    if _waiting().filter(person=person_id, step__in=numbers).exists():
        repair(person_id)


def _waiting() -> QuerySet[Repair]:
    return Repair.objects.filter(done_us=None, step__in=[step.number for step in STEPS])
