"""The phone's own value for a day: a one-day aggregate that runs from local midnight to the next."""

from collections.abc import Sequence
from typing import NamedTuple

from accounts.zones import zone_names
from database.bulk import execute
from ingest.instants import DAY, LAST_DAY, SECOND, local_day, midnight, utc_day, utc_midnight
from ingest.merge import rules
from ingest.merge.rules import Reading
from ingest.models import Sample, SampleType
from ingest.verdicts import LAST_COUNTED

# Interval value, interval unit, device filter.
DAILY_SERIES = (1, "day", "all")

_BUCKETS = """SELECT a.start_us, a.end_us, a.value, a.partial, a.written,
        s.utc_offset_s, s.time_zone, e.utc_offset_s, e.time_zone
    FROM ingest_aggregate a
    LEFT JOIN ingest_timecontext s ON s.id = a.start_context_id
    LEFT JOIN ingest_timecontext e ON e.id = a.end_context_id
    WHERE a.type_id = %s AND a.func = %s AND a.interval_value = %s AND a.interval_unit = %s
        AND a.device_filter = %s AND a.start_us >= %s AND a.start_us < %s"""


class Figure(NamedTuple):
    value: float
    # The phone lacked some of the day's samples. See `Aggregate.partial`.
    partial: bool

    def wins_over(self, recorded: Sequence[Reading], rule: str) -> bool:
        """Whether it counts instead of these readings. A partial total is still a lower limit."""
        if rule == "moments" and recorded:
            # The phone's mean counts readings, so one that was written twice counts twice.
            return False
        if not self.partial or not recorded:
            return True
        if rule == "sum":
            return rules.sum_of(recorded) <= self.value
        return rules.DISCRETE[rule](recorded) == self.value


def possible_days(start: int) -> range:
    """The days that an aggregate with this start could be for, in any time zone."""
    return range(max(utc_day(start) - 1, 1), min(utc_day(start) + 1, LAST_DAY) + 1)


def daily_values(sample_type: SampleType, first: int, last: int, zone: str) -> dict[int, Figure]:
    """The phone's total or mean for each day from `first` to `last` that has one."""
    if not sample_type.aggregate_rows or sample_type.ignores_totals:
        return {}
    func = "sum" if sample_type.daily == "sum" else "average"
    span = utc_midnight(first) - DAY, utc_midnight(last) + 2 * DAY
    buckets = execute(_BUCKETS, [sample_type.pk, func, *DAILY_SERIES, *span])

    candidates = []
    for start, end, value, partial, written, start_offset, start_zone, end_offset, end_zone in buckets:
        day = _day_starting(start, start_offset, start_zone, zone)
        if day in possible_days(start) and _day_starting(end, end_offset, end_zone, zone) == day + 1:
            matches_person_zone = (start, end) == (midnight(day, zone), midnight(day + 1, zone))
            candidates.append((matches_person_zone, written, day, value, bool(partial)))
    # Of several for one date, the one cut at the person's own midnights wins, and else the latest.
    winners = {}
    for _, _, day, value, partial in sorted(candidates):
        winners[day] = value, partial

    figures = {}
    for day, (value, partial) in winners.items():
        if value is not None and first <= day <= last:
            figures[day] = Figure(value, partial or (value == 0 and _lacks_samples(sample_type, day, zone)))
    return figures


def _lacks_samples(sample_type: SampleType, day: int, zone: str) -> bool:
    """Whether rows that the phone lacks count that day. A wiped or new phone reports 0 for it."""
    if not sample_type.is_mixed:
        return False
    span = midnight(day, zone), midnight(day + 1, zone) - 1
    rows = Sample.objects.filter(type=sample_type, start_us__range=span, verdict__lte=LAST_COUNTED)
    return rows.exclude(imported_by=None, restored=None).exists()


def _day_starting(instant: int, offset_s: int | None, context_zone: str | None, zone: str) -> int:
    """The day that starts at this instant, or 0 if none does."""
    if offset_s is None:
        day = local_day(instant, zone)
        return day if midnight(day, zone) == instant else 0
    wall = instant + offset_s * SECOND
    day = utc_day(wall)
    # Where clocks go forward at midnight, the day begins at 01:00.
    begins_late = context_zone in zone_names() and midnight(day, context_zone) == instant
    return day if wall == utc_midnight(day) or begins_late else 0
