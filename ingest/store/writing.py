"""The transaction that every write runs in. At its end it updates counts and daily values."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from operator import sub
from typing import Any

from django.db.models import Count, Max, Min, QuerySet

from accounts.models import Person
from database.bulk import delete_in, upsert
from database.bulk import execute as select
from database.transactions import bulk_write, writer_priority
from ingest.days import refresh
from ingest.days.sums import LONGEST_SPREAD
from ingest.instants import DAY
from ingest.models import DayCount, SampleType
from ingest.store import identity
from ingest.store.changes import Changes, days_with_data
from ingest.store.types import Types


class PersonGone(Exception):
    pass


class Write:
    """Collects what a transaction changed, so that `finish` can update what depends on it."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.types = Types(person.pk)
        self.changes = Changes()
        # By type id, the local days to recalculate.
        self.days: dict[int, set[int]] = defaultdict(set)
        # The change in samples for each type id, UTC day and source id.
        self.day_counts: Counter[tuple[int, int, int]] = Counter()
        # Type ids and origins that lost their oldest or newest row.
        self.shrunk: set[tuple[int, str]] = set()

    def note_samples(
        self,
        sample_type: SampleType,
        source_id: int,
        origin: str,
        starts: Sequence[int],
        ends: Sequence[int],
        sign: int,
    ) -> None:
        """Record samples that were added (sign 1) or removed (sign -1)."""
        if sign > 0:
            count_rows(sample_type, origin, starts)
        else:
            setattr(sample_type, f"{origin}_rows", getattr(sample_type, f"{origin}_rows") - len(starts))
            if {min(starts), max(starts)} & {
                getattr(sample_type, f"{origin}_{end}") for end in ("first", "last")
            }:
                self.shrunk.add((sample_type.pk, origin))
        by_day = Counter([start - start % DAY for start in starts])
        for day, samples in by_day.items():
            self.day_counts[sample_type.pk, day, source_id] += sign * samples
        self.changes.add(sample_type.pk, by_day)
        longest = min(max(map(sub, ends, starts)), LONGEST_SPREAD)
        sample_type.longest_us = max(sample_type.longest_us, longest)
        self.days[sample_type.pk] |= refresh.days_affected(sample_type, starts, ends, self.person.zone)

    def finish(self) -> None:
        self._save_day_counts()
        for type_id, origin in self.shrunk:
            _find_span(self.types.by_id[type_id], origin)
        self._note_zone()
        self.types.save()
        for sample_type in self.types.with_new_rule():
            self.days[sample_type.pk] |= refresh.days_with_rows(sample_type, self.person.zone)
        for sample_type in self.types.with_new_unit():
            self.changes.add(sample_type.pk, days_with_data(sample_type))
        touched = [(self.types.by_id[pk], days) for pk, days in self.days.items()]
        for type_id, day in refresh.refresh(self.person, touched):
            self.changes.add_date(type_id, day)
        self.changes.save(self.person.pk)

    def _note_zone(self) -> None:
        """After a zone change some days use the old zone and some the new.

        Clear `days_zone` so that all are recalculated, even if the zone is changed back.
        """
        person = self.person
        if person.days_zone != person.zone:
            is_first_write = SampleType.objects.filter(person=person).count() == len(self.types.created)
            Person.objects.filter(pk=person.pk).update(days_zone=person.zone if is_first_write else "")

    def _save_day_counts(self) -> None:
        rows = [(*key, change, self.person.pk) for key, change in self.day_counts.items() if change]
        upsert(
            DayCount, ["type_id", "start_us", "source_id"], ["samples", "person_id"], rows, add=["samples"]
        )
        reduced = defaultdict(set)
        for type_id, start, _, change, _ in rows:
            if change < 0:
                reduced[type_id].add(start)
        for type_id, starts in reduced.items():
            delete_in(DayCount, "start_us", list(starts), type_id=type_id, samples=0)


@contextmanager
def writing(person_id: int) -> Iterator[Write]:
    """Lock the person and begin a transaction. One writer per person rules out deadlocks and races."""
    identity.catch_up()
    with bulk_write():
        locked = Person.objects.select_for_update(no_key=True).filter(pk=person_id).order_by()
        person = next(iter(locked), None)
        if person is None or person.being_deleted:
            raise PersonGone
        with writer_priority():
            write = Write(person)
            yield write
            write.finish()


def count_rows(sample_type: SampleType, origin: str, starts: Sequence[int]) -> None:
    """Add new rows to the type's count and span for one `origin`: synced, imported or aggregate."""
    known = [t for end in ("first", "last") if (t := getattr(sample_type, f"{origin}_{end}")) is not None]
    setattr(sample_type, f"{origin}_rows", getattr(sample_type, f"{origin}_rows") + len(starts))
    setattr(sample_type, f"{origin}_first", min([*known, *starts]))
    setattr(sample_type, f"{origin}_last", max([*known, *starts]))


def recount_rows(sample_type: SampleType, origin: str, rows: QuerySet[Any]) -> None:
    for name, value in rows.aggregate(rows=Count("*"), first=Min("start_us"), last=Max("start_us")).items():
        setattr(sample_type, f"{origin}_{name}", value)


def _find_span(sample_type: SampleType, origin: str) -> None:
    """Find the oldest and newest row again after a removal, searching only within the old span."""
    first, last = getattr(sample_type, f"{origin}_first"), getattr(sample_type, f"{origin}_last")
    # "+ 0" keeps the planner from using the index of imported rows.
    test = "IS NULL" if origin == "synced" else "IS NOT NULL"
    for end, order in (("first", "ASC"), ("last", "DESC")):
        sql = f"""SELECT start_us FROM ingest_sample
            WHERE type_id = %s AND start_us BETWEEN %s AND %s AND imported_by_id + 0 {test}
            ORDER BY start_us {order} LIMIT 1"""
        found = select(sql, [sample_type.pk, first, last]) if getattr(sample_type, f"{origin}_rows") else []
        setattr(sample_type, f"{origin}_{end}", found[0][0] if found else None)
