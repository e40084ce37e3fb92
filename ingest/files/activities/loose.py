"""One FIT, TCX or GPX file, or many of them in a zip or a folder."""

from contextlib import closing
from itertools import islice
from pathlib import PurePosixPath
from typing import ClassVar

from ingest.feeds import workout_files
from ingest.files.activities.formats import reader_for
from ingest.files.activities.parser import WorkoutParser, all_members
from ingest.files.apple.archive import is_part_of_export
from ingest.files.archives.walking import Unpacked, Walk, is_clutter
from ingest.files.given import Given

# Files that hold readings. Other makers' exports have some workout files among many of these.
_DATA_SUFFIXES = (".csv", ".xlsx", ".json", ".ndjson")
_FILES_LOOKED_AT = 2_000


class WorkoutFiles:
    """Implements `slices.ImportFile`."""

    kind: ClassVar[str] = "workouts"
    suffixes: ClassVar[tuple[str, ...]] = (".fit", ".tcx", ".gpx", ".gz", ".zip")

    @staticmethod
    def recognises(given: Given) -> bool:
        """Whether its files are mostly workouts. Photos and the like do not count."""
        if given.container and any(_is_of_an_export(member.path) for member in given.members):
            return False
        workouts = others = 0
        with closing(Walk().files(given.members, depth=int(given.container == "zip"))) as files:
            for file in islice(files, _FILES_LOOKED_AT):
                if given.container and _is_of_an_export(file.path):
                    return False
                if isinstance(file, Unpacked) and reader_for(file.head):
                    workouts += 1
                elif file.path.suffix.lower() in _DATA_SUFFIXES:
                    others += 1
        return workouts > others

    def __init__(self, given: Given) -> None:
        self.given, self.members = given, all_members(given)
        self.size = sum(member.size for member in self.members)

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> WorkoutParser:
        return WorkoutParser(self.given, self.members, workout_files.FEED)


def _is_of_an_export(path: PurePosixPath) -> bool:
    """Whether it may be the main file of Apple's or Health Connect's export."""
    return (is_part_of_export(path) or path.suffix.lower() == ".db") and not is_clutter(path)
