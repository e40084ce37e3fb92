"""Marks what a phone deletes, counts how much of it is still missing, and notices large deletions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import attrgetter

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Token
from database.bulk import execute
from ingest import feeds
from ingest.days import stored
from ingest.instants import DAY, from_datetime
from ingest.merge.intervals import Cover
from ingest.merge.rows import Row, grouped
from ingest.models import Deletion, Kind, SampleType, Workout
from ingest.store import samples, streams
from ingest.store.deletions import overwritten
from ingest.store.write import Write
from ingest.verdicts import Verdict

# Samples in one Deletion, which is one slice of a restore or a purge. A workout has thousands of points.
SLICE = 2_000
DETAILED_SLICE = 10
# A phone that deletes this many samples within a day has made a large deletion.
LARGE = 500
# Fewer samples of a type than this are a correction. More are large if they are this share of the type.
LARGE_FOR_A_TYPE = 20
LARGE_SHARE = 0.25
# Months of readings are large too, however many years the type has.
LARGE_FOR_MONTHS = 50
MONTHS = 90 * DAY


def delete(write: Write, uuids: Sequence[bytes], token: Token | None, after_id: int) -> list[Deletion]:
    """Mark these samples as deleted. `after_id` is `samples.last_id` from before the batch that deletes.

    What was entered in the console is passed over like an unknown UUID, since no token can have sent it.
    """
    distinct = list(set(uuids))
    now = from_datetime(timezone.now())
    named = samples.find(write, distinct)
    rows = [row for row in named if not row.is_deleted and row.feed is not feeds.BY_HAND]
    write.types.load_ids(row.type_id for row in rows)
    made = []
    for part in _slices(rows):
        sample_type = write.types.by_id[part[0].type_id]
        deletion = Deletion.objects.create(
            person=write.person,
            type=sample_type,
            token=token,
            deleted_us=now,
            first_us=part[0].start,
            last_us=max(max(row.span) for row in part),
            after_id=after_id,
            after_aggregate=sample_type.aggregate_writes,
            samples=len(part),
            missing=0,
            unexplained=0,
        )
        samples.restate(write, part, deletion_id=deletion.pk, restored=None, verdict=Verdict.DELETED.value)
        streams.set_aside(write, [row.uuid for row in part if row.kind == Kind.WORKOUT], deletion)
        made.append(deletion)
    # A workout's route may have arrived without it.
    streams.remove(write, distinct)
    return made


def rows_of(deletion_id: int) -> list[Row]:
    """The samples of a deletion, whether they are still deleted or restored."""
    return stored.as_rows(execute(f"{stored.SELECT} WHERE deletion_id = %s", [deletion_id]))


def recent(person_id: int) -> QuerySet[Deletion]:
    """The deletions that can still be restored."""
    return Deletion.objects.filter(person=person_id, deleted_us__gt=expiry(), samples__gt=0)


def expiry() -> int:
    """The instant up to which deletions have expired."""
    return from_datetime(timezone.now()) - settings.PULS_DELETED_KEEP_DAYS * DAY


def recount(write: Write) -> None:
    """Count the deletions whose samples this write has changed."""
    changed_ids = write.deletions
    write.deletions = set()
    if not changed_ids:
        return
    grown_at = set()
    for deletion in Deletion.objects.filter(pk__in=changed_ids):
        unexplained_before = deletion.unexplained
        _recount_deletion(write, deletion)
        if deletion.unexplained > unexplained_before:
            grown_at.add(deletion.deleted_us)
    for instant in grown_at:
        mark_large(write, instant)


def _recount_deletion(write: Write, deletion: Deletion) -> None:
    """Save a deletion's counts, or remove it if nothing is left of it."""
    rows = rows_of(deletion.pk)
    missing = [row for row in rows if row.verdict == Verdict.DELETED]
    starts = [row.start for row in missing if row.kind == Kind.QUANTITY]
    deletion.missing = len(missing)
    deletion.unexplained = len(missing) - _within_workouts(write, starts)
    deletion.restored = sum(1 for row in rows if row.restored)
    if deletion.samples or rows:
        deletion.save(update_fields=["missing", "unexplained", "restored"])
    else:
        deletion.delete()


def mark_large(write: Write, until: int) -> None:
    """Mark the large deletions of the 24 hours up to this instant. One that was large once stays so."""
    day = list(Deletion.objects.filter(person=write.person, deleted_us__range=(until - DAY, until)))
    write.types.load_ids(deletion.type_id for deletion in day)
    for deletion in day:
        deletion.type = write.types.by_id[deletion.type_id]
    for deletion in large_among(day):
        if not deletion.large:
            Deletion.objects.filter(pk=deletion.pk).update(large=True)
            write.judge_again(deletion.type_id, (row.start for row in rows_of(deletion.pk)))
            overwritten.doubt_aggregates(write, deletion)


def large_among(day: Sequence[Deletion]) -> list[Deletion]:
    """Those of one day's deletions that are large. A correction stays one, whatever other types lose."""
    by_type = grouped(day, lambda deletion: deletion.type)
    lost: Counter[SampleType] = Counter()
    for deletion in day:
        lost[deletion.type] += deletion.unexplained

    large_types = {sample_type for sample_type in by_type if _is_large_by_itself(by_type[sample_type])}
    other_types = by_type.keys() - large_types
    lost_by_other_types = sum(lost[sample_type] for sample_type in other_types)
    for sample_type in other_types:
        if lost_by_other_types >= LARGE and lost[sample_type] >= LARGE_FOR_A_TYPE:
            # The deletion is spread over several types.
            large_types.add(sample_type)
        elif lost.total() >= LARGE and lost[sample_type] > 1 and not sample_type.synced_rows:
            # A wiped phone empties its small types too.
            large_types.add(sample_type)
    return [deletion for deletion in day if deletion.type in large_types]


def _is_large_by_itself(of_type: Sequence[Deletion]) -> bool:
    """Whether one day's deletions of one type take many samples, much of the type, or months of it."""
    unexplained = [deletion for deletion in of_type if deletion.unexplained]
    lost = sum(deletion.unexplained for deletion in unexplained)
    if lost < LARGE_FOR_A_TYPE:
        return False
    if lost >= LARGE or lost >= LARGE_SHARE * (lost + of_type[0].type.synced_rows):
        return True
    first = min(deletion.first_us for deletion in unexplained)
    last = max(deletion.last_us for deletion in unexplained)
    return lost >= LARGE_FOR_MONTHS and last - first >= MONTHS


def _slices(rows: list[Row]) -> Iterator[list[Row]]:
    """The rows of each Deletion to make: of one type, in the order of time, and not too many."""

    def type_and_size(row: Row) -> tuple[int, int]:
        if row.kind in samples.DETAILS:
            return row.type_id, DETAILED_SLICE
        return row.type_id, SLICE

    for (_, size), of_type in grouped(sorted(rows, key=attrgetter("start")), type_and_size).items():
        for first in range(0, len(of_type), size):
            yield of_type[first : first + size]


def _within_workouts(write: Write, instants: list[int]) -> int:
    """How many of the instants lie within a workout that the phone has."""
    if not instants:
        return 0
    near = Workout.objects.filter(person=write.person, start_us__range=(min(instants) - DAY, max(instants)))
    spans = near.filter(sample__imported_by=None, sample__deletion=None).values_list(
        "start_us", "sample__end_us"
    )
    # A longer one could be made up, to hide the deletion of everything.
    cover = Cover((start, end) for start, end in spans if 0 < end - start <= DAY)
    return sum(cover.within(instant, instant + 1) for instant in instants)
