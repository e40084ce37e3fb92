"""From a request's bytes to its lines, in bounded memory."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

from gunicorn.http.errors import ParseException

from accounts.refusals import CutOff, Refusal

MIB = 1024 * 1024
MAX_BODY_BYTES = 256 * MIB
MAX_INFLATED_BYTES = 128 * MIB
MAX_LINE_BYTES = 4 * MIB
_READ_BYTES = 64 * 1024
_INFLATE_BYTES = 64 * 1024


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def too_large(what: str, limit: int) -> Refusal:
    return Refusal(413, f"{what} is larger than {limit // MIB} MiB")


def read_blocks(stream: Readable, length: int | None) -> Iterator[bytes]:
    """`length` is None for a chunked body."""
    if length is not None and length > MAX_BODY_BYTES:
        raise too_large("the request body", MAX_BODY_BYTES)
    received = 0
    while block := _read(stream, _READ_BYTES if length is None else min(_READ_BYTES, length - received)):
        received += len(block)
        if received > MAX_BODY_BYTES:
            raise too_large("the request body", MAX_BODY_BYTES)
        yield block
    # If the client disconnects, gunicorn ends the body early without raising an error.
    if length is not None and received < length:
        raise CutOff(400, f"the body ended after {received} of its {length} bytes")


def _read(stream: Readable, size: int) -> bytes:
    try:
        return stream.read(size)
    except (OSError, ParseException):
        raise CutOff(503, "the upload stalled or broke off; try again", retry_after=5) from None


class _BlockFile(io.RawIOBase):
    """Blocks of bytes as the file that `gzip` wants to read."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self.blocks, self.rest = iter(blocks), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self.rest or next(self.blocks, b"")
        size = min(len(block), len(buffer))
        buffer[:size], self.rest = block[:size], block[size:]
        return size


def inflate(blocks: Iterable[bytes]) -> Iterator[bytes]:
    packed = io.BufferedReader(_BlockFile(blocks), _READ_BYTES)
    try:
        # gzip would take an empty body for a valid file.
        if not packed.peek(1):
            raise EOFError
        with gzip.GzipFile(fileobj=packed) as file:
            while block := file.read1(_INFLATE_BYTES):
                yield block
    except EOFError:
        raise Refusal(400, "bad gzip: the data ends before its trailer") from None
    except gzip.BadGzipFile:
        # gzip's own message quotes bytes of the body, which must not reach the log.
        raise Refusal(400, "bad gzip: incorrect header or data check") from None
    except zlib.error as error:
        raise Refusal(400, f"bad gzip: {str(error).rpartition(': ')[2]}") from None


def split_lines(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, with its number."""
    number, total = 0, 0
    unfinished = bytearray()
    for block in blocks:
        total += len(block)
        if total > MAX_INFLATED_BYTES:
            raise too_large("the decompressed batch", MAX_INFLATED_BYTES)
        head, newline, rest = block.partition(b"\n")
        unfinished += head
        if len(unfinished) > MAX_LINE_BYTES:
            raise too_large(f"line {number + 1}", MAX_LINE_BYTES)
        if not newline:
            continue
        whole, _, tail = rest.rpartition(b"\n")
        # A block of only blank lines is counted without being split, which would be slow.
        lines = [bytes(unfinished), *(whole.split(b"\n") if whole.strip() else ())]
        for offset, line in enumerate(lines, number + 1):
            if line and not line.isspace():
                yield offset, line
        number += block.count(b"\n")
        unfinished = bytearray(tail)
    if unfinished.strip():
        yield number + 1, bytes(unfinished)
