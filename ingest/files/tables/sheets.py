"""Turns a file into rows of text, and finds their header."""

import csv
import io
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import PurePosixPath
from unicodedata import normalize

import charset_normalizer
from django.utils.translation import gettext

from ingest import numbers
from ingest.files.errors import BadExport
from ingest.files.members import READ_ERRORS, Member, unreadable
from ingest.files.tables import dates, layouts, workbook
from ingest.files.tables.layouts import Layout

MAX_CSV_BYTES = 500 * 10**6
MAX_XLSX_BYTES = 50 * 10**6
MAX_COLUMNS = 200
MAX_LINE = 100_000
XLSX_SECONDS = 25
# The header must be within this many rows and bytes.
HEAD_ROWS, HEAD_BYTES = 60, 64_000
_DELIMITERS = [",", ";", "\t", "|"]
_NUMBER = re.compile(r"\s*\d[\d.,]*([eE][+-]?\d+)?(\s*/\s*\d+)?\s*[^\d:]{0,8}$")


@dataclass
class Sheet:
    member: Member
    encoding: str
    delimiter: str
    layout: Layout
    header: list[str]
    # How many rows there are before the first one under the header.
    first_row: int
    first_rows: list[list[str]]
    # How much of it the latest call of `rows` has read.
    characters_read: int = 0

    def rows(self) -> Iterator[list[str]]:
        """The rows under the header that are not empty, each at least as long as the header."""
        width = len(self.header)
        try:
            for row in islice(csv.reader(self._lines(), delimiter=self.delimiter), self.first_row, None):
                if any(row):
                    if len(row) < width:
                        row += [""] * (width - len(row))
                    yield row
        except csv.Error:
            raise BadExport(gettext("The table is damaged: a quotation mark is never closed.")) from None
        except READ_ERRORS as error:
            raise unreadable(error) from None

    def _lines(self) -> Iterator[str]:
        self.characters_read = 0
        with io.TextIOWrapper(self.member.open(), self.encoding, errors="replace", newline="") as text:
            while line := text.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    message = gettext("A line of the table is longer than %(limit)s characters.")
                    raise BadExport(message % {"limit": numbers.written(MAX_LINE)})
                self.characters_read += len(line)
                yield line


def head_of(member: Member) -> tuple[str, str]:
    """The start of a file, and its encoding. Both are empty for what is no text, or is XML or JSON."""
    with member.open() as stream:
        head = stream.read(HEAD_BYTES)
    if len(head) == HEAD_BYTES and b"\0" not in head:
        # The cut may have split a character.
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    encodings = ["utf_8", "utf_16", "cp1252"]
    # Many empty cells look like noise to the library, which its default threshold would refuse.
    best = charset_normalizer.from_bytes(head, cp_isolation=encodings, threshold=10).best()
    if best is None:
        return "", ""
    encoding = "utf_8_sig" if best.encoding == "utf_8" else best.encoding
    text = head.decode(encoding, errors="replace")
    if "\0" in text or text.lstrip().startswith(("<", "{", "[")):
        return "", ""
    return text, encoding


def sheet_of(member: Member, only_makers: bool = False) -> Sheet | None:
    """None if no header with dated rows under it is found."""
    text, encoding = head_of(member)
    lines = list(islice(io.StringIO(text, newline=""), 2 * HEAD_ROWS))
    for delimiter in _likely_delimiters(lines):
        try:
            rows = list(csv.reader(lines, delimiter=delimiter))
        except csv.Error:
            continue
        if found := _header_in(rows, only_makers):
            index, layout = found
            header = [" ".join(normalize("NFKC", name[:200]).split()) for name in rows[index]]
            return Sheet(member, encoding, delimiter, layout, header, index + 1, rows[index + 1 :])
    return None


def _likely_delimiters(lines: list[str]) -> list[str]:
    """Best first. A title above the header can mislead the library, so the others follow its choice."""
    import clevercsv

    sample = "".join(line[:500] for line in lines[:12])
    present = [delimiter for delimiter in _DELIMITERS if delimiter in "".join(lines)]
    if len(present) < 2:
        return present
    try:
        dialect = clevercsv.Detector().detect(sample, delimiters=present)
    except clevercsv.Error:
        return present
    return sorted(present, key=lambda delimiter: not dialect or delimiter != dialect.delimiter)


def _header_in(rows: list[list[str]], only_makers: bool) -> tuple[int, Layout] | None:
    """A maker's header, or else the last row of words above the first with a date and a number."""
    rows = [row if len(row) <= MAX_COLUMNS else [] for row in rows[:HEAD_ROWS]]
    for index, row in enumerate(rows):
        if layout := layouts.layout_of(row):
            return index, layout
    if only_makers:
        return None
    header = None
    for index, row in enumerate(rows):
        if header is not None and any(map(dates.is_serial_date, rows[header], row)):
            return header, layouts.ANY_TABLE
        cells = [cell for cell in row if cell.strip()]
        others = [cell for cell in cells if not dates.looks_like_date(cell)]
        if len(others) < len(cells):
            if header is not None and any(map(is_number, others)):
                return header, layouts.ANY_TABLE
        elif len(cells) > 1 and not any(map(is_number, cells)):
            header = index
    return None


def is_number(cell: str) -> bool:
    return bool(_NUMBER.match(cell[:40]))


def members_of_workbook(file: Member) -> list[Member]:
    """Each sheet of an XLSX file that is not empty, as CSV."""
    refusal = BadExport(
        gettext("The workbook is damaged or too large to read. Save its sheet as CSV, and import that.")
    )
    if file.size > MAX_XLSX_BYTES:
        raise refusal
    with file.open() as stream:
        content = stream.read(MAX_XLSX_BYTES)
    try:
        converted = subprocess.run(
            [sys.executable, workbook.__file__],
            input=content,
            capture_output=True,
            timeout=XLSX_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        raise refusal from None
    members = []
    for number, text in enumerate(converted.stdout.split(b"\0"), 1):
        if text:
            members.append(Member(PurePosixPath(f"sheet{number}.csv"), len(text), partial(io.BytesIO, text)))
    return members
