"""A table as parts/table.html draws it, and which page of it a request asks for."""

from collections.abc import Callable, Sequence
from heapq import nlargest
from itertools import compress
from typing import NamedTuple, TypeVar

from django.http import HttpRequest

T = TypeVar("T")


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


def shortened(newest_first: Sequence[T], limit: int, weight: Callable[[T], float]) -> list[T]:
    """In the same order. The heaviest take up to half of the places, and the newest the rest."""
    places = range(len(newest_first))
    heaviest = nlargest(-(-limit // 2), places, key=lambda n: weight(newest_first[n]))
    return [newest_first[n] for n in sorted(list(dict.fromkeys([*heaviest, *places[:limit]]))[:limit])]


def page_number(request: HttpRequest) -> int:
    text = request.GET.get("page", "")
    return max(int(text), 1) if text.isascii() and text.isdecimal() and len(text) < 10 else 1
