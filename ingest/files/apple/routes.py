"""A workout's route: from its GPX files or, in old exports, its Location elements."""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element
from xml.parsers import expat

from django.utils.translation import gettext, gettext_noop

from ingest import numbers
from ingest.errors import Skip
from ingest.files.apple.values import instant, number, optional_number
from ingest.files.members import READ_ERRORS, Member, route_key
from ingest.files.report import ROUTES, Report

Point = tuple[Any, ...]
MAX_GPX_BYTES = 64 * 1024 * 1024
MAX_POINTS = 200_000
# Time, latitude, longitude, altitude, both accuracies, speed, course.
_IN_GPX = ("time", "lat", "lon", "ele", "hAcc", "vAcc", "speed", "course")
_IN_LOCATION = (
    "date",
    "latitude",
    "longitude",
    "altitude",
    "horizontalAccuracy",
    "verticalAccuracy",
    "speed",
    "course",
)


class Routes:
    def __init__(self, files: dict[str, Member], report: Report) -> None:
        self.files, self.report = files, report
        self.unused = set(files)

    def points(self, workout: Element) -> list[Point]:
        points: list[Point] = []
        for location in workout.iterfind("WorkoutRoute/Location"):
            self._add(points, location.attrib, _IN_LOCATION)
        for key in dict.fromkeys(
            route_key(file.get("path", "")) for file in workout.iterfind("WorkoutRoute/FileReference")
        ):
            self.unused.discard(key)
            before = len(points)
            try:
                self._read(key, points)
            except Skip as reason:
                del points[before:]
                self.report.skip(ROUTES, str(reason))
        return list(_with_distinct_times(points))

    def report_unused(self) -> None:
        for _ in self.unused:
            self.report.skip(ROUTES, gettext("no imported workout names the file"))

    def _add(self, points: list[Point], fields: Mapping[str, str], names: tuple[str, ...]) -> None:
        time, latitude, longitude, *rest = map(fields.get, names)
        try:
            points.append(
                (instant(time), number(latitude), number(longitude), *map(optional_number, rest), None)
            )
        except Skip as reason:
            self.report.skip(gettext_noop("Route points"), str(reason))

    def _read(self, key: str, points: list[Point]) -> None:
        if key not in self.files:
            raise Skip(gettext("the file is named but not in the export"))
        if self.files[key].size > MAX_GPX_BYTES:
            raise Skip(gettext("the file is larger than %(limit)s MiB") % {"limit": MAX_GPX_BYTES // 2**20})
        fields: dict[str, str] = {}
        text: list[str] = []

        def start(name: str, attributes: dict[str, str]) -> None:
            text.clear()
            if name == "trkpt":
                fields.clear()
                fields.update(attributes)

        def end(name: str) -> None:
            if name in _IN_GPX:
                fields[name] = "".join(text).strip()
            elif name == "trkpt":
                self._add(points, fields, _IN_GPX)
                if len(points) > MAX_POINTS:
                    raise Skip(
                        gettext("it has more than %(limit)s points") % {"limit": numbers.written(MAX_POINTS)}
                    )

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = text.append, _refuse_entity
        try:
            with self.files[key].open() as stream:
                parser.ParseFile(stream)
        except (expat.ExpatError, LookupError, *READ_ERRORS):
            raise Skip(gettext("the file is damaged")) from None


def _refuse_entity(*declaration: object) -> None:
    raise Skip(gettext("the file declares an entity"))


def _with_distinct_times(points: list[Point]) -> Iterator[Point]:
    """Sort the points, and move any that repeats a time on by a microsecond.

    A stored point is identified by its time, but GPX has only whole seconds.
    """
    previous = None
    for point in sorted(points, key=lambda point: point[0]):
        previous = point[0] if previous is None else max(point[0], previous + 1)
        yield (previous, *point[1:])
