"""Reads numbers, ranges and units as labs and people write them."""

import re
from typing import NamedTuple

_DIGITS = r"-?(?:\d[\d.,]{0,30}(?<=\d)|[.,]\d{1,15})"
_LIMIT = re.compile(rf"(<=|>=|<|>)? ?({_DIGITS})(?![\d.,]) ?(.*)", re.ASCII)
_BETWEEN = re.compile(
    rf"({_DIGITS}) ?(\D*?) ?(?:-|to|bis|\ba\b|hasta|\.\.\.?) ?\+?({_DIGITS})(?![\d.,]) ?(.*)", re.ASCII
)
_FROM = re.compile(r"^(?:from|von|de|desde) ", re.IGNORECASE)
_BETWEEN_AND = re.compile(r"^(?:between|zwischen|entre) (.+?) (?:and|und|y) ", re.IGNORECASE)
_SIGNS = {"≥": ">=", "≤": "<=", "−": "-", "–": "-", "—": "-", "‐": "-"}
_COMPARATORS = {
    r"< ?(?:or ?|/ ?)?=|=<|up to|bis(?: zu)?|hasta": "<=",
    r"> ?(?:or ?|/ ?)?=|=>|ab\b|desde": ">=",
    r"less than|below|under|unter|(?:menor|menos|inferior) (?:de|que|a)": "<",
    r"greater than|above|over|über|(?:mayor|más|superior) (?:de|que|a)": ">",
}
_UNIT = re.compile(
    r"%|‰|[munpf]?g|fl|m?l|s|sec|mm ?hg|kpa"
    r"|(?:[a-zµμ\[\]]+|[x×]? ?10[e*^]?[\d³⁶⁹]{1,2})?/[a-zµμ]\S*(?: ?m[2²])?",
    re.IGNORECASE,
)


class Interval(NamedTuple):
    """The numbers between two ends. None is no end."""

    low: float | None = None
    high: float | None = None
    excludes_low: bool = False
    excludes_high: bool = False

    @property
    def is_reversed(self) -> bool:
        return self.low is not None and self.high is not None and self.low > self.high

    def is_below(self, other: "Interval") -> bool:
        """Whether all of this lies below all of the other."""
        if self.high is None or other.low is None:
            return False
        if self.high == other.low:
            return self.excludes_high or other.excludes_low
        return self.high < other.low

    def contains(self, other: "Interval") -> bool:
        if self.low is not None and not Interval(high=self.low, excludes_high=not self.excludes_low).is_below(
            other
        ):
            return False
        return self.high is None or other.is_below(
            Interval(low=self.high, excludes_low=not self.excludes_high)
        )


class Amount(NamedTuple):
    comparator: str
    value: float
    # What follows the number: a unit, a mark, or any words.
    rest: str


def number(text: str) -> float | None:
    """The number in this text, with a decimal point or comma. None for no number, and for 1,200."""
    text = plain(text)
    if len(text) > 32 or has_unclear_comma(text):
        return None
    if re.fullmatch(r"-?(\d+([.,]\d+)?|[.,]\d+)", text, re.ASCII):
        return float(text.replace(",", "."))
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", text, re.ASCII):
        return float(text.replace(",", ""))
    if re.fullmatch(r"-?\d{1,3}(\.\d{3})+,\d+", text, re.ASCII):
        return float(text.replace(".", "").replace(",", "."))
    return None


def has_unclear_comma(text: str) -> bool:
    """Whether a comma in the text could mean thousands or decimals."""
    return bool(re.search(r"(?<![\d.,])[1-9]\d{0,2},\d{3}(?![\d.,])", text))


def amount(text: str) -> Amount | None:
    """Read a text that starts with a number, such as ">60 mL/min" or "128 L"."""
    match = _LIMIT.fullmatch(_with_comparator(plain(text)))
    if not match or (value := number(match[2])) is None:
        return None
    return Amount(match[1] or "", value, match[3])


def interval_of(comparator: str, value: float) -> Interval:
    """The numbers that a result such as 5 or "<5" stands for."""
    if comparator in ("<", "<="):
        return Interval(high=value, excludes_high=comparator == "<")
    if comparator in (">", ">="):
        return Interval(low=value, excludes_low=comparator == ">")
    return Interval(value, value)


def range_of(text: str) -> tuple[Interval, str] | None:
    """Read a range such as "65-99", "<100" or "4.0-5.6 %". Returns it with the words that follow it."""
    text = plain(text)
    if text[:1] + text[-1:] in ("()", "[]"):
        text = text[1:-1].strip()
    if match := _BETWEEN.fullmatch(_without_opening_word(text)):
        low, high = number(match[1]), number(match[3])
        if low is not None and high is not None and match[2] in ("", match[4]):
            return Interval(low, high), match[4]
    limit = amount(text)
    if limit and limit.comparator:
        return interval_of(limit.comparator, limit.value), limit.rest
    return None


def looks_like_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def unit_key(unit: str) -> str:
    """What the spellings of one unit have in common, such as µU/mL and u[IU]/mL."""
    short = re.sub(r"[\s\[\]{}_^]", "", unit.lower().replace("²", "2")).replace("iu", "u")
    return re.sub("[µμ]|^mc", "u", short).replace("1.73m2", "1.73")


def plain(text: str) -> str:
    """The text with single spaces, and with the signs of a keyboard."""
    return " ".join(text.translate(str.maketrans(_SIGNS)).split())


def _without_opening_word(text: str) -> str:
    """Makes "3 to 5" of "from 3 to 5", and of "between 3 and 5"."""
    return _BETWEEN_AND.sub(r"\1 to ", _FROM.sub("", text))


def _with_comparator(text: str) -> str:
    for words, comparator in _COMPARATORS.items():
        text = re.sub(f"^(?:{words})", comparator, text, flags=re.IGNORECASE)
    return text
