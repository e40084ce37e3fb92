"""A lab's results and ranges with the reader's numbers. Whatever else the lab wrote stays as it is."""

import re

from ingest import numbers
from ingest.fhir import flags, written

# A number with a mark or a space in it. One after a slash is part of a unit, as in mL/min/1.73 m².
NUMBER = re.compile(r"(?<![\d.,/])\d+(?:[.,]\d+| \d{3}\b)+", re.ASCII)
_SPACED_PERCENT = re.compile(r"(\d) %")


def with_readers_numbers(text: str) -> str:
    """Changes only a result or range that we can read. In any other text, a point may mean anything."""
    if not _is_numeric(text):
        return text
    text = NUMBER.sub(_with_decimal_mark, text)
    return _SPACED_PERCENT.sub(lambda match: numbers.with_unit(match[1], "%"), text)


def _is_numeric(text: str) -> bool:
    if written.range_of(text):
        return True
    amount = written.amount(text)
    return amount is not None and (not amount.rest or bool(flags.gravest_mark([amount.rest])))


def _with_decimal_mark(match: re.Match[str]) -> str:
    number = match[0]
    if written.number(number) is None:
        return number
    has_thousands = len(re.findall("[.,]", number)) > 1
    if has_thousands:
        number = number.replace(",", "")
    return re.sub("[.,]", numbers.decimal_mark(), number)
