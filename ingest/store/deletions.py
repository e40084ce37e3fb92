"""Keeps what a phone deletes for some days, and counts how much of it is still missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Token
from database.bulk import select
from database.transactions import bulk_write
from ingest.batch import NewSample
from ingest.days.sums import Cover
from ingest.instants import DAY, SECOND, from_datetime
from ingest.models import Deletion, Kind, SampleType, Workout
from ingest.store import keeping, samples, successors, twins
from ingest.store.keeping import Kept, KeptSample
from ingest.store.samples import StoredSample
from ingest.store.writing import Write

# Samples in one Deletion, which is also one slice of a restore. A workout or an ECG has thousands of points.
SLICE, DETAILED_SLICE = 2_000, 10
PURGE_SLICE = 20
# How many a batch counts again at most, so that syncing stays quick after a very large deletion.
_RECOUNTED = 3
_TOUCHED = f"""SELECT id FROM ingest_deletion WHERE type_id = %s AND last_us >= %s AND first_us <= %s
    AND missing > 0 ORDER BY id DESC LIMIT {_RECOUNTED}"""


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
        _save_counts(write, pk, [one for one in kept_samples if one.uuid not in replaced])
    return count


def note_arrivals(write: Write, fresh: Sequence[NewSample]) -> None:
    """New samples may be deleted ones that are sent again, or their replacements."""
    if not (
        fresh and select("SELECT 1 FROM ingest_deletion WHERE person_id = %s LIMIT 1", [write.person.pk])
    ):
        return
    for identifier, group in twins.by_type(fresh).items():
        span = (
            min(one.start for one in group) - SECOND,
            max(max(one.start, one.end) for one in group) + SECOND,
        )
        for (pk,) in select(_TOUCHED, [write.types[identifier].pk, *span]):
            deletion = Deletion.objects.get(pk=pk)
            kept = keeping.unpack(deletion.contents)
            _save_counts(write, pk, still_missing(write, write.types[identifier], kept, deletion.after_id))


def still_missing(write: Write, sample_type: SampleType, kept: Kept, after_id: int) -> list[KeptSample]:
    back = {row.uuid for row in samples.find(write, [one.uuid for one in kept.samples])}
    gone = [one for one in kept.samples if one.uuid not in back]
    replaced = successors.replaced(sample_type, gone, after_id)
    return [one for one in gone if one.uuid not in replaced]


def recent(person_id: int) -> QuerySet[Deletion]:
    return Deletion.objects.filter(person=person_id, deleted_us__gt=_expiry()).defer("contents")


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


def _save_counts(write: Write, pk: int, missing: list[KeptSample]) -> None:
    inside = _within_workouts(write, [one.start_us for one in missing if one.kind == Kind.QUANTITY])
    Deletion.objects.filter(pk=pk).update(missing=len(missing), unexplained=len(missing) - inside)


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
