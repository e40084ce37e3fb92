"""From a request's bytes to its lines, in bounded memory."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Protocol

from gunicorn.http.errors import ParseException

from accounts.refusals import Refusal

MIB = 1024 * 1024
MAX_BODY_BYTES = 256 * MIB
MAX_INFLATED_BYTES = 128 * MIB
MAX_LINE_BYTES = 4 * MIB
_READ_BYTES = 64 * 1024
_INFLATE_BYTES = 64 * 1024
_GZIP = 16 + zlib.MAX_WBITS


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
        raise Refusal(400, f"the body ended after {received} of its {length} bytes")


def _read(stream: Readable, size: int) -> bytes:
    try:
        return stream.read(size)
    except (OSError, ParseException):
        raise Refusal(503, "the upload stalled or broke off; try again", retry_after=5) from None


def inflate(blocks: Iterable[bytes]) -> Iterator[bytes]:
    inflater = zlib.decompressobj(_GZIP)
    try:
        for block in blocks:
            while block:
                if inflater.eof:
                    inflater = zlib.decompressobj(_GZIP)
                yield inflater.decompress(block, _INFLATE_BYTES)
                block = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    except zlib.error as error:
        raise Refusal(400, f"bad gzip: {str(error).rpartition(': ')[2]}") from None
    if not inflater.eof:
        raise Refusal(400, "bad gzip: the data ends before its trailer")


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
