"""Goes through the files in archives, however they are nested, with one file open at a time."""

import gzip
import io
import tempfile
import zipfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, cast

from django.conf import settings
from django.utils.translation import gettext

from ingest.errors import Skip
from ingest.files.archives import limits
from ingest.files.given import members_of_zip
from ingest.files.members import READ_ERRORS, Member, unreadable

HEAD_BYTES = 16_384
# A day of TCX, with a point for each second, is about 50 MB.
MAX_FILE_BYTES = 150 * 10**6
_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"


class Unpacked(NamedTuple):
    """A file that is no archive. It can be read until the next one is asked for."""

    # Within the innermost zip. A gzip file keeps its own name.
    path: PurePosixPath
    head: bytes
    # From the first byte. Reading raises Skip past MAX_FILE_BYTES, and one of READ_ERRORS at damage.
    stream: IO[bytes]


class Unreadable(NamedTuple):
    path: PurePosixPath
    reason: str


class Walk:
    """One pass over an import's files. Raises BadExport once they pass a limit together."""

    def __init__(self) -> None:
        self.members = 0
        self.unpacked_bytes = 0
        # How much has been gone through, from 0 to 1.
        self.done = 0.0

    def files(
        self, members: Sequence[Member], depth: int, share: float = 1
    ) -> Generator[Unpacked | Unreadable, None, None]:
        """`depth` is the number of archives around the members, and `share` their part of the whole."""
        self.members += len(members)
        limits.check_members(self.members)
        stated_bytes = sum(member.size for member in members)
        limits.check_unpacked(self.unpacked_bytes + stated_bytes)
        for member in members:
            own_share = share * member.size / max(stated_bytes, 1)
            done_after = self.done + own_share
            if not is_clutter(member.path):
                try:
                    with member.open() as stream:
                        yield from self._unpack(member, stream, depth, own_share)
                except READ_ERRORS as error:
                    yield Unreadable(member.path, why_unreadable(error))
            self.done = min(done_after, 1)

    def _unpack(
        self, member: Member, stream: IO[bytes], depth: int, share: float
    ) -> Iterator[Unpacked | Unreadable]:
        head = stream.read(HEAD_BYTES)
        counted = _Counted(self, head, stream)
        if head.startswith(_GZIP):
            limits.check_depth(depth + 1)
            with gzip.open(io.BufferedReader(counted)) as inner:
                yield from self._unpack(member, cast(IO[bytes], inner), depth + 1, share)
        elif head.startswith(_ZIP):
            limits.check_depth(depth + 1)
            limits.check_inner_zip(member.size)
            yield from self._inner_zip(counted, depth + 1, share)
        else:
            counted.is_one_file = True
            yield Unpacked(member.path, head, io.BufferedReader(counted))

    def _inner_zip(self, stream: "_Counted", depth: int, share: float) -> Iterator[Unpacked | Unreadable]:
        # A zip is read from its end, and seeking in a packed stream would unpack it again each time.
        with tempfile.TemporaryFile(dir=settings.PULS_DATA_DIR) as copy:
            while block := stream.read(2**20):
                copy.write(block)
                limits.check_inner_zip(copy.tell())
            limits.check_directory(copy, self.members)
            with zipfile.ZipFile(copy) as archive:
                yield from self.files(members_of_zip(archive), depth, share)


class _Counted(io.RawIOBase):
    """A stream whose head was read already, from its start again. It counts what is unpacked."""

    def __init__(self, walk: Walk, head: bytes, rest: IO[bytes]) -> None:
        self.walk, self.head, self.rest = walk, head, rest
        self.bytes_read = 0
        self.is_one_file = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.head:
            block, self.head = self.head[: len(buffer)], self.head[len(buffer) :]
        else:
            block = self.rest.read(len(buffer))
        buffer[: len(block)] = block
        self.bytes_read += len(block)
        self.walk.unpacked_bytes += len(block)
        limits.check_unpacked(self.walk.unpacked_bytes)
        if self.is_one_file and self.bytes_read > MAX_FILE_BYTES:
            raise Skip(
                gettext("it is larger than the limit of %(limit)s MB") % {"limit": MAX_FILE_BYTES // 10**6}
            )
        return len(block)


def is_clutter(path: PurePosixPath) -> bool:
    """Whether it is one of the files that a Mac adds to a zip or a folder."""
    return "__MACOSX" in path.parts or path.name == ".DS_Store" or path.name.startswith("._")


def why_unreadable(error: Exception) -> str:
    """The reason for a report. An error's own text is left out, since it may hold the file's name."""
    if isinstance(error, RuntimeError) and "password" in str(error):
        return str(unreadable(error))
    return gettext("it is damaged or cannot be read")
