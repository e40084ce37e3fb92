"""Keeps what a phone deletes for some days, and counts how much of it is still missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Token
from database.bulk import execute as select
from database.transactions import bulk_write
from ingest.batch import NewSample
from ingest.days.sums import Cover
from ingest.instants import DAY, SECOND, from_datetime
from ingest.models import Deletion, Kind, Workout
from ingest.store import identity, keeping, samples, successors, twins
from ingest.store.keeping import Kept, KeptSample
from ingest.store.samples import StoredSample
from ingest.store.writing import PersonGone, Write, writing

# Samples in one Deletion, which is also one slice of a restore. A workout or an ECG has thousands of points.
SLICE, DETAILED_SLICE = 2_000, 10
PURGE_SLICE = 20
# How many a transaction counts again at most, so that syncing stays quick after a very large deletion.
RECOUNT_SLICE = 3


class Gone(NamedTuple):
    missing: list[KeptSample]
    replaced: list[KeptSample]


def delete(write: Write, uuids: Sequence[bytes], token: Token | None, after_id: int) -> int:
    """Apply the phone's deletions. `after_id` is `samples.last_id` from before their batch."""
    if not (uuids and settings.PULS_DELETED_KEEP_DAYS):
        return samples.delete(write, uuids)
    now, made = from_datetime(timezone.now()), []

    def keep(found: list[StoredSample]) -> None:
        write.types.load_ids(sample.type_id for sample in found)
        for part in _slices(found):
            kept = keeping.read(sample_type := write.types.by_id[part[0].type_id], part)
            deletion = Deletion.objects.create(
                person=write.person,
                type=sample_type,
                token=token,
                deleted_us=now,
                first_us=part[0].start_us,
                last_us=max(max(sample.start_us, sample.end_us) for sample in part),
                after_id=after_id,
                samples=len(part),
                missing=0,
                unexplained=0,
                contents=kept.packed(),
            )
            made.append((deletion.pk, sample_type, kept.samples))

    count = samples.delete(write, uuids, keep)
    for pk, sample_type, kept_samples in made:
        replaced = successors.replaced(sample_type, kept_samples, after_id)
        _save_counts(write, pk, _sort_out(kept_samples, replaced))
    return count


def note_arrivals(write: Write, fresh: Sequence[NewSample]) -> None:
    """New samples may be deleted ones that are sent again, or their replacements."""
    if not (
        fresh and select("SELECT 1 FROM ingest_deletion WHERE person_id = %s LIMIT 1", [write.person.pk])
    ):
        return
    for identifier, group in twins.by_type(fresh).items():
        Deletion.objects.filter(
            type=write.types[identifier].pk,
            last_us__gte=min(one.start for one in group) - SECOND,
            first_us__lte=max(max(one.start, one.end) for one in group) + SECOND,
            missing__gt=0,
            recount=False,
        ).update(recount=True)
    _recount(write)


def recount_waiting() -> None:
    """What the batches have left to count. The job worker calls it every second."""
    waiting = Deletion.objects.filter(recount=True, person__being_deleted=False)
    for person_id in waiting.values_list("person", flat=True)[:PURGE_SLICE]:
        with suppress(PersonGone), writing(person_id) as write:
            _recount(write)


def _recount(write: Write) -> None:
    waiting = Deletion.objects.filter(person=write.person, recount=True).order_by("-id")
    for deletion in waiting[:RECOUNT_SLICE]:
        _save_counts(write, deletion.pk, not_back(write, deletion, keeping.unpack(deletion.contents)))


def not_back(write: Write, deletion: Deletion, kept: Kept) -> Gone:
    """Those whose UUID is not stored. One that was replaced stays so, even if its successor is deleted."""
    write.types.load_ids([deletion.type_id])
    back = identity.ids_of(write.person.pk, [one.uuid for one in kept.samples])
    gone = [one for one in kept.samples if one.uuid not in back]
    earlier = set(deletion.replaced)
    replaced = {one.uuid for one in gone if one.id in earlier}
    others = [one for one in gone if one.uuid not in replaced]
    replaced |= successors.replaced(write.types.by_id[deletion.type_id], others, deletion.after_id)
    return _sort_out(gone, replaced)


def _sort_out(gone: list[KeptSample], replaced: set[bytes]) -> Gone:
    return Gone(
        [one for one in gone if one.uuid not in replaced], [one for one in gone if one.uuid in replaced]
    )


def recent(person_id: int) -> QuerySet[Deletion]:
    return Deletion.objects.filter(person=person_id, deleted_us__gt=_expiry()).defer("contents", "replaced")


def purge_expired() -> None:
    """One slice. The job worker calls it every second."""
    _purge_slice(Deletion.objects.filter(deleted_us__lte=_expiry(), restoring=False))


def purge(deletions: QuerySet[Deletion]) -> None:
    while _purge_slice(deletions):
        pass


def _purge_slice(deletions: QuerySet[Deletion]) -> int:
    if ids := list(deletions.values_list("pk", flat=True)[:PURGE_SLICE]):
        with bulk_write():
            Deletion.objects.filter(pk__in=ids).delete()
    return len(ids)


def _expiry() -> int:
    return from_datetime(timezone.now()) - settings.PULS_DELETED_KEEP_DAYS * DAY


def _slices(found: list[StoredSample]) -> Iterator[list[StoredSample]]:
    groups = defaultdict(list)
    for sample in sorted(found, key=attrgetter("start_us")):
        groups[sample.type_id, DETAILED_SLICE if sample.kind in samples.DETAILS else SLICE].append(sample)
    for (_, size), group in groups.items():
        yield from (group[first : first + size] for first in range(0, len(group), size))


def _save_counts(write: Write, pk: int, gone: Gone) -> None:
    inside = _within_workouts(write, [one.start_us for one in gone.missing if one.kind == Kind.QUANTITY])
    Deletion.objects.filter(pk=pk).update(
        missing=len(gone.missing),
        unexplained=len(gone.missing) - inside,
        replaced=[one.id for one in gone.replaced],
        recount=False,
    )


def _within_workouts(write: Write, instants: list[int]) -> int:
    if not instants:
        return 0
    near = Workout.objects.filter(person=write.person, start_us__range=(min(instants) - DAY, max(instants)))
    # A longer one could be made up, to hide the deletion of everything.
    spans = [
        (start, end)
        for start, end in near.values_list("start_us", "sample__end_us")
        if 0 < end - start <= DAY
    ]
    cover = Cover(spans)
    return sum(cover.before(instant + 1) > cover.before(instant) for instant in instants) if spans else 0
