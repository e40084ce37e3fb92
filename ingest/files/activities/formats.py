"""Tells FIT, TCX and GPX apart by their first bytes."""

from collections.abc import Callable
from typing import IO

from ingest.files.activities import fit, gpx, tcx
from ingest.files.activities.elements import root_name
from ingest.files.activities.recording import FileContents

_BY_ROOT = {gpx.ROOT: gpx.read, tcx.ROOT: tcx.read}


def reader_for(head: bytes) -> Callable[[IO[bytes]], FileContents] | None:
    """The function that reads such a file. It raises Skip if the file holds no recorded workout."""
    if fit.is_fit(head):
        return fit.read
    return _BY_ROOT.get(root_name(head))
