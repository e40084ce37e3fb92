"""Restores deleted samples. They are marked as restored until the phone has them again."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import Person, Token
from database.bulk import delete_in
from ingest import jobs
from ingest.batch import NewSample
from ingest.models import Deletion, Import, Job, Sample, Tombstone
from ingest.progress import Progress, ignore_progress
from ingest.store import buckets, deletions, identity, keeping, samples, streams, successors, twins
from ingest.store.keeping import Kept, KeptSample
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


def restore(
    person_id: int,
    chosen: QuerySet[Deletion],
    progress: Progress = ignore_progress,
    replaced_too: bool = False,
) -> Outcome:
    """In slices, newest first: of a UUID that was deleted twice, the later version comes back."""
    expected, done, restored, handled = chosen.count(), 0, 0, 0
    left = chosen = chosen.defer(None).order_by("-id")
    while True:
        with writing(person_id) as write:
            if not (deletion := left.first()):
                return Outcome(restored, handled - restored)
            left, handled = chosen.filter(pk__lt=deletion.pk), handled + deletion.samples
            kept = keeping.unpack(deletion.contents)
            missing, replaced = deletions.not_back(write, deletion, kept)
            if replaced_too:
                missing, replaced = missing + replaced, []
            restored += _restore(write, deletion, kept, missing)
            _keep_until_expiry(deletion, kept.only(replaced))
        progress((done := done + 1) / max(expected, done))


def _keep_until_expiry(deletion: Deletion, replaced: Kept) -> None:
    """That they were replaced is an inference, which `replaced_too` can overrule."""
    if not replaced.samples:
        deletion.delete()
        return
    deletion.contents, deletion.replaced = replaced.packed(), [one.id for one in replaced.samples]
    deletion.samples, deletion.missing, deletion.unexplained = len(replaced.samples), 0, 0
    deletion.restoring = deletion.recount = False
    deletion.save()


def _restore(write: Write, deletion: Deletion, kept: Kept, chosen: list[KeptSample]) -> int:
    reviver = keeping.Reviver(write.types.by_id[deletion.type_id], kept)
    # What came from an import goes back to it, unless that has been undone.
    imports = Import.objects.filter(person=write.person, state__in=Import.NOT_UNDONE)
    owners = {None, *imports.values_list("pk", flat=True)}
    by_owner = defaultdict(list)
    for one in chosen:
        if one.imported_by_id in owners:
            by_owner[one.imported_by_id].append(reviver.sample(one))
    added = [sample for owner, group in by_owner.items() for sample in samples.add(write, group, owner)]
    buckets.remove_repeats(write, added)
    delete_in(Tombstone, "uuid", [sample.uuid for sample in added], person_id=write.person.pk)
    # Also for a workout that the phone has sent again without them.
    stored = identity.ids_of(write.person.pk, [stream.workout for stream in kept.routes + kept.series])
    for route in kept.routes:
        if route.workout in stored and route.imported_by_id in owners:
            streams.add_routes(write, [reviver.route(route)], route.imported_by_id)
    streams.add_series(write, [reviver.series(series) for series in kept.series if series.workout in stored])
    return len(added)


def give_back_to_phone(write: Write, sent: Sequence[NewSample], token: Token | None, after_id: int) -> None:
    """A restored sample that the phone sends again is the phone's again. One that it replaces is deleted.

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
            # As if they had come just before this batch, so that only its new samples can replace them.
            replaced = successors.replaced(sample_type, [row._replace(id=after_id) for row in near], after_id)
            deletions.delete(write, list(replaced), token, after_id)
