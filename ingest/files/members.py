"""The files inside an export, and the errors that reading one can raise."""

import re
import zipfile
import zlib
from collections.abc import Callable
from lzma import LZMAError
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from django.utils.translation import gettext

from ingest.files.errors import BadExport

# The main XML's root element must start within this many bytes.
HEAD_BYTES = 1024 * 1024
ROOT = re.compile(rb"<HealthData[\s/>]")
# zipfile raises RuntimeError for a password or an unknown compression.
READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error, LZMAError)


class Member(NamedTuple):
    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]


class ExportFiles(NamedTuple):
    main: Member
    # The GPX files, by `route_key`.
    routes: dict[str, Member]
    ecgs: list[Member]
    # By `route_key` too.
    clinical: dict[str, Member]


def route_key(reference: str) -> str:
    """A route file's name without its non-ASCII characters, which zip tools garble.

    It is only looked up among the export's own files, and never opened as a path.
    """
    return re.sub(r"[^!-~]", "", reference.rpartition("/")[2])


def unreadable(error: Exception) -> BadExport:
    if isinstance(error, RuntimeError) and "password" in str(error):
        return BadExport(
            gettext("The zip is protected by a password. Unpack it, or export again and use that zip.")
        )
    fault = getattr(error, "strerror", None) or error
    return BadExport(gettext("The file is damaged or cannot be read (%(fault)s).") % {"fault": fault})
