"""Reads a GPX file: one recording for each track that has times."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import IO

from django.utils.translation import gettext

from ingest.errors import Skip
from ingest.files.activities import recording
from ingest.files.activities.elements import Element, Elements
from ingest.files.activities.recording import FileContents, Point, Recording, iso_time, number
from ingest.files.activities.sports import sport

ROOT = "gpx"
_EARTH_RADIUS = 6_371_000
# The fields of Point, by the names that they have in a point and its extensions.
_FIELDS = {
    "ele": "altitude",
    "speed": "speed",
    "hr": "heart_rate",
    "heartrate": "heart_rate",
    "cad": "cadence",
    "cadence": "cadence",
    "power": "power",
    "PowerInWatts": "power",
}


@dataclass
class _Track:
    # Its name and its type.
    words: dict[str, str] = field(default_factory=dict)
    segments: list[list[Point]] = field(default_factory=lambda: [[]])
    points_without_time: int = 0

    def add(self, element: Element, time: float | None, values: dict[str, float | None]) -> None:
        if time is None:
            self.points_without_time += 1
            return
        place = number(element.attributes.get("lat")), number(element.attributes.get("lon"))
        self.segments[-1].append(Point(time, *place, **values))


def read(stream: IO[bytes]) -> FileContents:
    elements = Elements(stream)
    recordings = []
    track, time, count = _Track(), None, 0
    values: dict[str, float | None] = {}
    for element in elements:
        if element.name in _FIELDS:
            values[_FIELDS[element.name]] = number(element.text)
        elif element.name == "time" and element.parent == "trkpt":
            time = iso_time(element.text)
        elif element.name in ("trkpt", "rtept", "wpt"):
            if element.name == "trkpt":
                track.add(element, time, values)
            time, values = None, {}
            count += 1
            recording.check_count(count)
        elif element.name == "trkseg" and track.segments[-1]:
            track.segments.append([])
        elif element.name in ("name", "type") and element.parent == "trk":
            track.words[element.name] = element.text
        elif element.name == "trk":
            if recorded := _recording(track, elements.root_attributes.get("creator", "")):
                recordings.append(recorded)
            track = _Track()
    if recordings:
        return FileContents(recordings, elements.is_cut_short)
    if elements.is_cut_short:
        raise recording.cut_short()
    if count:
        raise Skip(
            gettext("most of its points have no time, so it is a planned route and not a recorded workout")
        )
    raise recording.without_times()


def _recording(track: _Track, creator: str) -> Recording | None:
    """GPX has no totals. The time between two segments is a pause, and no distance is counted for it."""
    segments = [sorted(segment, key=attrgetter("time")) for segment in track.segments if segment]
    segments.sort(key=lambda segment: segment[0].time)
    points = sorted((point for segment in segments for point in segment), key=attrgetter("time"))
    if len(points) <= track.points_without_time or not points or points[0].time == points[-1].time:
        return None
    metres = 0.0
    for segment in segments:
        places = [point for point in segment if point.has_place]
        metres += sum(_metres_between(here, there) for here, there in pairwise(places))
    pauses = []
    for before, after in pairwise(segments):
        if after[0].time > before[-1].time:
            pauses.append((before[-1].time, after[0].time))
    return Recording(
        sport(track.words.get("type")),
        points[0].time,
        points[-1].time,
        metres=metres or None,
        title=track.words.get("name", ""),
        # The creator often goes on with a version or an address.
        maker=creator.split(" - ")[0].replace("StravaGPX", "Strava")[:60],
        points=points,
        pauses=pauses,
    )


def _metres_between(here: Point, there: Point) -> float:
    """By the haversine formula."""
    latitude, other_latitude = math.radians(here.latitude or 0), math.radians(there.latitude or 0)
    eastwards = math.radians((there.longitude or 0) - (here.longitude or 0))
    haversine = math.sin((other_latitude - latitude) / 2) ** 2
    haversine += math.cos(latitude) * math.cos(other_latitude) * math.sin(eastwards / 2) ** 2
    return 2 * _EARTH_RADIUS * math.asin(min(math.sqrt(haversine), 1))
