"""What one transaction has changed, and the counts and daily values that follow from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import sub
from typing import Any, NamedTuple

from django.db.models import Count, Max, Min, QuerySet

from accounts.models import Person
from database.bulk import delete_in, execute, upsert
from ingest import catalog, sources
from ingest.days import refresh, stored
from ingest.feeds import Feed
from ingest.instants import DAY
from ingest.merge.sums import LONGEST_SPREAD
from ingest.models import DayCount, SampleType
from ingest.store.changes import Changes, days_with_data
from ingest.store.types import Types
from ingest.verdicts import LAST_SHOWN, Verdict

_COUNTED_AS = {"synced": stored.IS_ON_THE_PHONE, "shown": f"verdict <= {LAST_SHOWN}"}
_ANDROID_TYPES = {catalog.WORKOUT, catalog.WALKING_DISTANCE, *catalog.SPORT_DISTANCES.values()}


class Standing(NamedTuple):
    """What decides the counts that a sample is in."""

    type_id: int
    source_id: int
    feed: Feed
    is_on_the_phone: bool
    is_shown: bool


class Write:
    def __init__(self, person: Person) -> None:
        self.person = person
        self.types = Types(person.pk)
        self.changes = Changes()
        # By type id, the local days to recalculate, and the UTC days (counted from 1970) to judge again.
        self.days: dict[int, set[int]] = defaultdict(set)
        self.unjudged: dict[int, set[int]] = defaultdict(set)
        # The UTC days on which Android's workouts or distances have changed.
        self.sport_days: set[int] = set()
        # The ids of the deletions whose samples have changed.
        self.deletions: set[int] = set()
        # By UUID, each verdict that this write has changed.
        self.verdicts: dict[bytes, Verdict] = {}
        # The change in all samples and in hidden ones, for each type id, UTC day, source id and feed.
        self.day_counts: Counter[tuple[int, int, int, int]] = Counter()
        self.hidden_counts: Counter[tuple[int, int, int, int]] = Counter()
        # The type ids, with "synced" or "shown", that lost their oldest or newest row.
        self.shrunk: set[tuple[int, str]] = set()

    def count(self, standing: Standing, starts: Sequence[int], ends: Sequence[int], sign: int) -> None:
        """Record samples that were added (sign 1) or removed (sign -1). Their type must be loaded."""
        sample_type = self.types.by_id[standing.type_id]
        for counted_as, applies in (("synced", standing.is_on_the_phone), ("shown", standing.is_shown)):
            if not applies:
                sample_type.is_mixed = True
            elif sign > 0:
                count_rows(sample_type, counted_as, starts)
            else:
                self._uncount_rows(sample_type, counted_as, starts)
        by_day = Counter([start - start % DAY for start in starts])
        for day, samples in by_day.items():
            key = sample_type.pk, day, standing.source_id, standing.feed.number
            self.day_counts[key] += sign * samples
            self.hidden_counts[key] += 0 if standing.is_shown else sign * samples
        self.changes.add(sample_type.pk, by_day)
        self.judge_again(sample_type.pk, by_day)
        if standing.feed.has_one_distance and sample_type.identifier in _ANDROID_TYPES:
            self.sport_days.update(day // DAY for day in by_day)
        longest = min(max(map(sub, ends, starts)), LONGEST_SPREAD)
        sample_type.longest_us = max(sample_type.longest_us, longest)
        self.days[sample_type.pk] |= refresh.days_affected(sample_type, starts, ends, self.person.zone)

    def judge_again(self, type_id: int, instants: Iterable[int]) -> None:
        self.unjudged[type_id].update(instant // DAY for instant in instants)

    def save(self) -> None:
        self._save_day_counts()
        for type_id, counted_as in self.shrunk:
            _find_span(self.types.by_id[type_id], counted_as)
        self._note_zone()
        if self.person.sources_left_out:
            left_out = sources.left_out_ids(self.person)
            for type_id in {key[0] for key in self.day_counts if key[2] in left_out}:
                self.types.by_id[type_id].ignores_totals = has_rows_from(type_id, left_out)
        self.types.save()
        for sample_type in self.types.with_new_rule():
            self.days[sample_type.pk] |= refresh.days_with_rows(sample_type, self.person.zone)
        for sample_type in self.types.with_new_unit():
            self.changes.add(sample_type.pk, days_with_data(sample_type))
        touched = [(self.types.by_id[pk], days) for pk, days in self.days.items()]
        for type_id, day in refresh.refresh(self.person, touched):
            self.changes.add_date(type_id, day)
        self.changes.save(self.person.pk)

    def _uncount_rows(self, sample_type: SampleType, counted_as: str, starts: Sequence[int]) -> None:
        setattr(sample_type, f"{counted_as}_rows", getattr(sample_type, f"{counted_as}_rows") - len(starts))
        if not {min(starts), max(starts)}.isdisjoint(_span(sample_type, counted_as)):
            self.shrunk.add((sample_type.pk, counted_as))

    def _note_zone(self) -> None:
        """After a zone change some days use the old zone and some the new.

        Clear `days_zone` so that all are recalculated, even if the zone is changed back.
        """
        person = self.person
        if person.days_zone != person.zone:
            is_first_write = SampleType.objects.filter(person=person).count() == len(self.types.created)
            Person.objects.filter(pk=person.pk).update(days_zone=person.zone if is_first_write else "")

    def _save_day_counts(self) -> None:
        changes = {key: (change, self.hidden_counts[key]) for key, change in self.day_counts.items()}
        rows = [(*key, *both, self.person.pk) for key, both in changes.items() if any(both)]
        counts = ["samples", "hidden"]
        upsert(DayCount, ["type_id", "start_us", "source_id", "feed"], [*counts, "person_id"], rows, counts)
        reduced = defaultdict(set)
        for (type_id, start, *_), change in self.day_counts.items():
            if change < 0:
                reduced[type_id].add(start)
        for type_id, starts in reduced.items():
            delete_in(DayCount, "start_us", list(starts), type_id=type_id, samples=0)


def has_rows_from(type_id: int, source_ids: Iterable[int]) -> bool:
    return DayCount.objects.filter(type=type_id, source__in=source_ids).exists()


def count_rows(sample_type: SampleType, counted_as: str, starts: Sequence[int]) -> None:
    """Add new rows to one of the type's counts and spans: synced, shown or aggregate."""
    known = [edge for edge in _span(sample_type, counted_as) if edge is not None]
    setattr(sample_type, f"{counted_as}_rows", getattr(sample_type, f"{counted_as}_rows") + len(starts))
    setattr(sample_type, f"{counted_as}_first", min([*known, *starts]))
    setattr(sample_type, f"{counted_as}_last", max([*known, *starts]))


def recount_rows(sample_type: SampleType, counted_as: str, rows: QuerySet[Any]) -> None:
    for name, value in rows.aggregate(rows=Count("*"), first=Min("start_us"), last=Max("start_us")).items():
        setattr(sample_type, f"{counted_as}_{name}", value)


def _span(sample_type: SampleType, counted_as: str) -> list[int | None]:
    return [getattr(sample_type, f"{counted_as}_{end}") for end in ("first", "last")]


def _find_span(sample_type: SampleType, counted_as: str) -> None:
    """Find the oldest and newest row again after a removal, searching only within the old span."""
    params = [sample_type.pk, *_span(sample_type, counted_as)]
    for end, order in (("first", "ASC"), ("last", "DESC")):
        sql = f"""SELECT start_us FROM ingest_sample
            WHERE type_id = %s AND start_us BETWEEN %s AND %s AND {_COUNTED_AS[counted_as]}
            ORDER BY start_us {order} LIMIT 1"""
        found = execute(sql, params) if getattr(sample_type, f"{counted_as}_rows") else []
        setattr(sample_type, f"{counted_as}_{end}", found[0][0] if found else None)
