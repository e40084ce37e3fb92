"""Ring days: each line replaces its whole day."""

from collections.abc import Sequence

from accounts.db.bulk import upsert
from ingest import catalog
from ingest.batch import NewRingDay
from ingest.models import RingDay
from ingest.store.lookups import context_ids
from ingest.store.writing import Write, count_anew

_COLUMNS = ("start_us", *RingDay.VALUES, "context_id", "imported_by_id")


def put(write: Write, lines: Sequence[NewRingDay], import_id: int | None = None) -> int:
    """The number of distinct days."""
    days = {line.date: line for line in lines}
    if not days:
        return 0
    contexts = context_ids(write.person.pk, (day.context for day in days.values()))
    rows = [
        (write.person.pk, d.date, d.start, *d.values, contexts[d.context], import_id) for d in days.values()
    ]
    upsert(RingDay, ["person_id", "date"], _COLUMNS, rows)
    recount(write)
    return len(days)


def recount(write: Write) -> None:
    """A person has one row a day, so counting them anew is cheap."""
    kept = write.types[catalog.RINGS]
    for origin in ("synced", "imported"):
        days = RingDay.objects.filter(person=write.person, imported_by__isnull=origin == "synced")
        count_anew(kept, origin, days)
