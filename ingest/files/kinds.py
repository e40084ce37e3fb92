"""Tells what kind of file was given to import, and opens it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ingest.files.apple.archive import holds_export, members_of, open_export
from ingest.files.errors import BadExport
from ingest.files.members import READ_ERRORS, Member, unreadable
from ingest.files.slices import ImportFile
from ingest.files.takeout.archive import Takeout, holds_takeout
from ingest.models import FileKind


def kind_of(members: list[Member]) -> FileKind:
    """The kind of a zip or folder with these members.

    Anything unknown goes to the reader of Apple's exports, which says what is wrong with it.
    """
    if holds_takeout(members) and not holds_export(members):
        return FileKind.TAKEOUT
    return FileKind.APPLE


@contextmanager
def open_file(path: Path) -> Iterator[ImportFile]:
    """Open a file or folder of any kind. Raises BadExport if it cannot be imported."""
    with ExitStack() as stack:
        try:
            members = members_of(path, stack)
            kind = kind_of(members)
        except FileNotFoundError:
            raise BadExport("There is no such file.") from None
        except READ_ERRORS as error:
            raise unreadable(error) from None
        if kind == FileKind.TAKEOUT:
            yield Takeout(members)
            return
    with open_export(path) as export:
        yield export
