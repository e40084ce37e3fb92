"""What one transaction has changed, and the counts and daily values that follow from it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import sub
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog, sources
from ingest.days import refresh
from ingest.feeds import Feed
from ingest.instants import DAY
from ingest.merge.sums import LONGEST_SPREAD
from ingest.models import SampleType
from ingest.store import counts
from ingest.store.changes import Changes, days_with_data
from ingest.store.types import Types
from ingest.verdicts import Verdict

# A change in one of these can move a distance to another sport. See `sports.py`.
_SPORT_TYPES = {catalog.WORKOUT, catalog.WALKING_DISTANCE, *catalog.SPORT_DISTANCES.values()}


class Standing(NamedTuple):
    """What decides the counts that a sample is in."""

    type_id: int
    source_id: int
    feed: Feed
    is_on_the_phone: bool
    is_shown: bool


class Write:
    """Writers note here what they have changed. `writing.settle` and then `save` do what follows from it."""

    def __init__(self, person: Person) -> None:
        self.person = person

        # Each of these collects the changes to one table, until `save`.
        self.types = Types(person.pk)
        self.type_counts = counts.TypeCounts()
        self.day_counts = counts.DayCounts()
        self.changes = Changes()
        # By type id, the local days whose values `save` calculates again.
        self.days: dict[int, set[int]] = defaultdict(set)

        # The work that is left for `settle`. Its days are UTC days, counted from 1970.
        # By type id, the days whose rows need new verdicts.
        self.unjudged: dict[int, set[int]] = defaultdict(set)
        # The days on which a feed with one kind of distance has changed a workout or a distance.
        self.sport_days: set[int] = set()
        # The ids of the deletions whose samples have changed.
        self.deletions: set[int] = set()

        # By UUID, each verdict that `settle` has changed, for receipts and reports.
        self.verdicts: dict[bytes, Verdict] = {}

    def count(self, standing: Standing, starts: Sequence[int], ends: Sequence[int], sign: int) -> None:
        """Record samples that were added (sign 1) or removed (sign -1). Their type must be loaded."""
        sample_type = self.types.by_id[standing.type_id]
        if standing.is_on_the_phone:
            self.type_counts.change(sample_type, counts.SYNCED, starts, sign)
        if standing.is_shown:
            self.type_counts.change(sample_type, counts.SHOWN, starts, sign)
        if not (standing.is_on_the_phone and standing.is_shown):
            sample_type.is_mixed = True
        longest = min(max(map(sub, ends, starts)), LONGEST_SPREAD)
        sample_type.longest_us = max(sample_type.longest_us, longest)

        samples_by_day = Counter([start - start % DAY for start in starts])
        for day, samples in samples_by_day.items():
            key = counts.DayKey(sample_type.pk, day, standing.source_id, standing.feed.number)
            hidden = 0 if standing.is_shown else samples
            self.day_counts.add(key, sign * samples, sign * hidden)

        self.changes.add(sample_type.pk, samples_by_day)
        self.judge_again(sample_type.pk, samples_by_day)
        if standing.feed.has_one_distance and sample_type.identifier in _SPORT_TYPES:
            self.sport_days.update(day // DAY for day in samples_by_day)
        self.days[sample_type.pk] |= refresh.days_affected(sample_type, starts, ends, self.person.zone)

    def judge_again(self, type_id: int, instants: Iterable[int]) -> None:
        """Have `settle` give new verdicts to the type's rows on the days of these instants."""
        self.unjudged[type_id].update(instant // DAY for instant in instants)

    def save(self) -> None:
        """Store the counts, the types, the daily values and the list of changed days."""
        self.day_counts.save(self.person.pk)
        self.type_counts.find_lost_ends()
        self._note_zone()
        self._note_left_out_sources()
        self.types.save()
        for sample_type in self.types.with_new_unit():
            self.changes.add(sample_type.pk, days_with_data(sample_type))
        self._calculate_days()
        self.changes.save(self.person.pk)

    def _note_zone(self) -> None:
        """After a change of zone, clear `days_zone`, so that a job calculates all days again.

        Some days now use the old zone and some the new, so that is needed even if the zone is changed back.
        """
        person = self.person
        if person.days_zone != person.zone:
            is_first_write = SampleType.objects.filter(person=person).count() == len(self.types.created)
            Person.objects.filter(pk=person.pk).update(days_zone=person.zone if is_first_write else "")

    def _note_left_out_sources(self) -> None:
        """Ignore the phone's totals of a type while a source that is left out has samples in them."""
        if not self.person.sources_left_out:
            return
        left_out = sources.left_out_ids(self.person)
        for type_id in self.day_counts.types_from(left_out):
            self.types.by_id[type_id].ignores_totals = counts.totals_may_hold(type_id, left_out)

    def _calculate_days(self) -> None:
        for sample_type in self.types.with_new_rule():
            self.days[sample_type.pk] |= refresh.days_with_rows(sample_type, self.person.zone)
        touched = [(self.types.by_id[type_id], days) for type_id, days in self.days.items()]
        for type_id, day in refresh.refresh(self.person, touched):
            self.changes.add_date(type_id, day)
