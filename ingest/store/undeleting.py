"""Restores deleted samples. They are marked as restored until the phone has them again."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import Person
from database.bulk import delete_in
from ingest import jobs
from ingest.batch import NewSample
from ingest.models import Deletion, Import, Job, Kind, Sample, Tombstone
from ingest.progress import Progress, ignore_progress
from ingest.store import buckets, deletions, keeping, samples, streams, successors, twins
from ingest.store.writing import Write, writing

_MARKED_AT_ONCE = 500


class Outcome(NamedTuple):
    restored: int = 0
    # Sent again or replaced by the phone since.
    not_needed: int = 0


@transaction.atomic
def begin(person: Person, chosen: QuerySet[Deletion]) -> None:
    if chosen.update(restoring=True):
        jobs.enqueue(Job.Kind.UNDELETE, person)


def enqueue_leftovers() -> None:
    """For deletions that were marked just as the person's last job was ending."""
    marked = Deletion.objects.filter(restoring=True).values("person")
    asked = Job.objects.filter(Job.PENDING, kind=Job.Kind.UNDELETE).values("person")
    for person in Person.objects.filter(pk__in=marked, being_deleted=False).exclude(pk__in=asked):
        jobs.enqueue(Job.Kind.UNDELETE, person)


def restore_marked(person_id: int, progress: Progress = ignore_progress) -> None:
    restore(person_id, Deletion.objects.filter(person=person_id, restoring=True), progress)


def restore(person_id: int, chosen: QuerySet[Deletion], progress: Progress = ignore_progress) -> Outcome:
    """In slices, newest first: of a UUID that was deleted twice, the later version comes back."""
    expected, done, restored, handled = chosen.count(), 0, 0, 0
    while True:
        with writing(person_id) as write:
            deletion = chosen.defer(None).order_by("-id").first()
            if not deletion:
                return Outcome(restored, handled - restored)
            restored += _restore(write, deletion)
            handled += deletion.samples
            deletion.delete()
        progress((done := done + 1) / max(expected, done))


def _restore(write: Write, deletion: Deletion) -> int:
    write.types.load_ids([deletion.type_id])
    sample_type, kept = write.types.by_id[deletion.type_id], keeping.unpack(deletion.contents)
    reviver = keeping.Reviver(sample_type, kept)
    # What came from an import goes back to it, unless that has been undone.
    imports = Import.objects.filter(person=write.person, state__in=Import.NOT_UNDONE)
    owners = {None, *imports.values_list("pk", flat=True)}
    by_owner = defaultdict(list)
    for one in deletions.still_missing(write, sample_type, kept, deletion.after_id):
        if one.imported_by_id in owners:
            by_owner[one.imported_by_id].append(reviver.sample(one))
    added = [sample for owner, group in by_owner.items() for sample in samples.add(write, group, owner)]
    buckets.remove_repeats(write, added)
    uuids = {sample.uuid for sample in added}
    delete_in(Tombstone, "uuid", list(uuids), person_id=write.person.pk)
    for route in kept.routes:
        if route.workout in uuids and route.imported_by_id in owners:
            streams.add_routes(write, [reviver.route(route)], route.imported_by_id)
    streams.add_series(write, [reviver.series(series) for series in kept.series if series.workout in uuids])
    return len(added)


def give_back_to_phone(write: Write, sent: Sequence[NewSample], after_id: int) -> None:
    """A restored sample that the phone sends again is the phone's again. One that it replaces is removed.

    `after_id` is `samples.last_id` from before the batch.
    """
    if not any(sample_type.restored_rows for sample_type in write.types.by_id.values()):
        return
    own = [sample for sample in sent if not sample.traits.restored]
    again = [row for row in samples.find(write, [sample.uuid for sample in own]) if row.restored]
    write.types.load_ids(row.type_id for row in again)
    for row in again:
        write.types.by_id[row.type_id].restored_rows -= 1
    for first in range(0, len(again), _MARKED_AT_ONCE):
        part = again[first : first + _MARKED_AT_ONCE]
        Sample.objects.filter(pk__in=[row.id for row in part]).update(restored=None)

    for identifier, group in twins.by_type(own).items():
        if (sample_type := write.types[identifier]).restored_rows:
            near = samples.overlapping(sample_type, ((one.start, one.end) for one in group), "restored")
            replaced = successors.replaced(sample_type, near, after_id)
            gone = [row for row in near if row.uuid in replaced]
            samples.remove(write, gone)
            streams.remove(write, [row.uuid for row in gone if row.kind == Kind.WORKOUT])
