"""From a recording to the sample that is stored, with its route, series, laps and pauses."""

from statistics import fmean
from typing import Any

from django.utils.translation import gettext

from ingest import catalog
from ingest.batch import Traits
from ingest.errors import Skip
from ingest.feeds import Feed
from ingest.files.activities.recording import Recording, Span
from ingest.files.activities.sports import CYCLING, ON_FOOT
from ingest.files.slices import WorkoutSample
from ingest.instants import SECOND
from ingest.models import Kind
from ingest.models.fields import json_text
from ingest.wire import lines
from ingest.wire.samples import workout_detail
from ingest.wire.values import storable

CYCLING_POWER, CYCLING_CADENCE = f"{catalog.QUANTITY}CyclingPower", f"{catalog.QUANTITY}CyclingCadence"
RUNNING_POWER, STEP_CADENCE = f"{catalog.QUANTITY}RunningPower", "StepCadence"
LONGEST_DAYS = 31


def workout_sample(recorded: Recording, uuid: bytes, feed: Feed, source: str) -> WorkoutSample:
    """Raises Skip if it cannot have taken place."""
    if recorded.end <= recorded.start:
        raise Skip(gettext("it lasts no time"))
    if recorded.end - recorded.start > LONGEST_DAYS * 86_400:
        raise Skip(gettext("it lasts more than %(limit)s days") % {"limit": LONGEST_DAYS})
    pauses = _within(recorded, recorded.pauses)
    elapsed = recorded.end - recorded.start
    seconds = recorded.seconds or max(elapsed - sum(end - start for start, end in pauses), 0)
    series = _series(recorded)
    workout = lines.Workout(
        recorded.sport,
        round(min(seconds, elapsed), 3),
        total_energy_kcal=recorded.kilocalories,
        total_distance_meters=recorded.metres,
        statistics_detail=_statistics(recorded, series),
        events=_events(_within(recorded, recorded.laps), pauses),
    )
    metadata = _metadata(recorded)
    traits = Traits(
        catalog.WORKOUT,
        Kind.WORKOUT,
        source_name=storable(source),
        metadata_keys=json_text(list(metadata)) if metadata else None,
        feed=feed,
    )
    return WorkoutSample(
        uuid,
        instant(recorded.start),
        instant(recorded.end),
        None,
        traits,
        json_text(list(metadata.values())) if metadata else None,
        workout_detail(workout),
        route=_route(recorded),
        series=series,
    )


def has_values_without_a_type(recorded: Recording) -> bool:
    """Whether it has the power or the strokes of a sport such as rowing."""
    if recorded.sport in (*CYCLING, *ON_FOOT):
        return False
    return any(point.power or point.cadence for point in recorded.points)


def instant(seconds: float) -> int:
    """In whole milliseconds, which is what a takeout keeps."""
    return round(seconds * 1000) * (SECOND // 1000)


def _within(recorded: Recording, spans: list[Span]) -> list[Span]:
    clipped = [(max(start, recorded.start), min(end, recorded.end)) for start, end in spans]
    return [(start, end) for start, end in clipped if start < end]


def _route(recorded: Recording) -> list[tuple[Any, ...]]:
    route = []
    for point in recorded.points:
        if point.has_place:
            place = point.latitude, point.longitude, point.altitude
            route.append((instant(point.time), *place, None, None, point.speed, None, None))
    return route


def _measures(recorded: Recording) -> list[tuple[str, str, int, float | None]]:
    """For each series of this sport: its type, its field of Point, a factor, and the device's own mean."""
    measures = [(catalog.HEART_RATE, "heart_rate", 1, recorded.mean_heart_rate)]
    if recorded.sport in CYCLING:
        measures.append((CYCLING_POWER, "power", 1, recorded.mean_power))
        measures.append((CYCLING_CADENCE, "cadence", 1, recorded.mean_cadence))
    elif recorded.sport in ON_FOOT:
        measures.append((RUNNING_POWER, "power", 1, recorded.mean_power))
        # Files count the steps of one foot.
        measures.append((STEP_CADENCE, "cadence", 2, recorded.mean_cadence))
    return measures


def _series(recorded: Recording) -> dict[str, list[Any]]:
    series = {}
    for identifier, field, factor, _mean in _measures(recorded):
        # Power and cadence are 0 while coasting. A heart rate of 0 or 255 means that there is none.
        lowest, highest = (1, 254) if identifier == catalog.HEART_RATE else (0, 10_000)
        points = []
        for point in recorded.points:
            value = getattr(point, field)
            if value is not None and lowest <= value <= highest:
                points.append((instant(point.time), value * factor, None))
        # Nothing but zeros means that there was no sensor. A lone value is a leftover from another leg.
        if len(points) > 1 and any(value for _time, value, _context in points):
            series[identifier] = points
    return series


def _statistics(recorded: Recording, series: dict[str, list[Any]]) -> dict[str, lines.Statistics | None]:
    statistics: dict[str, lines.Statistics | None] = {}
    for identifier, _field, factor, own_mean in _measures(recorded):
        values = [value for _time, value, _context in series.get(identifier, ())]
        figures = lines.Statistics()
        if values:
            figures = lines.Statistics(min(values), fmean(values), max(values))
        if own_mean:
            figures.avg = own_mean * factor
        if identifier == catalog.HEART_RATE and recorded.highest_heart_rate:
            figures.max = max(recorded.highest_heart_rate, figures.max or 0)
        if figures.avg:
            statistics[identifier] = figures
    return statistics


def _events(laps: list[Span], pauses: list[Span]) -> list[lines.Event]:
    events = []
    # A single lap is only the whole workout again.
    if len(laps) > 1:
        for start, end in laps:
            events.append(lines.Event("lap", round(start * 1000), round(end * 1000)))
    for start, end in pauses:
        events.append(lines.Event("pause", round(start * 1000)))
        events.append(lines.Event("resume", round(end * 1000)))
    return sorted(events, key=lambda event: event.start)


def _metadata(recorded: Recording) -> dict[str, Any]:
    metadata = {
        "Name": storable(recorded.title[:200]),
        "HKIndoorWorkout": recorded.is_indoors,
        "HKElevationAscended": recorded.climb,
        "HKLapLength": recorded.pool_length,
    }
    return {key: value for key, value in metadata.items() if value}
