"""The kinds of file that can be imported. Tells which one was given, and opens it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.utils.translation import gettext

from ingest.files.activities.garmin import GarminExport
from ingest.files.activities.loose import WorkoutFiles
from ingest.files.activities.strava import StravaExport
from ingest.files.apple.archive import Export
from ingest.files.errors import BadExport
from ingest.files.fitbit.archive import FitbitTakeout
from ingest.files.given import Given, look_inside
from ingest.files.health_connect.archive import HealthConnectExport
from ingest.files.members import READ_ERRORS, unreadable
from ingest.files.slices import ImportFile
from ingest.files.tables.file import Tables
from ingest.files.takeout.archive import Takeout

# The first that recognises a file gets it.
KINDS: list[type[ImportFile]] = [
    Export,
    Takeout,
    FitbitTakeout,
    HealthConnectExport,
    GarminExport,
    StravaExport,
    WorkoutFiles,
    # Last, since other kinds have tables among their files.
    Tables,
]


@contextmanager
def open_file(path: Path) -> Iterator[ImportFile]:
    """Open a file or folder of any kind. Raises BadExport if it cannot be imported."""
    with ExitStack() as stack:
        try:
            given = look_inside(path, stack)
            opened = _kind_of(given)(given)
        except FileNotFoundError:
            raise BadExport(gettext("There is no such file.")) from None
        except READ_ERRORS as error:
            raise unreadable(error) from None
        yield opened


def suffixes() -> list[str]:
    """The endings that a browser's file chooser should offer."""
    endings: set[str] = set()
    for kind in KINDS:
        endings.update(kind.suffixes)
    return sorted(endings)


def _kind_of(given: Given) -> type[ImportFile]:
    for kind in KINDS:
        if kind.recognises(given):
            return kind
    if Export.resembles(given):
        return Export
    raise BadExport(_why_unknown(given))


def _why_unknown(given: Given) -> str:
    if not any(member.size for member in given.members):
        return gettext("It is empty.")
    if not given.container:
        with given.members[0].open() as stream:
            start = stream.read(4)
        if start == b"PK\x03\x04":
            return gettext("The zip is cut short or damaged. Copy or download it again.")
        if start.startswith(b"\x1f\x8b"):
            return gettext(
                "This gzip file holds no workout. If it is only one batch of a takeout, choose the whole "
                "zip, or the folder that it unpacks to."
            )
    return gettext(
        "This is no kind of file that can be imported. Those are: an export of Apple Health, Health "
        "Connect, Fitbit, Garmin, Strava or Withings; a takeout; FIT, TCX and GPX workouts; and a CSV or "
        "XLSX table with a row of headers and dated readings."
    )
