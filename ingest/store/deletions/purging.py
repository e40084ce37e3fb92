"""Removes deleted samples for good, with their copies: when a person asks, or when their time is up."""

from contextlib import suppress

from django.db.models import Exists, F, OuterRef, QuerySet

from accounts.models import Person
from database.bulk import append
from database.transactions import bulk_write
from ingest.models import DayCount, Deletion, Kind, Overwritten, Source, Tombstone
from ingest.store import judging, samples, streams
from ingest.store.deletions import marking, overwritten
from ingest.store.write import Write
from ingest.store.writing import PersonGone, settle, writing
from ingest.verdicts import Verdict

# How many deletions, and how many overwritten totals, expire in one round.
DELETIONS_AT_ONCE, TOTALS_AT_ONCE = 5, 5_000


def delete_now(person_id: int, chosen: QuerySet[Deletion]) -> None:
    """The person means it, so the copies go even if the deletion is large."""
    for pk in list(chosen.values_list("pk", flat=True)):
        with writing(person_id) as write:
            for deletion in chosen.filter(pk=pk):
                deletion.large = False
                _remove(write, deletion)
                overwritten.kept_with(deletion).filter(type=deletion.type_id).delete()
    remove_unused_sources(person_id)


def purge_expired() -> None:
    """One round. The job worker calls it every second."""
    due = Deletion.objects.filter(deleted_us__lte=marking.expiry(), samples__gt=0, restoring=False)
    found = dict(due.filter(person__being_deleted=False).values_list("pk", "person")[:DELETIONS_AT_ONCE])
    for pk, person_id in found.items():
        with suppress(PersonGone):
            with writing(person_id) as write:
                expire(write, due.filter(pk=pk))
            remove_unused_sources(person_id)
    old = Overwritten.objects.filter(overwritten_us__lte=marking.expiry() - overwritten.BEFORE_DELETION)
    if ids := list(old.values_list("pk", flat=True)[:TOTALS_AT_ONCE]):
        with bulk_write():
            Overwritten.objects.filter(pk__in=ids).delete()


def expire(write: Write, due: QuerySet[Deletion]) -> None:
    settle(write)
    for deletion in due:
        # Several medicines share one time, so a tombstone could not say which dose it stands for.
        missing = [
            (write.person.pk, row.type_id, *row.span)
            for row in marking.rows_of(deletion.pk)
            if row.verdict == Verdict.DELETED and row.kind != Kind.MEDICATION_DOSE and not deletion.large
        ]
        _remove(write, deletion)
        append(Tombstone, ["person_id", "type_id", "start_us", "end_us"], missing)


def remove_unused_sources(person_id: int) -> None:
    """Even an app's name can be private."""
    with writing(person_id):
        in_use = DayCount.objects.filter(source=OuterRef("pk"))
        if Source.objects.filter(~Exists(in_use), person=person_id).delete()[0]:
            Person.objects.filter(pk=person_id).update(sources_removed=F("sources_removed") + 1)


def _remove(write: Write, deletion: Deletion) -> None:
    write.types.load_ids([deletion.type_id])
    deletion.samples = 0
    deletion.save(update_fields=["samples", "large"])
    if rows := [row for row in marking.rows_of(deletion.pk) if row.is_deleted]:
        samples.remove(write, rows + judging.copies_of(write, rows))
    streams.remove_aside(write, deletion)
    write.deletions.add(deletion.pk)
