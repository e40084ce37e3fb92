"""Reads a TCX file: one recording for each of its activities."""

from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import IO, NamedTuple

from ingest.files.activities import recording
from ingest.files.activities.elements import Elements
from ingest.files.activities.recording import FileContents, Point, Recording, Span, iso_time, number, positive
from ingest.files.activities.sports import sport

ROOT = "TrainingCenterDatabase"
# The fields of Point, by an element's parent and name.
_FIELDS = {
    ("Position", "LatitudeDegrees"): "latitude",
    ("Position", "LongitudeDegrees"): "longitude",
    ("Trackpoint", "AltitudeMeters"): "altitude",
    ("Trackpoint", "DistanceMeters"): "distance",
    ("Trackpoint", "Cadence"): "cadence",
    ("HeartRateBpm", "Value"): "heart_rate",
    ("TPX", "Speed"): "speed",
    ("TPX", "Watts"): "power",
    ("TPX", "RunCadence"): "cadence",
}
# Seconds. Watches that save memory leave shorter gaps between points without having stopped.
_SHORTEST_PAUSE = 10


class _Lap(NamedTuple):
    start: float | None
    seconds: float
    metres: float
    kilocalories: float
    mean_heart_rate: float


@dataclass
class _Activity:
    laps: list[_Lap] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    device: str = ""


def read(stream: IO[bytes]) -> FileContents:
    elements = Elements(stream)
    recordings = []
    activity, time, count, has_plan = _Activity(), None, 0, False
    values: dict[str, float | None] = {}
    totals: dict[str, float] = {}
    for name, parent, attributes, text in elements:
        if (parent, name) in _FIELDS:
            values[_FIELDS[parent, name]] = number(text)
        elif (parent, name) == ("Trackpoint", "Time"):
            time = iso_time(text)
        elif name == "Trackpoint":
            if time is not None:
                activity.points.append(Point(time, **values))
            time, values = None, {}
        elif parent == "Lap":
            totals.setdefault(name, positive(text) or 0)
        elif parent == "AverageHeartRateBpm":
            totals[parent] = positive(text) or 0
        elif name == "Lap":
            names = "TotalTimeSeconds", "DistanceMeters", "Calories", "AverageHeartRateBpm"
            figures = [totals.get(total, 0) for total in names]
            activity.laps.append(_Lap(iso_time(attributes.get("StartTime")), *figures))
            totals = {}
        elif (parent, name) == ("Creator", "Name"):
            activity.device = text[:60]
        elif name == "Activity":
            if recorded := _recording(activity, attributes.get("Sport", "")):
                recordings.append(recorded)
            activity = _Activity()
        elif name in ("Course", "Workout"):
            activity, has_plan = _Activity(), True
        if name in ("Trackpoint", "Lap"):
            count += 1
            recording.check_count(count)
    if recordings:
        return FileContents(recordings, elements.is_cut_short)
    if has_plan:
        raise recording.planned()
    raise recording.cut_short() if elements.is_cut_short else recording.without_times()


def _recording(activity: _Activity, sport_name: str) -> Recording | None:
    points, laps = sorted(activity.points, key=attrgetter("time")), activity.laps
    timed = sorted((lap.start, lap.start + lap.seconds) for lap in laps if lap.start)
    spans = timed + [(point.time, point.time) for point in points[:1] + points[-1:]]
    if not spans:
        return None
    start, end = min(start for start, _ in spans), max(end for _, end in spans)
    seconds = sum(lap.seconds for lap in laps)
    # Some apps give every lap the workout's own start.
    end = max(end, start + seconds)
    last_distance = max((point.distance or 0 for point in points), default=0)
    lap_starts = sorted({lap_start for lap_start, _ in timed})
    return Recording(
        sport(sport_name),
        start,
        end,
        seconds=seconds or None,
        metres=positive(sum(lap.metres for lap in laps) or last_distance),
        kilocalories=positive(sum(lap.kilocalories for lap in laps)),
        mean_heart_rate=_mean_heart_rate(laps),
        maker=activity.device,
        points=points,
        laps=list(pairwise([*lap_starts, end])),
        pauses=_pauses(points, end - start - seconds) if seconds else [],
    )


def _mean_heart_rate(laps: list[_Lap]) -> float | None:
    measured = [lap for lap in laps if lap.mean_heart_rate and lap.seconds]
    if not measured:
        return None
    return sum(lap.mean_heart_rate * lap.seconds for lap in measured) / sum(lap.seconds for lap in measured)


def _pauses(points: list[Point], stopped_seconds: float) -> list[Span]:
    """TCX marks no pauses. They are the longest gaps between points, as far as the timer was stopped."""
    gaps = [(before.time, after.time) for before, after in pairwise(points)]
    pauses = []
    for start, end in sorted(gaps, key=lambda gap: gap[0] - gap[1]):
        length = min(end - start, stopped_seconds)
        if length < _SHORTEST_PAUSE:
            break
        pauses.append((end - length, end))
        stopped_seconds -= length
    return sorted(pauses)
