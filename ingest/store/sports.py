"""Some feeds send every distance as walking. What lies within a ride, swim or row moves to that type."""

from collections import defaultdict

from ingest import catalog, feeds
from ingest.days import refresh, stored
from ingest.feeds import Form
from ingest.instants import DAY, local_day
from ingest.merge.intervals import Cover
from ingest.merge.rows import Row
from ingest.models import Workout
from ingest.store import samples
from ingest.store.write import Write
from ingest.verdicts import Verdict

TYPES = (catalog.WALKING_DISTANCE, *catalog.SPORT_DISTANCES.values())


def assign(write: Write, days: set[int]) -> None:
    """Give each distance on these UTC days its sport. A workout that is deleted gives its distance back."""
    walking = write.types.if_stored(catalog.WALKING_DISTANCE)
    if walking is None:
        return
    zone = write.person.zone
    for first, last in refresh.runs(days, refresh.DENSE_RUN_DAYS):
        start, end = (first - 1) * DAY, (last + 2) * DAY
        sports = _sports(write, start - DAY, end)
        moving = defaultdict(list)
        for row in _distances(write, start, end):
            type_id = write.types[_type_of(row, sports)].pk
            if type_id != row.type_id:
                moving[type_id].append(row)
        for type_id, rows in moving.items():
            samples.restate(write, rows, type_id=type_id)
        if walking.has_buckets:
            # The totals of walking are less what the sports have.
            write.days[walking.pk].update(range(local_day(start, zone), local_day(end, zone) + 1))


def _distances(write: Write, start: int, end: int) -> list[Row]:
    """The samples that such feeds sent as walking, whichever type they have now."""
    rows = []
    for identifier in TYPES:
        sample_type = write.types.if_stored(identifier)
        if sample_type is None or not sample_type.is_mixed:
            continue
        for row in stored.between(sample_type, start, end):
            if row.feed.has_one_distance and row.form == Form.SAMPLE:
                rows.append(row)
    return rows


def _sports(write: Write, start: int, end: int) -> dict[str, Cover]:
    """By type, the time of such feeds' workouts. One that is hidden as a copy took place all the same."""
    workouts = Workout.objects.filter(
        person=write.person,
        start_us__range=(start, end),
        activity_type__in=catalog.SPORT_DISTANCES,
        sample__verdict__lte=Verdict.COPY,
    ).values_list("activity_type", "start_us", "sample__end_us", "sample__feed")
    spans = defaultdict(list)
    for sport, workout_start, workout_end, feed_number in workouts:
        if feed_number and feeds.by_number(feed_number).has_one_distance:
            spans[sport].append((workout_start, workout_end))
    return {catalog.SPORT_DISTANCES[sport]: Cover(spans[sport]) for sport in sorted(spans)}


def _type_of(row: Row, sports: dict[str, Cover]) -> str:
    """The type of the sport that covers over half of the row, or else that of walking."""
    length = max(row.length, 1)
    for identifier, cover in sports.items():
        if 2 * cover.within(row.start, row.start + length) > length:
            return identifier
    return catalog.WALKING_DISTANCE
