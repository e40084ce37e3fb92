"""A table as parts/table.html draws it, and which page of it a request asks for."""

from itertools import compress
from typing import NamedTuple

from django.http import HttpRequest


class Row(NamedTuple):
    # Where the first cell links to.
    link: str
    cells: list[str]
    # Whether the row deserves attention. Its cells say why, so that colour is not the only sign.
    marked: bool = False


class Table(NamedTuple):
    headings: list[str]
    rows: list[Row]

    def without_empty_columns(self) -> "Table":
        kept = [any(row.cells[n] != "–" for row in self.rows) for n in range(len(self.headings))]
        rows = [row._replace(cells=list(compress(row.cells, kept))) for row in self.rows]
        return Table(list(compress(self.headings, kept)), rows)


def page_number(request: HttpRequest) -> int:
    text = request.GET.get("page", "")
    return max(int(text), 1) if text.isascii() and text.isdecimal() and len(text) < 10 else 1
