"""Strava's export of an account: a list of activities, most of which have a file."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import ClassVar, NamedTuple

from django.utils.translation import gettext

from ingest import catalog
from ingest.feeds import strava_export
from ingest.files.activities.parser import WorkoutParser, all_members
from ingest.files.activities.recording import Recording, iso_time, plausible, positive
from ingest.files.activities.sports import OTHER, sport
from ingest.files.archives import limits
from ingest.files.archives.walking import Unpacked, is_clutter
from ingest.files.errors import BadExport
from ingest.files.given import Given
from ingest.files.members import READ_ERRORS, Member, unreadable

# Headers are translated, but these columns have kept their places.
_DATE, _TITLE, _SPORT, _ELAPSED, _DISTANCE = 1, 2, 3, 5, 6
_FEWEST_COLUMNS = 10
_MAX_LIST_BYTES = 50 * 10**6
_FILE = re.compile(r"activities/[^/\s]+\.(fit|tcx|gpx)(\.gz)?", re.IGNORECASE)
# None of them can mistake the day for the month.
_DATE_FORMATS = ("%b %d, %Y, %I:%M:%S %p", "%d %b %Y, %H:%M:%S", "%d.%m.%Y, %H:%M:%S")


class _Activity(NamedTuple):
    """A row of the list."""

    start: float | None
    title: str
    sport: str
    elapsed: float | None
    moving: float | None
    metres: float | None
    kilocalories: float | None
    file_name: str


class StravaExport:
    """Implements `slices.ImportFile`, for the zip, its folder or its list alone."""

    kind: ClassVar[str] = "strava"
    suffixes: ClassVar[tuple[str, ...]] = (".zip",)

    @staticmethod
    def recognises(given: Given) -> bool:
        return _find_list(given) is not None

    def __init__(self, given: Given) -> None:
        listing = _find_list(given)
        assert listing is not None
        if listing.size > _MAX_LIST_BYTES:
            raise BadExport(
                gettext("Strava's list of activities is larger than the limit of %(limit)s MB.")
                % {"limit": _MAX_LIST_BYTES // 10**6}
            )
        self.given, self.listing = given, listing
        # Its other folders hold photos, and planned routes that may have made-up times.
        folder = listing.path.parent / "activities"
        self.members = [member for member in all_members(given) if member.path.parent == folder]
        self.size = listing.size + sum(member.size for member in self.members)

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> WorkoutParser:
        return _StravaParser(self)


class _StravaParser(WorkoutParser):
    def __init__(self, export: StravaExport) -> None:
        super().__init__(export.given, export.members, strava_export.FEED)
        self.listing = export.listing
        # By name, the rows whose files have not given a workout so far.
        self.waiting: dict[str, _Activity] = {}

    def steps(self) -> Iterator[None]:
        without_file = []
        for activity in _activities(self.listing):
            if activity.file_name:
                self.waiting[activity.file_name] = activity
            else:
                without_file.append(activity)
        yield from super().steps()
        for activity in [*without_file, *self.waiting.values()]:
            self._add_from_list(activity)
            yield

    def describe(self, file: Unpacked, recordings: list[Recording]) -> None:
        activity = self.waiting.pop(file.path.name.removesuffix(".gz"), None)
        # One row cannot speak for several legs.
        if activity is None or len(recordings) > 1:
            return
        recorded = recordings[0]
        recorded.title = activity.title or recorded.title
        if activity.sport != OTHER:
            recorded.sport = activity.sport
        recorded.kilocalories = recorded.kilocalories or activity.kilocalories
        # Without a timer, the file's distance is only a sum over its points.
        if not recorded.metres or recorded.seconds is None:
            recorded.metres = activity.metres or recorded.metres

    def source_of(self, recorded: Recording) -> str:
        return "Strava"

    def _add_from_list(self, activity: _Activity) -> None:
        if activity.start is None:
            self.skip(
                catalog.WORKOUT, gettext("it has no readable file, and its date in the list cannot be read")
            )
            return
        recorded = Recording(
            activity.sport,
            activity.start,
            activity.start + (activity.elapsed or 0),
            seconds=activity.moving,
            metres=activity.metres,
            kilocalories=activity.kilocalories,
            title=activity.title,
        )
        self.add(recorded)


def _find_list(given: Given) -> Member | None:
    """Withings's export has an activities.csv too, so its header decides."""
    for member in given.members:
        if given.container and (member.path.name != "activities.csv" or is_clutter(member.path)):
            continue
        with member.open() as stream:
            first_line = stream.readline(10_000).decode("utf-8-sig", "replace")
        header = first_line.replace('"', "").strip().split(",")
        if len(header) < _FEWEST_COLUMNS:
            continue
        repeats_columns = all(header.count(header[column]) == 2 for column in (_ELAPSED, _DISTANCE))
        if header[:2] == ["Activity ID", "Activity Date"] or (repeats_columns and "id" in header[0].lower()):
            return member
    return None


def _activities(listing: Member) -> Iterator[_Activity]:
    try:
        with io.TextIOWrapper(listing.open(), "utf-8-sig", "replace", newline="") as text:
            rows = csv.reader(text)
            header = next(rows)
            for count, row in enumerate(rows, 1):
                limits.check_members(count)
                if any(row):
                    yield _activity(header, row + [""] * (len(header) - len(row)))
    except (csv.Error, *READ_ERRORS) as error:
        raise unreadable(error) from None


def _activity(header: list[str], row: list[str]) -> _Activity:
    """The first distance is in the account's unit. Only the second, if there is one, is surely in metres."""
    if len(header) < _FEWEST_COLUMNS:
        raise ValueError("the list has too few columns")
    second_elapsed, second_distance = _repeat_of(header, _ELAPSED), _repeat_of(header, _DISTANCE)
    moving = metres = kilocalories = None
    if second_elapsed and second_distance and second_elapsed < second_distance:
        moving, metres = positive(row[second_elapsed + 1]), positive(row[second_distance])
    if "Calories" in header:
        kilocalories = positive(row[header.index("Calories")])
    file = next(filter(_FILE.fullmatch, row[_DISTANCE:]), "")
    return _Activity(
        _start(row[_DATE]),
        row[_TITLE][:200],
        sport(row[_SPORT]),
        positive(row[_ELAPSED]),
        moving,
        metres,
        kilocalories,
        PurePosixPath(file).name.removesuffix(".gz"),
    )


def _repeat_of(header: list[str], column: int) -> int | None:
    if header[column] not in header[column + 1 :]:
        return None
    return header.index(header[column], column + 1)


def _start(written: str) -> float | None:
    """The list's dates are in UTC."""
    written = " ".join(written.replace("Sept ", "Sep ").split())
    for date_format in _DATE_FORMATS:
        try:
            return plausible(datetime.strptime(written, date_format).replace(tzinfo=UTC).timestamp())
        except ValueError:
            continue
    return iso_time(written)
