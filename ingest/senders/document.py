"""Reads a JSON body of any size in little memory, by keeping its long arrays in a scratch file."""

import os
import pickle
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from decimal import Context, Decimal, localcontext
from typing import IO, Any

import ijson

from accounts.refusals import Refusal
from ingest.wire.values import without_half_characters

MAX_DEPTH = 32
# Bytes that may pass without a value being complete.
MAX_TEXT_BYTES = 1024 * 1024
# Sizes in memory are estimated in values, each of about 100 bytes.
_CHUNK_VALUES, _MAX_VALUES = 10_000, 1_000_000
# Further digits are cut off. A whole number is still too large to be stored, and a fraction keeps its value.
_MAX_DIGITS, _ZEROS = 1_000, bytes.maketrans(b"123456789", b"0" * 9)
# A body is refused once its lists have this many items that cannot be records, and ten times its objects.
MAX_UNUSABLE = 100_000
# Lists that are nested deeper hold a record's own figures.
_RECORD_DEPTH = 5


class LongArray:
    """An array that can be read as often as needed, until the scratch file is closed."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor, self.length = descriptor, 0
        # The offset and size of each.
        self.chunks: list[tuple[int, int]] = []

    def extend(self, items: list[Any]) -> None:
        with open(self.descriptor, "ab", closefd=False) as file:
            self.chunks.append((file.tell(), file.write(pickle.dumps(items))))
        self.length += len(items)

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        for offset, size in self.chunks:
            # Safe to unpickle: only this process can write to the file, which has no name.
            yield from pickle.loads(os.pread(self.descriptor, size, offset))


Array = list[Any] | LongArray


def load(blocks: Iterable[bytes], scratch_file: IO[bytes]) -> Any:
    """Like `json.load`, but a long array is a LongArray."""
    events = _events(blocks)
    try:
        # So that a number with an endless exponent becomes NaN.
        with localcontext(Context(traps=[])):
            value = _Builder(events, scratch_file.fileno()).value(*next(events), depth=0)
        # Reading to the end finds anything that follows the value.
        next(events, None)
    except ijson.JSONError as error:
        # The parser's further lines quote the body.
        problem = error.args[0].decode(errors="replace") if type(error.args[0]) is bytes else str(error)
        raise Refusal(400, f"the body is not valid JSON ({problem.splitlines()[0][:100]})") from None
    except ValueError:
        raise Refusal(400, "the body has text that is not UTF-8") from None
    return value


def _events(blocks: Iterable[bytes]) -> Iterator[tuple[str, Any]]:
    events = ijson.sendable_list()
    parser, since_event = ijson.basic_parse_coro(events), 0
    for number, piece in enumerate(_whole_tokens(blocks)):
        parser.send(_harmless(piece if number else piece.removeprefix(BOM_UTF8)) or b" ")
        since_event = 0 if events else since_event + len(piece)
        _check_text_size(since_event)
        yield from events
        events.clear()
    parser.close()
    yield from events


def _whole_tokens(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut after a comma or a bracket, which is never inside a number or an escape."""
    rest = b""
    for block in blocks:
        if end := max(map(block.rfind, b",[{")) + 1:
            yield rest + block[:end]
            rest = b""
        rest += block[end:]
        _check_text_size(len(rest))
    yield rest


def _harmless(piece: bytes) -> bytes:
    """One odd token must cost at most its record, but either of these would stop the parser."""
    if b"\\ud" in piece or b"\\uD" in piece:
        piece = without_half_characters(piece)
    if b"0" * _MAX_DIGITS in piece.translate(_ZEROS):
        piece = re.sub(rb"[0-9]+", lambda digits: digits[0][:_MAX_DIGITS], piece)
    return piece


def _check_text_size(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise Refusal(413, "the body has a single text of over 1 MiB")


class _Builder:
    def __init__(self, events: Iterator[tuple[str, Any]], descriptor: int) -> None:
        self.events, self.descriptor = events, descriptor
        self.in_memory = self.objects = self.unusable = 0

    def value(self, event: str, value: Any, depth: int) -> Any:
        self.in_memory += 1
        if event == "string":
            self.in_memory += len(value) // 25
        elif type(value) is Decimal:
            return float(value)
        elif event in ("start_map", "start_array"):
            if depth == MAX_DEPTH:
                raise Refusal(400, f"the body is nested deeper than {MAX_DEPTH} levels")
            return self._object(depth + 1) if event == "start_map" else self._array(depth + 1)
        return value

    def _object(self, depth: int) -> dict[str, Any]:
        found = {}
        for event, key in self.events:
            if event == "end_map":
                break
            self.in_memory += len(key) // 25
            event, value = next(self.events)
            found[key] = self.value(event, value, depth)
            if self.in_memory > _MAX_VALUES:
                raise Refusal(413, "the body has an object with too many fields")
        return found

    def _array(self, depth: int) -> Array:
        items: list[Any] = []
        before, long_array = self.in_memory, None
        for event, value in self.events:
            if event == "end_array":
                break
            items.append(item := self.value(event, value, depth))
            if item and event == "start_map":
                self.objects += 1
            elif not (item and depth > _RECORD_DEPTH):
                self._count_unusable()
            if self.in_memory - before > _CHUNK_VALUES:
                long_array = long_array or LongArray(self.descriptor)
                long_array.extend(items)
                items, self.in_memory = [], before
        if long_array:
            long_array.extend(items)
            self.in_memory = before + len(long_array.chunks)
        return long_array or items

    def _count_unusable(self) -> None:
        self.unusable += 1
        if self.unusable > max(MAX_UNUSABLE, 10 * self.objects):
            raise Refusal(
                400, f"the body has over {MAX_UNUSABLE:,} list items that are not records, and little else"
            )
