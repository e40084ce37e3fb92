"""A phone that deletes samples sends lower totals too. Restoring the samples brings the earlier ones back."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from ingest import catalog
from ingest.batch import NewRingDay
from ingest.days.phone import possible_days
from ingest.instants import DAY, HOUR, from_datetime
from ingest.models import ON_THE_PHONE, Aggregate, Deletion, Overwritten, RingDay, Sample
from ingest.store.write import Write
from ingest.verdicts import Verdict

# The phone may send the lower total this long before the deletion itself.
BEFORE_DELETION = HOUR
# An aggregate can be a month long.
_LONGEST = 32 * DAY
_RINGS = ("move_kcal", "exercise_min", "stand_hours", "move_time_min")


def keep(write: Write, type_id: int, rows: Sequence[tuple[int, int, int, dict[str, Any]]]) -> None:
    """Keep totals that are about to be lowered. Each is an id, a start, an end and the values by column."""
    if not settings.PULS_DELETED_KEEP_DAYS:
        return
    now = from_datetime(timezone.now())
    Overwritten.objects.bulk_create(
        Overwritten(
            person=write.person,
            type_id=type_id,
            start_us=start,
            end_us=end,
            overwritten_us=now,
            row_id=pk,
            values=values,
        )
        for pk, start, end, values in rows
    )


def keep_ring_days(write: Write, new: Mapping[date, NewRingDay]) -> None:
    """Keep the stored ring days that these new ones lower."""
    stored = RingDay.objects.filter(person=write.person, imported_by=None, date__range=(min(new), max(new)))
    lowered = []
    for old in stored:
        if old.date not in new:
            continue
        old_values = {name: getattr(old, name) for name in RingDay.VALUES}
        new_values = dict(zip(RingDay.VALUES, new[old.date].values, strict=True))
        if _is_lower(new_values, old_values):
            lowered.append((old.pk, old.start_us, old.start_us + DAY, old_values))
    keep(write, write.types[catalog.RINGS].pk, lowered)


def kept_with(deletion: Deletion) -> QuerySet[Overwritten]:
    """The totals, of any type, that this deletion may have lowered."""
    since = deletion.deleted_us - BEFORE_DELETION
    return Overwritten.objects.filter(
        _overlaps(deletion), person=deletion.person_id, overwritten_us__gte=since
    )


def put_back(write: Write, deletion: Deletion) -> None:
    """Bring back the totals and rings from before a deletion, once its samples have been restored."""
    _put_back_aggregates(write, deletion)
    doubt_aggregates(write, deletion)
    _put_back_ring_days(write, deletion)


def _put_back_aggregates(write: Write, deletion: Deletion) -> None:
    # Newest first, so that of a total which was lowered in several steps the first version remains.
    for kept in kept_with(deletion).filter(type=deletion.type_id).order_by("-id"):
        span = Sample.objects.filter(type=kept.type_id, start_us__range=(kept.start_us, kept.end_us - 1))
        since = kept.overwritten_us - BEFORE_DELETION
        if span.filter(verdict=Verdict.DELETED, deletion__deleted_us__gte=since).exists():
            # The earlier total holds samples that are still deleted.
            continue
        if span.filter(ON_THE_PHONE, pk__gt=deletion.after_id).exists():
            # The phone has sent samples since, which the earlier total lacks.
            kept.values["partial"] = True
        Aggregate.objects.filter(pk=kept.row_id).update(**kept.values)
        _note_changed(write, kept.type_id, [kept.start_us])
        kept.delete()


def _put_back_ring_days(write: Write, deletion: Deletion) -> None:
    for kept in kept_with(deletion).filter(type__identifier=catalog.RINGS).order_by("-id"):
        day = RingDay.objects.filter(pk=kept.row_id)
        for now in day.values("date", *_RINGS):
            if not _is_lower(kept.values, now):
                day.update(**kept.values)
                write.changes.add_date(kept.type_id, now["date"].toordinal())
        kept.delete()


def doubt_aggregates(write: Write, deletion: Deletion) -> None:
    """Mark the aggregates that the phone has calculated without the deletion's samples."""
    later = Aggregate.objects.filter(
        _overlaps(deletion), type=deletion.type_id, written__gt=deletion.after_aggregate, partial=None
    )
    _note_changed(write, deletion.type_id, list(later.values_list("start_us", flat=True)))
    later.update(partial=True)


def _overlaps(deletion: Deletion) -> Q:
    return Q(start_us__range=(deletion.first_us - _LONGEST, deletion.last_us), end_us__gt=deletion.first_us)


def _is_lower(new: Mapping[str, Any], old: Mapping[str, Any]) -> bool:
    return any((new[name] or 0) < (old[name] or 0) for name in _RINGS)


def _note_changed(write: Write, type_id: int, starts: list[int]) -> None:
    write.changes.add(type_id, starts)
    write.days[type_id].update(day for start in starts for day in possible_days(start))
