"""Reads a JSON body of any size in little memory.

The body is written to a file, mapped, and cut into pieces of whole items, which msgspec decodes. A list of
`Raw` for a whole array would not do: it takes 50 bytes an item, and a body can have 100 million of them.
"""

import mmap
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgspec

from accounts.refusals import Refusal
from ingest.senders.pieces import LongArray, LongObject, Part, Piece, decode

MAX_DEPTH = 32
MAX_TEXT_BYTES = 1024 * 1024
# A body is refused once its lists have this many items that cannot be records, and ten times its objects.
MAX_UNUSABLE = 100_000
# Lists that are nested deeper hold a record's own figures.
_RECORD_DEPTH = 5
_PIECE_BYTES = 64 * 1024
# Sizes in memory are estimated in values, each of about 100 bytes.
_MAX_VALUES = 1_000_000

_OPEN_STRING = rb'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)'
_STRING = _OPEN_STRING + b'"'
_SPACE = re.compile(rb"[ \t\r\n]*")
# A string or a number, even one that is cut off.
_SCALAR = re.compile(_OPEN_STRING + rb'["\\]?|[\w.+-]*', re.DOTALL)


def _whole_items() -> re.Pattern[bytes]:
    """Matches the items of an array, or the fields of an object, up to the last one that is complete.

    It only pairs quotes and brackets. Whether they hold valid JSON is for msgspec to say.
    """
    between = rb'[^"\[\]{}]*+'
    inner = _STRING
    for _ in range(MAX_DEPTH):
        inner = rb"(?:%b|[\[{]%b(?>(?:%b%b)*)[\]}])" % (_STRING, between, inner, between)
    item = rb'(?>(?:%b|[^"\[\]{},]++)*)(?=[,\]}])' % inner
    return re.compile(rb"%b(?>(?:,%b)*)" % (item, item), re.DOTALL)


_WHOLE_ITEMS = _whole_items()


@contextmanager
def opened(blocks: Iterable[bytes], folder: Path) -> Iterator[Any]:
    """Like `json.load`, but a long array is a LongArray, which can be read until the block ends."""
    with TemporaryFile(dir=folder) as file:
        file.writelines(blocks)
        # An empty file cannot be mapped.
        file.write(b" ")
        file.flush()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as body:
            yield _Cutter(body).whole().value()


