"""The main XML as a stream of its top-level elements, without any that are unreadable.

Parsing starts at the root element. The DTD is never read, so it may be invalid and can define no entity.
"""

import re
from collections.abc import Iterator
from typing import IO, Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from django.utils.translation import gettext

from ingest import numbers
from ingest.files.apple import repairs
from ingest.files.errors import BadExport
from ingest.files.members import HEAD_BYTES, READ_ERRORS, ROOT, unreadable
from ingest.files.report import Report

BLOCK_BYTES = 128 * 1024
MAX_ELEMENT_BYTES = 16 * 1024 * 1024
MAX_ELEMENT_TAGS = 100_000
MAX_DEPTH = 32
DAMAGED_LINES_LISTED = 20
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
_AS_SPACES = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_DECLARATION = re.compile(rb"<\?xml\s[^>]*\?>")


class Elements:
    """Iterates over lists of whole elements."""

    def __init__(self, stream: IO[bytes], report: Report | None = None) -> None:
        self.stream, self.report = stream, report or Report()
        self.damaged = 0
        self.bytes_read = 0
        self.lines = 1
        self.declaration = b""
        self.builder = TreeBuilder()
        # TreeBuilder returns nothing until the document ends. This extra parent lets us reach the elements
        # that it has built so far.
        self.holder = self.builder.start("holder", {})

    def __iter__(self) -> Iterator[list[Element]]:
        held_bytes = held_tags = 0
        try:
            for block in self._blocks():
                self._feed(block)
                if whole := self._whole_elements():
                    held_bytes = held_tags = 0
                    yield whole
                else:
                    held_bytes, held_tags = held_bytes + len(block), held_tags + block.count(b"<")
                    self._check_size(held_bytes, held_tags)
        except BadExport:
            yield self._whole_elements()
            raise
        if self._open_elements() or not len(self.holder):
            message = gettext("The XML is cut short: it ends at line %(line)s, before </HealthData>.")
            raise BadExport(message % {"line": self.lines})

    def _blocks(self) -> Iterator[bytes]:
        """The file in blocks that end just before a tag, so that a faulty tag is never split."""
        head = self._read(HEAD_BYTES)
        root = ROOT.search(head)
        assert root
        declaration = _DECLARATION.search(head, 0, root.start())
        self.declaration = declaration[0] if declaration else b""
        self.lines += head.count(b"\n", 0, root.start())
        self._restart([])
        rest = head[root.start() :]
        while block := self._read(BLOCK_BYTES):
            rest += block
            if cut := repairs.last_tag_start(rest, len(rest)):
                yield rest[:cut]
                rest = rest[cut:]
            self._check_size(len(rest), 0)
        yield rest

    def _read(self, size: int) -> bytes:
        try:
            block = self.stream.read(size)
        except READ_ERRORS as error:
            raise unreadable(error) from None
        self.bytes_read += len(block)
        return block.translate(_AS_SPACES)

    def _restart(self, inside: list[Element]) -> None:
        """Replace the parser with a new one that continues inside the elements given."""
        self.parser: Any = expat.ParserCreate()
        if hasattr(self.parser, "SetReparseDeferralEnabled"):
            self.parser.SetReparseDeferralEnabled(False)
        prologue = self.declaration + "".join(f"<{element.tag}>" for element in inside).encode()
        try:
            self.parser.Parse(prologue)
        except (expat.ExpatError, LookupError, ValueError):
            raise BadExport(
                gettext("The XML declaration is faulty, or names an encoding that cannot be read.")
            ) from None
        self.fed = len(prologue)
        self.parser.StartElementHandler, self.parser.EndElementHandler = self.builder.start, self.builder.end

    def _feed(self, block: bytes) -> None:
        while True:
            try:
                self.parser.Parse(block)
                break
            except expat.ExpatError as error:
                block = self._continue_after(error, block)
        self.fed += len(block)
        self.lines += block.count(b"\n")

    def _continue_after(self, error: expat.ExpatError, block: bytes) -> bytes:
        """Start a new parser at the faulty tag, and return the repaired rest of the block."""
        error_at = max(self.parser.ErrorByteIndex - self.fed, 0)
        tag = repairs.last_tag_start(block, error_at + 1)
        self.lines += block.count(b"\n", 0, tag)
        inside = self._open_elements()
        repair = repairs.repair(block[tag:], error_at - tag, {element.tag for element in inside})
        if not (inside and repair and repair.text != block[tag:]):
            message = gettext("The XML is damaged near line %(line)s: %(fault)s.")
            raise BadExport(message % {"line": self.lines, "fault": expat.ErrorString(error.code)}) from None
        if repair.lost:
            self.damaged += 1
            line = self.lines + block.count(b"\n", tag, tag + repair.lost_at)
            if self.damaged <= DAMAGED_LINES_LISTED:
                reason = gettext("the XML is damaged at line %(line)s") % {"line": line}
            else:
                reason = gettext("the XML is damaged at further lines")
            self.report.skip(repair.lost, reason)
            self.report.check_size()
            self.lines += block.count(b"\n", tag) - repair.text.count(b"\n")
        self._restart(inside)
        return repair.text

    def _open_elements(self) -> list[Element]:
        """The elements that have not ended yet, outermost first.

        TreeBuilder does not expose them, so add a temporary element and see where it lands.
        """
        probe = self.builder.start("probe", {})
        self.builder.end("probe")
        path = [self.holder]
        while path[-1][-1] is not probe:
            path.append(path[-1][-1])
        del path[-1][-1]
        return path[1:]

    def _whole_elements(self) -> list[Element]:
        inside = self._open_elements()
        if len(inside) > MAX_DEPTH:
            message = gettext("The XML nests deeper than %(limit)s levels, near line %(line)s.")
            raise BadExport(message % {"limit": MAX_DEPTH, "line": self.lines})
        if not len(self.holder):
            return []
        root = self.holder[0]
        whole = root[: len(root) - (len(inside) > 1)]
        del root[: len(whole)]
        return _undamaged(whole) if self.damaged else whole

    def _check_size(self, size: int, tags: int) -> None:
        if size > MAX_ELEMENT_BYTES or tags > MAX_ELEMENT_TAGS:
            message = gettext("One element near line %(line)s has more than %(size)s MiB or %(tags)s tags.")
            limits = {"size": MAX_ELEMENT_BYTES // 2**20, "tags": numbers.written(MAX_ELEMENT_TAGS)}
            raise BadExport(message % {"line": self.lines, **limits})


def _undamaged(elements: list[Element]) -> list[Element]:
    """Without the stand-ins that `repairs` put in, at any depth."""
    holder = Element("holder")
    holder.extend(elements)
    for parent in holder.iter():
        if len(parent):
            parent[:] = [child for child in parent if repairs.DAMAGED not in child.attrib]
    return list(holder)
