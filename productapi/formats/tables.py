"""Rows as CSV or JSON lines, a slice at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from msgspec.json import Encoder

Rows = Sequence[Sequence[Any]]
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]").match


def as_csv(columns: Sequence[str], slices: Iterable[Rows]) -> Iterator[bytes]:
    yield _csv_lines([columns])
    for rows in slices:
        yield _csv_lines(zip(*map(_cells, zip(*rows, strict=True)), strict=True))


def as_jsonl(columns: Sequence[str], slices: Iterable[Rows]) -> Iterator[bytes]:
    encoder = Encoder()
    for rows in slices:
        yield encoder.encode_lines([dict(zip(columns, row, strict=False)) for row in rows])


FORMATS = {"csv": (as_csv, "text/csv; charset=utf-8"), "jsonl": (as_jsonl, "application/x-ndjson")}


def _csv_lines(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _cells(column: Sequence[Any]) -> Iterable[Any]:
    """Column by column, since most need nothing done to them."""
    kinds = set(map(type, column))
    if kinds.isdisjoint(_CONVERTERS) or (kinds == {str} and not any(map(_FORMULA, set(column)))):
        return column
    return [convert(value) if (convert := _CONVERTERS.get(type(value))) else value for value in column]


def _text(text: str) -> str:
    """A spreadsheet must not run a source's name as a formula."""
    return f"'{text}" if _FORMULA(text) else text


_CONVERTERS: dict[type, Callable[[Any], Any]] = {
    str: _text,
    float: lambda number: int(number) if number.is_integer() else number,
    bool: lambda truth: "true" if truth else "false",
    list: lambda items: _text(",".join(items)),
}