class _Cutter:
    """Goes through a body once, and checks all of it. Only the places of its pieces are kept."""

    def __init__(self, body: mmap.mmap) -> None:
        self.body, self.position = body, 0
        self.objects = self.unusable = 0

    def whole(self) -> Part:
        if self.body[:3] == BOM_UTF8:
            self.position = 3
        part, _ = self._value(depth=0)
        if self._next_byte():
            raise self._invalid("more follows its end")
        return part

    def _value(self, depth: int) -> tuple[Part, int]:
        """Read one value of any size. Returns it, and the most values that it has in memory at once."""
        first = self._next_byte()
        if first not in (b"[", b"{"):
            return self._scalar()
        _check_depth(depth + 1)
        self.position += 1
        if first == b"[":
            return self._array(depth + 1)
        return self._object(depth + 1)

    def _scalar(self) -> tuple[Piece, int]:
        piece = Piece(self.body, self.position, self._end_of(_SCALAR))
        text = piece.text()
        self._decoded(text)
        self.position = piece.end
        return piece, _values_in(text)

    def _array(self, depth: int) -> tuple[LongArray, int]:
        array, largest = LongArray(), 0
        for _ in self._until(b"]"):
            if found := self._guessed_items() or self._items():
                piece, items = found
                self._check_items(piece, items, depth)
                array.add_items(piece, len(items))
                self.position = piece.end
            else:
                item, size = self._value(depth)
                largest = max(largest, size)
                array.add_long_item(item)
        return array, largest

    def _object(self, depth: int) -> tuple[LongObject, int]:
        fields, total = LongObject(), 0
        for _ in self._until(b"}"):
            if piece := self._piece():
                text = b"{%b}" % piece.text()
                self._check(self._decoded(text), depth)
                total += _values_in(text)
                fields.add_fields(piece)
                self.position = piece.end
            else:
                name, name_size = self._name()
                value, size = self._value(depth)
                total += name_size + size
                fields.add_long_field(name, value)
            if total > _MAX_VALUES:
                raise Refusal(413, "the body has an object with too many fields")
        return fields, total

    def _name(self) -> tuple[Piece, int]:
        if self._next_byte() != b'"':
            raise self._invalid("a field has no name")
        name = self._scalar()
        if not self._take(b":"):
            raise self._invalid("a colon is missing")
        return name

    def _until(self, bracket: bytes) -> Iterator[None]:
        """Stop at the start of each part of an array or an object, and step over what lies between them."""
        if self._take(bracket):
            return
        while True:
            if self._next_byte() in (b",", b"]", b"}"):
                raise self._invalid("a value is missing")
            yield
            if self._take(bracket):
                return
            if not self._take(b","):
                raise self._invalid("a comma or a bracket is missing")

    def _guessed_items(self) -> tuple[Piece, list[Any]] | None:
        """A "}," most often ends a record, and is far quicker to find. If it does not, decoding fails."""
        last = self.body.rfind(b"},", self.position, self.position + _PIECE_BYTES)
        if last == -1:
            return None
        piece = Piece(self.body, self.position, last + 1)
        try:
            return piece, msgspec.json.decode(b"[%b]" % piece.text())
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return None

    def _items(self) -> tuple[Piece, list[Any]] | None:
        piece = self._piece()
        if piece is None:
            return None
        return piece, self._decoded(b"[%b]" % piece.text())

    def _piece(self) -> Piece | None:
        """As many whole items as fit in a piece. None if the first is too long for one."""
        match = _WHOLE_ITEMS.match(self.body, self.position, self.position + _PIECE_BYTES)
        if match is None:
            return None
        return Piece(self.body, self.position, match.end())

    def _take(self, byte: bytes) -> bool:
        if self._next_byte() != byte:
            return False
        self.position += 1
        return True

    def _next_byte(self) -> bytes:
        """After any white space. Empty at the end of the body."""
        self.position = self._end_of(_SPACE)
        return self.body[self.position : self.position + 1]

    def _end_of(self, pattern: re.Pattern[bytes]) -> int:
        match = pattern.match(self.body, self.position, self.position + MAX_TEXT_BYTES + 1)
        if match is None or match.end() - self.position > MAX_TEXT_BYTES:
            raise Refusal(413, "the body has a single text of over 1 MiB")
        return match.end()

    def _decoded(self, text: bytes) -> Any:
        try:
            return decode(text)
        except UnicodeDecodeError:
            raise self._invalid("text is not UTF-8") from None
        except msgspec.DecodeError as error:
            # It never quotes the text. Its count of bytes starts at the piece, so that is left out.
            problem = str(error).removeprefix("JSON is malformed: ").partition(" (byte")[0]
            raise self._invalid(problem) from None

    def _invalid(self, problem: str) -> Refusal:
        return Refusal(400, f"the body is not valid JSON ({problem}, at or after byte {self.position:,})")

    def _check_items(self, piece: Piece, items: list[Any], depth: int) -> None:
        """Nearly all pieces are records with nothing nested in them, which need no closer look."""
        text = piece.text()
        are_records = set(map(type, items)) == {dict} and all(items)
        if are_records and text.count(b"{") == len(items) and b"[" not in text:
            _check_depth(depth + 1)
            self.objects += len(items)
        else:
            self._check(items, depth)

    def _check(self, holder: dict[str, Any] | list[Any], depth: int) -> None:
        """Refuse what is nested too deeply, or has too many list items that are not records."""
        _check_depth(depth)
        if isinstance(holder, dict):
            for value in holder.values():
                if type(value) is dict or type(value) is list:
                    self._check(value, depth + 1)
            return
        for item in holder:
            if type(item) is dict or type(item) is list:
                self._check(item, depth + 1)
            if item and type(item) is dict:
                self.objects += 1
            elif not (item and depth > _RECORD_DEPTH):
                self._count_unusable()

    def _count_unusable(self) -> None:
        self.unusable += 1
        if self.unusable > max(MAX_UNUSABLE, 10 * self.objects):
            raise Refusal(
                400, f"the body has over {MAX_UNUSABLE:,} list items that are not records, and little else"
            )


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Refusal(400, f"the body is nested deeper than {MAX_DEPTH} levels")


def _values_in(text: bytes) -> int:
    """About how many values this text takes in memory."""
    return sum(map(text.count, b",:[{")) + len(text) // 25
