"""Android has one kind of distance. What lies within a ride, swim or row is moved to that sport's type."""

from ingest import catalog, feeds
from ingest.days import refresh, stored
from ingest.feeds import Form
from ingest.instants import DAY, local_day
from ingest.merge.intervals import Cover
from ingest.merge.rows import Row, grouped
from ingest.models import Workout
from ingest.store import samples
from ingest.store.write import Write
from ingest.verdicts import Verdict

TYPES = (catalog.WALKING_DISTANCE, *catalog.SPORT_DISTANCES.values())


def assign(write: Write, days: set[int]) -> None:
    """For these UTC days, counted from 1970. A workout that is deleted gives its distance back."""
    types = [found for identifier in TYPES if (found := write.types.if_stored(identifier))]
    walking = write.types.if_stored(catalog.WALKING_DISTANCE)
    for first, last in refresh.runs(days, refresh.DENSE_RUN_DAYS) if walking else ():
        start, end = (first - 1) * DAY, (last + 2) * DAY
        rows = [
            row
            for one in types
            if one.is_mixed
            for row in stored.between(one, start, end)
            if row.feed.has_one_distance and row.form == Form.SAMPLE
        ]
        sports = _sports(write, start - DAY, end)
        for identifier, own in grouped(rows, lambda row: _type_of(row, sports)).items():  # noqa: B023
            type_id = write.types[identifier].pk
            samples.restate(write, [row for row in own if row.type_id != type_id], type_id=type_id)
        if walking and walking.has_buckets:
            # The totals of walking are less what the sports have.
            write.days[walking.pk] |= set(
                range(local_day(start, write.person.zone), local_day(end, write.person.zone) + 1)
            )


def _sports(write: Write, start: int, end: int) -> dict[str, Cover]:
    """By type, the time of Android's workouts. One that is hidden as a copy took place all the same."""
    found = Workout.objects.filter(
        person=write.person,
        start_us__range=(start, end),
        activity_type__in=catalog.SPORT_DISTANCES,
        sample__verdict__lte=Verdict.COPY,
    ).values_list("activity_type", "start_us", "sample__end_us", "sample__feed")
    android = (one for one in found if one[3] and feeds.by_number(one[3]).has_one_distance)
    return {
        catalog.SPORT_DISTANCES[sport]: Cover(one[1:3] for one in own)
        for sport, own in sorted(grouped(android, lambda one: one[0]).items())
    }


def _type_of(row: Row, sports: dict[str, Cover]) -> str:
    """A record belongs to the sport that covers over half of it."""
    length = max(row.length, 1)
    covering = (
        name for name, cover in sports.items() if 2 * cover.within(row.start, row.start + length) > length
    )
    return next(covering, catalog.WALKING_DISTANCE)
