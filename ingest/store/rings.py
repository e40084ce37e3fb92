"""Ring days: each line replaces its whole day."""

from collections.abc import Iterable, Sequence
from datetime import date

from database.bulk import delete_in, upsert
from ingest import catalog
from ingest.batch import NewRingDay
from ingest.models import ImportedRingDay, RingDay
from ingest.store import counts
from ingest.store.deletions import overwritten
from ingest.store.lookups import context_ids
from ingest.store.write import Write

_COLUMNS = ("start_us", *RingDay.VALUES, "context_id", "imported_by_id")


def put(write: Write, lines: Sequence[NewRingDay]) -> int:
    """Store the phone's ring days, and return how many distinct days there were."""
    days = {line.date: line for line in lines}
    if not days:
        return 0
    overwritten.keep_ring_days(write, days)
    contexts = context_ids(write.person.pk, (day.context for day in days.values()))
    rows = [
        (write.person.pk, day.date, day.start, *day.values, contexts[day.context], None)
        for day in days.values()
    ]
    upsert(RingDay, ["person_id", "date"], _COLUMNS, rows)
    _note_changed(write, days)
    return len(days)


def synced_ids(write: Write, lines: Sequence[NewRingDay]) -> dict[date, int]:
    """By date, the ids of the phone's ring days that these lines would replace."""
    dates = {line.date for line in lines}
    near = RingDay.objects.filter(person=write.person, imported_by=None, date__range=(min(dates), max(dates)))
    return {day: pk for day, pk in near.values_list("date", "pk") if day in dates}


def remove(write: Write, ids: Sequence[int]) -> None:
    """Remove ring days of the phone. An import's version of such a day counts again."""
    going = RingDay.objects.filter(person=write.person, pk__in=ids)
    dates = set(going.values_list("date", flat=True))
    going.delete()
    apply_newest_imported(write, dates)


def put_imported(write: Write, lines: Sequence[NewRingDay], import_id: int) -> int:
    """Store an import's ring days, and return how many of those days had no rings before."""
    days = {line.date: line for line in lines}
    if not days:
        return 0
    known = RingDay.objects.filter(person=write.person, date__range=(min(days), max(days)))
    new = days.keys() - set(known.exclude(imported_by=import_id).values_list("date", flat=True))
    rows = [(import_id, day.date, day.start, *day.values, write.person.pk) for day in days.values()]
    upsert(ImportedRingDay, ["imported_by_id", "date"], ["start_us", *RingDay.VALUES, "person_id"], rows)
    apply_newest_imported(write, set(days))
    return len(new)


def apply_newest_imported(write: Write, dates: set[date]) -> None:
    """Give each day the rings of the newest file that has it, unless the phone sent that day."""
    if not dates:
        return
    in_range = {"person": write.person, "date__range": (min(dates), max(dates))}
    dates = dates - set(RingDay.objects.filter(imported_by=None, **in_range).values_list("date", flat=True))
    versions = ImportedRingDay.objects.filter(**in_range).order_by(
        "imported_by__exported_us", "imported_by_id"
    )
    newest = {}
    for day, *values, import_id in versions.values_list("date", "start_us", *RingDay.VALUES, "imported_by"):
        if day in dates:
            newest[day] = (write.person.pk, day, *values, None, import_id)
    upsert(RingDay, ["person_id", "date"], _COLUMNS, list(newest.values()))
    delete_in(RingDay, "date", list(dates - newest.keys()), person_id=write.person.pk)
    _note_changed(write, dates)


def _note_changed(write: Write, dates: Iterable[date]) -> None:
    for day in dates:
        write.changes.add_date(write.types[catalog.RINGS].pk, day.toordinal())
    recount(write)


def recount(write: Write) -> None:
    """Count all ring days again, which is cheap with only one row a day."""
    sample_type = write.types[catalog.RINGS]
    days = RingDay.objects.filter(person=write.person)
    counts.SYNCED.set(sample_type, counts.Tally.of(days.filter(imported_by=None)))
    counts.SHOWN.set(sample_type, counts.Tally.of(days))
