"""Records on which UTC days each type has changed, so that readers can ask what is new."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from database.bulk import execute, upsert
from ingest import catalog
from ingest.instants import DAY, utc_midnight
from ingest.models import Aggregate, ChangedDay, DailyValue, DayCount, RingDay, SampleType


class Changes:
    """The changes of one write."""

    def __init__(self) -> None:
        # Type ids, and the starts of UTC days.
        self.days: set[tuple[int, int]] = set()

    def add(self, type_id: int, instants: Iterable[int]) -> None:
        self.days.update((type_id, instant - instant % DAY) for instant in instants)

    def add_date(self, type_id: int, day: int) -> None:
        """Record a change of what is read by date. The UTC day of a date overlaps that date in every zone."""
        self.add(type_id, [utc_midnight(day)])

    def save(self, person_id: int) -> None:
        """Give the days a new version. A person has one writer, so versions rise in the order of commits."""
        if self.days:
            version = latest_version(person_id) + 1
            rows = [(*day, version, person_id) for day in self.days]
            upsert(ChangedDay, ["type_id", "start_us"], ["version", "person_id"], rows)


def latest_version(person_id: int) -> int:
    sql = "SELECT version FROM ingest_changedday WHERE person_id = %s ORDER BY version DESC LIMIT 1"
    rows = execute(sql, [person_id])
    return rows[0][0] if rows else 0


def days_with_data(sample_type: SampleType) -> set[int]:
    """The starts of the UTC days on which the type has rows. Rings and daily values count by date."""
    if sample_type.identifier == catalog.RINGS:
        return _utc_days(RingDay.objects.filter(person=sample_type.person_id))
    days = set(
        DayCount.objects.filter(type=sample_type, samples__gt=F("hidden")).values_list("start_us", flat=True)
    )
    # A sample that crosses midnight gives a value to a date on which no sample starts.
    days |= _utc_days(DailyValue.objects.filter(type=sample_type))
    if sample_type.aggregate_rows:
        starts = Aggregate.objects.filter(type=sample_type).values_list("start_us", flat=True)
        days |= {start - start % DAY for start in starts}
    return days


def _utc_days(rows: QuerySet[RingDay] | QuerySet[DailyValue]) -> set[int]:
    return {utc_midnight(day.toordinal()) for day in rows.values_list("date", flat=True)}
