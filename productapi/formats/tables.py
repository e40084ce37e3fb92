"""Rows as CSV or JSON lines, a slice at a time."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from msgspec import UNSET
from msgspec.json import Encoder

Rows = Sequence[Sequence[Any]]
_Converters = dict[type, Callable[[Any], str]]
# This column comes last, and a line has it only where it is true. The specification fixes those of CSV.
ONLY_IN_JSON = "bucket"
_FORMULA_START = r"[\t\r\n]|\s*[=+\-@＝＋－＠]"
_is_formula = re.compile(_FORMULA_START).match
_has_formula = re.compile(f"\0(?:{_FORMULA_START})").search


def as_csv(columns: Sequence[str], slices: Iterable[Rows], decimal_comma: bool = False) -> Iterator[bytes]:
    """With a decimal comma the cells are parted by semicolons, as Excel expects in those languages."""
    delimiter, converters = ",", _CONVERTERS
    if decimal_comma:
        delimiter, converters = ";", _CONVERTERS | {float: _with_decimal_comma}
    width = len([name for name in columns if name != ONLY_IN_JSON])
    for rows in chain([[columns]], slices):
        cells = [_cells(column, converters) for column in islice(zip(*rows, strict=True), width)]
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(zip(*cells, strict=True))
        yield text.getvalue().encode()


def as_jsonl(columns: Sequence[str], slices: Iterable[Rows]) -> Iterator[bytes]:
    encoder = Encoder()
    for rows in slices:
        yield encoder.encode_lines(
            [dict(zip(columns, row[:-1] if row[-1] is UNSET else row, strict=False)) for row in rows]
        )


FORMATS = {"csv": (as_csv, "text/csv; charset=utf-8"), "jsonl": (as_jsonl, "application/x-ndjson")}


def _cells(column: Sequence[Any], converters: _Converters) -> Iterable[str]:
    """One column's values as text. Most columns hold one type and need no guard, which is checked once."""
    kinds = set(map(type, column))
    if kinds == {str}:
        distinct = set(column)
        joined = "\0" + "\0".join(distinct)
        if joined.count("\0") == len(distinct) and not _has_formula(joined):
            return column
    if len(kinds) == 1:
        return map(converters.get(kinds.pop(), str), column)
    return [converters.get(type(value), str)(value) for value in column]


def _text(text: str) -> str:
    # Many CSV readers stop at NUL, which version 1.0 stored in the labels of a state of mind.
    text = text.replace("\0", "\ufffd")
    # A spreadsheet must not run a source's name as a formula.
    return f"'{text}" if _is_formula(text) else text


def _with_decimal_comma(number: float) -> str:
    return repr(number).removesuffix(".0").replace(".", ",")


_CONVERTERS: _Converters = {
    str: _text,
    float: lambda number: repr(number).removesuffix(".0"),
    bool: lambda truth: "true" if truth else "false",
    list: lambda items: _text(",".join(items)),
    type(None): lambda _: "",
}
