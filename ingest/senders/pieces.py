"""The parts of a body that stay in its file until they are needed. `document.py` finds and checks them."""

import mmap
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.json import Decoder

from ingest.wire.values import without_half_characters

# Further digits are cut off. A whole number is still too large to be stored, and a fraction keeps its value.
_LONG_NUMBER = re.compile(rb"(?<![0-9])([0-9]{1000})[0-9]+")
# Python's `float` makes 1e999 infinite, where msgspec's own would raise an error.
_LENIENT = Decoder(float_hook=float)


def decode(text: bytes) -> Any:
    """Half an emoji or a huge number must cost at most its record, but msgspec stops at either."""
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return _LENIENT.decode(_LONG_NUMBER.sub(rb"\1", without_half_characters(text)))


class Piece(NamedTuple):
    """A stretch of the body: one string or number, or several items or fields without their brackets."""

    body: mmap.mmap
    start: int
    end: int

    def text(self) -> bytes:
        """A copy, since a map cannot be closed while there is a view of it."""
        text = self.body[self.start : self.end]
        # The pages that were read would count as this process's memory until the map is closed.
        self.body.madvise(mmap.MADV_DONTNEED)
        return text

    def value(self) -> Any:
        return decode(self.text())


class _Items(NamedTuple):
    piece: Piece


class LongArray:
    """An array that can be read as often as needed, until the body is closed."""

    def __init__(self) -> None:
        self.parts: list[_Items | Part] = []
        self.length = 0

    def add_items(self, piece: Piece, count: int) -> None:
        self.parts.append(_Items(piece))
        self.length += count

    def add_long_item(self, item: "Part") -> None:
        self.parts.append(item)
        self.length += 1

    def value(self) -> "LongArray":
        return self

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        for part in self.parts:
            if isinstance(part, _Items):
                yield from decode(b"[%b]" % part.piece.text())
            else:
                yield part.value()


class LongObject:
    def __init__(self) -> None:
        self.parts: list[Piece | tuple[Piece, Part]] = []

    def add_fields(self, piece: Piece) -> None:
        self.parts.append(piece)

    def add_long_field(self, name: Piece, value: "Part") -> None:
        self.parts.append((name, value))

    def value(self) -> dict[str, Any]:
        fields = {}
        for part in self.parts:
            if isinstance(part, Piece):
                fields.update(decode(b"{%b}" % part.text()))
            else:
                name, value = part
                fields[name.value()] = value.value()
        return fields


Part = Piece | LongArray | LongObject
Array = list[Any] | LongArray


def shaped(array: Array, shape: type[Struct]) -> Iterator[list[Any]]:
    """The items, some at a time. If each of those fits `shape`, they come as that struct."""
    list_of_shapes = list[shape]  # type: ignore[valid-type]
    if isinstance(array, list):
        try:
            items = msgspec.convert(array, list_of_shapes)
        except msgspec.ValidationError:
            items = array
        yield items
        return
    decoder = Decoder(list_of_shapes)
    for part in array.parts:
        if not isinstance(part, _Items):
            yield [part.value()]
            continue
        text = b"[%b]" % part.piece.text()
        try:
            items = decoder.decode(text)
        except msgspec.DecodeError:
            items = decode(text)
        yield items
