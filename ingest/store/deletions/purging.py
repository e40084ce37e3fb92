"""Removes deleted samples for good, with their copies: when a person asks, or when their time is up."""

from contextlib import suppress

from django.db.models import Exists, F, OuterRef, QuerySet

from accounts.models import Person
from database.bulk import append
from database.transactions import bulk_write
from ingest.instants import DAY
from ingest.merge.rows import Row
from ingest.merge.tombstones import fingerprint
from ingest.models import DayCount, Deletion, Kind, Overwritten, Source, Tombstone
from ingest.store import judging, samples, streams
from ingest.store.deletions import marking, overwritten
from ingest.store.write import Write
from ingest.store.writing import PersonGone, settle, writing
from ingest.verdicts import Verdict

# How many deletions, and how many overwritten totals, expire in one round.
DELETIONS_AT_ONCE = 5
TOTALS_AT_ONCE = 5_000


def delete_now(person_id: int, chosen: QuerySet[Deletion]) -> None:
    """Remove deletions for good. The person means it, so the copies go even if a deletion is large."""
    for pk in list(chosen.values_list("pk", flat=True)):
        with writing(person_id) as write:
            for deletion in chosen.filter(pk=pk):
                deletion.large = False
                _remove(write, deletion)
                overwritten.kept_with(deletion).filter(type=deletion.type_id).delete()
    remove_unused_sources(person_id)


def purge_expired() -> None:
    """Remove some of the deletions and totals that have expired. The job worker calls it every second."""
    due = Deletion.objects.filter(deleted_us__lte=marking.expiry(), samples__gt=0, restoring=False)
    this_round = dict(due.filter(person__being_deleted=False).values_list("pk", "person")[:DELETIONS_AT_ONCE])
    for pk, person_id in this_round.items():
        with suppress(PersonGone):
            with writing(person_id) as write:
                expire(write, due.filter(pk=pk))
            remove_unused_sources(person_id)
    old = Overwritten.objects.filter(overwritten_us__lte=marking.expiry() - overwritten.BEFORE_DELETION)
    if ids := list(old.values_list("pk", flat=True)[:TOTALS_AT_ONCE]):
        with bulk_write():
            Overwritten.objects.filter(pk__in=ids).delete()


def expire(write: Write, due: QuerySet[Deletion]) -> None:
    """Remove these deletions for good, and leave a tombstone for each sample that is still missing."""
    settle(write)
    for deletion in due:
        missing = _needing_tombstones(deletion)
        _remove(write, deletion)
        if missing:
            _leave_tombstones(write, missing)


def _leave_tombstones(write: Write, rows: list[Row]) -> None:
    """Store a tombstone for each of these removed samples, which have one type."""
    columns = ["person_id", "type_id", "start_us", "end_us", "fingerprint"]
    append(Tombstone, columns, [(write.person.pk, row.type_id, *row.span, fingerprint(row)) for row in rows])

    # Their copies were removed with them. So what still counts is no copy, even if its fingerprint fits.
    sample_type = write.types.by_id[rows[0].type_id]
    days = {row.start // DAY for row in rows}
    has_spared_more = True
    while has_spared_more:
        # A tombstone that spares one sample may go on to hide another.
        has_spared_more = False
        for pk, sample_ids in judging.about_to_be_hidden(write, sample_type, days).items():
            tombstone = Tombstone.objects.get(pk=pk)
            spared = set(tombstone.spared or ())
            if not spared.issuperset(sample_ids):
                tombstone.spared = sorted(spared | sample_ids)
                tombstone.save(update_fields=["spared"])
                has_spared_more = True


def _needing_tombstones(deletion: Deletion) -> list[Row]:
    """The samples whose copies must stay hidden, should one arrive later."""
    if deletion.large:
        return []
    missing = [row for row in marking.rows_of(deletion.pk) if row.verdict == Verdict.DELETED]
    # Several medicines share one time, so a tombstone could not say which dose it stands for.
    return [row for row in missing if row.kind != Kind.MEDICATION_DOSE]


def remove_unused_sources(person_id: int) -> None:
    """Remove the sources that have no samples left, since even an app's name can be private."""
    with writing(person_id):
        in_use = DayCount.objects.filter(source=OuterRef("pk"))
        removed, _ = Source.objects.filter(~Exists(in_use), person=person_id).delete()
        if removed:
            Person.objects.filter(pk=person_id).update(sources_removed=F("sources_removed") + 1)


def _remove(write: Write, deletion: Deletion) -> None:
    write.types.load_ids([deletion.type_id])
    deletion.samples = 0
    deletion.save(update_fields=["samples", "large"])
    rows = [row for row in marking.rows_of(deletion.pk) if row.is_deleted]
    if rows:
        samples.remove(write, rows + judging.copies_of(write, rows))
    streams.remove_aside(write, deletion)
    write.deletions.add(deletion.pk)
