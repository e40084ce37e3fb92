"""One medicine's course: its doses, and what they say about its schedule, breaks and end.

The schedule of a medicine from the Health app is read from its entries. A listed medicine has a plan, and
its due doses are in its course even if they have no entry.
Days are date ordinals in the person's zone.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from ingest.batch import Plan
from ingest.care import plans
from ingest.care.entries import Dose
from ingest.care.plans import Versions
from ingest.instants import LAST_DAY, local_day, midnight
from productapi.analysis import schedule
from productapi.queries.ranges import Days, Span

# Of a day on which a dose was due.
NO_ENTRY = "noEntry"
# How far back a medicine's schedule is read, and how long after its last entry it is still current.
SCHEDULE_DAYS, CURRENT_DAYS = 90, 30
# A regular medicine has stopped after this many due days without an entry.
STOPPED_AFTER = 2


class Break(NamedTuple):
    """No dose was due between these two days."""

    after: int
    # None while it lasts.
    resumed: int | None


@dataclass
class Course:
    """One medicine's doses within a span, oldest first."""

    key: str
    name: str | None
    medication_id: str | None
    doses: list[Dose]
    zone: str
    # The last day that was over when the phone last synced. For a listed medicine it is yesterday.
    synced_day: int
    # The days on which somebody said that it ended, in order.
    ends: list[int]
    is_joined: bool = False
    # Another medicine of its name has later doses, as after a reinstall.
    is_continued: bool = False
    # It is that other medicine.
    is_continuation: bool = False
    # Its plans, if it is on the medicine list. What they say is then not read from the entries.
    versions: Versions = ()

    def __str__(self) -> str:
        return (self.name or f"Unnamed medicine {(self.medication_id or '')[:4]}").strip()[:100]

    @cached_property
    def days(self) -> list[int]:
        """The day of each dose."""
        return [local_day(dose.time_us, self.zone) for dose in self.doses]

    @cached_property
    def taken_days(self) -> list[int]:
        return sorted({day for day, dose in zip(self.days, self.doses, strict=True) if dose.is_taken})

    @cached_property
    def scheduled_by_day(self) -> dict[int, list[Dose]]:
        by_day: dict[int, list[Dose]] = {}
        for day, dose in zip(self.days, self.doses, strict=True):
            if dose.is_scheduled:
                by_day.setdefault(day, []).append(dose)
        return by_day

    @cached_property
    def stretches(self) -> list[schedule.Stretch]:
        stretches = schedule.stretches(self._scheduled_days)
        for plan in self.versions:
            planned = planned_schedule(plan)
            if planned and not (stretches and stretches[-1].schedule == planned):
                began = max(local_day(plan.since_us, self.zone), plan.first_day.toordinal())
                stretches = [stretch for stretch in stretches if stretch.after < began - 1]
                stretches.append(schedule.Stretch(began - 1, planned, is_steady=True))
        return stretches

    @cached_property
    def breaks(self) -> list[Break]:
        """After each end that somebody gave, and where entries stopped for over a month and came back."""
        breaks = [Break(end, self.first_taken_after(end)) for end in self.ends]
        for earlier, later in pairwise(self.days):
            if later - earlier <= CURRENT_DAYS or any(earlier <= end < later for end in self.ends):
                continue
            missing = bisect_left(self._due_days, later) - bisect_right(self._due_days, earlier)
            if missing >= STOPPED_AFTER:
                breaks.append(Break(earlier, later))
        return sorted(breaks, key=lambda pause: pause.after)

    @cached_property
    def days_without_entry(self) -> list[int]:
        days = set(self._due_days)
        for pause in self.breaks:
            days = {day for day in days if day <= pause.after or (pause.resumed and day >= pause.resumed)}
        return sorted(days)

    @property
    def is_regular(self) -> bool:
        return any(plan.times for plan in self.versions) or schedule.is_regular(self._scheduled_days)

    @property
    def ended_on(self) -> int | None:
        """The day on which somebody said that it ended, unless a dose was taken later."""
        if self.versions:
            return planned_last_day(self.versions[-1], self.synced_day + 1, self.zone)
        if self.ends and self.first_taken_after(self.ends[-1]) is None:
            return self.ends[-1]
        return None

    @property
    def has_stopped(self) -> bool:
        """Whether its entries have ceased, and nobody has said that it ended."""
        if self.ended_on or self.versions:
            return False
        missing = len(self.days_without_entry) - bisect_right(self.days_without_entry, self.days[-1])
        return missing >= STOPPED_AFTER

    @property
    def is_current(self) -> bool:
        if self.is_continued or self.ended_on:
            return False
        if self.versions or self.synced_day - self.days[-1] <= CURRENT_DAYS:
            return True
        return self.is_regular and not self.has_stopped

    def last_taken(self, until: int) -> int | None:
        """Returns the last day up to `until` on which a dose was taken."""
        return max((day for day in self.taken_days if day <= until), default=None)

    def schedule_on(self, day: int) -> schedule.Schedule | None:
        if self.versions and not plans.plan_at(self.versions, midnight(day + 1, self.zone) - 1).times:
            return None
        for stretch in reversed(self.stretches):
            if stretch.after < day or stretch is self.stretches[0]:
                return stretch.schedule
        return None

    def within(self, span: Span) -> list[Dose]:
        return [dose for dose in self.doses if span.start <= dose.time_us < span.end]

    def days_without_entry_in(self, days: Days) -> int:
        """Counts them. The time after a stop is left out: the medicine may no longer have been due."""
        first, last = days.first.toordinal(), days.last.toordinal()
        if self.has_stopped:
            last = min(last, self.days[-1])
        return sum(first <= day <= last for day in self.days_without_entry)

    @cached_property
    def _scheduled_days(self) -> list[int]:
        """The days from which the schedule is read."""
        # An entry with a wrong year must not make us walk through centuries.
        first = self.days[-1] - 10 * 366
        return sorted(day for day in self.scheduled_by_day if first < day < self._listed_on)

    @property
    def _listed_on(self) -> int:
        if self.versions:
            return local_day(self.versions[0].since_us, self.zone)
        return LAST_DAY + 1

    @cached_property
    def _due_days(self) -> list[int]:
        """The days that lack an entry by the schedule alone."""
        last = self.days[-1]
        if not self.is_continued:
            last = min(self.synced_day, last + SCHEDULE_DAYS)
        last = min(last, self._listed_on - 1)
        entered = set(self.days)
        return [day for day in schedule.days_without_entry(self._scheduled_days, last) if day not in entered]

    def first_taken_after(self, day: int) -> int | None:
        return next((taken for taken in self.taken_days if taken > day), None)


def counted(doses: Iterable[Dose]) -> Counter[str]:
    """Returns how many doses have each status."""
    return Counter(dose.status for dose in doses)


def planned_schedule(plan: Plan) -> schedule.Schedule | None:
    if not plan.times:
        return None
    if plan.weekdays:
        return schedule.Schedule(1, frozenset(weekday - 1 for weekday in plan.weekdays))
    return schedule.Schedule(plan.every_days)


def planned_last_day(plan: Plan, today: int, zone: str) -> int | None:
    """Returns the day on which a plan ended, if it has by this day."""
    if plan.last_day and plan.last_day.toordinal() < today and not plan.is_stopped:
        return plan.last_day.toordinal()
    if plan.is_stopped:
        return local_day(plan.since_us, zone)
    return None
