"""How much an archive may hold. docs/importing-workouts.md states these numbers."""

import io
from typing import IO

from django.utils.translation import gettext

from ingest import numbers
from ingest.files.errors import BadExport

# A gzip file in a zip in a zip is 3 deep.
MAX_DEPTH = 4
# Ten years of a Garmin watch are about 40,000 files.
MAX_MEMBERS = 200_000
MAX_UNPACKED_BYTES = 64 * 10**9
# A zip inside another is copied to the disk while it is read.
MAX_INNER_ZIP_BYTES = 4 * 10**9
# The list of a zip's files, which `zipfile` reads into memory whole.
MAX_DIRECTORY_BYTES = 40 * 10**6

_END, _END_OF_ZIP64, _ENTRY = b"PK\x05\x06", b"PK\x06\x06", b"PK\x01\x02"
# The end records and the longest comment fit into this.
_TAIL_BYTES = 66_000


def check_members(count: int) -> None:
    if count > MAX_MEMBERS:
        raise BadExport(
            gettext("The archive holds more than the limit of %(limit)s files.")
            % {"limit": numbers.written(MAX_MEMBERS)}
        )


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise BadExport(
            gettext("The archive unpacks to more than the limit of %(limit)s GB.")
            % {"limit": MAX_UNPACKED_BYTES // 10**9}
        )


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise BadExport(
            gettext("Archives lie inside each other more than %(limit)s deep. Unpack the outer ones.")
            % {"limit": MAX_DEPTH}
        )


def check_inner_zip(size: int) -> None:
    if size > MAX_INNER_ZIP_BYTES:
        raise BadExport(
            gettext("A zip inside the archive is larger than the limit of %(limit)s GB. Import it by itself.")
            % {"limit": MAX_INNER_ZIP_BYTES // 10**9}
        )


def check_directory(zip_file: IO[bytes], members_so_far: int = 0) -> None:
    """Refuse a zip that lists too many files, before `zipfile` makes an object for each of them."""
    length = zip_file.seek(0, io.SEEK_END)
    tail_start = zip_file.seek(max(length - _TAIL_BYTES, 0))
    tail = zip_file.read()
    end = tail.rfind(_END)
    if end < 0:
        return
    size = int.from_bytes(tail[end + 12 : end + 16], "little")
    end_of_zip64 = tail.rfind(_END_OF_ZIP64, max(end - 76, 0), end)
    if end_of_zip64 >= 0:
        end = end_of_zip64
        size = int.from_bytes(tail[end + 40 : end + 48], "little")
    if size > MAX_DIRECTORY_BYTES:
        raise BadExport(
            gettext("The zip's list of files is larger than the limit of %(limit)s MB.")
            % {"limit": MAX_DIRECTORY_BYTES // 10**6}
        )
    # The entries are counted, since `zipfile` ignores the number that the zip states.
    zip_file.seek(max(tail_start + end - size, 0))
    check_members(members_so_far + zip_file.read(size).count(_ENTRY))
