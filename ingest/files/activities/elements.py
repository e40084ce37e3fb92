"""Reads the XML of a TCX or GPX file as a stream of elements, in little memory."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import IO, NamedTuple
from xml.parsers import expat

from ingest.files.members import READ_ERRORS

_BLOCK_BYTES = 16_384
_MAX_DEPTH = 50
_MAX_TEXT = 1_000
# Expat keeps a tag in memory until it ends, and each different name for good.
_MAX_TAG_BYTES = 1_000_000
_MAX_NAMES = 10_000
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_FIRST_TAG = re.compile(rb"(?:\s|<\?[^>]*>|<!DOCTYPE[^>]*>)*+<(?:[\w.-]+:)?([\w.-]+)")


class Element(NamedTuple):
    """An element that has ended. Names lack their prefixes, which vary."""

    name: str
    parent: str
    attributes: dict[str, str]
    text: str


def root_name(head: bytes) -> str:
    # Without its zero bytes and byte order mark, UTF-16 reads as ASCII.
    text = head.removeprefix(BOM_UTF8).lstrip(b"\xff\xfe").replace(b"\0", b"")
    match = _FIRST_TAG.match(_COMMENT.sub(b"", text))
    return match[1].decode() if match else ""


class Elements:
    """The elements in the order in which they end, up to any damage."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.is_cut_short = False
        # The names and attributes of the elements that have begun and not ended, outermost first.
        self.open: list[tuple[str, dict[str, str]]] = []
        self.root_attributes: dict[str, str] = {}
        self.ended: list[Element] = []
        self.text = ""
        self.names: dict[str, str] = {}

    def __iter__(self) -> Iterator[Element]:
        parser = expat.ParserCreate(intern=self.names)
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._add_text
        parser.EntityDeclHandler = self._refuse_entity
        bytes_fed = 0
        try:
            # Strava's files can start with spaces, which XML forbids.
            block = self.stream.read(_BLOCK_BYTES).removeprefix(BOM_UTF8).lstrip()
            while block:
                parser.Parse(block)
                yield from self.ended
                self.ended = []
                bytes_fed += len(block)
                if bytes_fed - parser.CurrentByteIndex > _MAX_TAG_BYTES or len(self.names) > _MAX_NAMES:
                    raise ValueError("no workout has such tags")
                block = self.stream.read(_BLOCK_BYTES)
            parser.Parse(b"", True)
        except (expat.ExpatError, LookupError, *READ_ERRORS):
            self.is_cut_short = True
            # So that the lap, the track and the workout that were being read are kept.
            while self.open:
                self.text = ""
                self._end("")
        yield from self.ended

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if len(self.open) >= _MAX_DEPTH:
            raise ValueError("no workout is nested so deep")
        if not self.open:
            self.root_attributes = attributes
        self.open.append((name.rpartition(":")[2], attributes))
        self.text = ""

    def _end(self, _name: str) -> None:
        name, attributes = self.open.pop()
        parent = self.open[-1][0] if self.open else ""
        self.ended.append(Element(name, parent, attributes, self.text.strip()))
        self.text = ""

    def _add_text(self, text: str) -> None:
        self.text = (self.text + text).lstrip()[:_MAX_TEXT]

    def _refuse_entity(self, *declaration: object) -> None:
        raise ValueError("no workout declares entities")
