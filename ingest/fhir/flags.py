"""Decides a result's flag: by the lab's own mark, and otherwise by its range."""

import re
from collections.abc import Iterable

from ingest.fhir.written import Interval

LOW, HIGH, CRITICAL_LOW, CRITICAL_HIGH = "low", "high", "criticalLow", "criticalHigh"
ABNORMAL, NORMAL = "abnormal", "normal"
# A mark that gives no direction. It is never stored.
_CRITICAL = "critical"
# HL7's code for each flag.
CODES = {LOW: "L", HIGH: "H", CRITICAL_LOW: "LL", CRITICAL_HIGH: "HH", ABNORMAL: "A", NORMAL: "N"}
# HL7's codes and names, and what labs print. The gravest come first. "Positive" is left out, since it is the
# wanted result of a test for immunity, and so are "<" and ">", which speak of the instrument's scale.
_MARKS = {
    CRITICAL_HIGH: "hh, critical high, critically high, high critical, panic high, high panic, "
    "above upper panic limits, alert high",
    CRITICAL_LOW: "ll, critical low, critically low, low critical, panic low, low panic, "
    "below lower panic limits, alert low",
    _CRITICAL: "aa, critical, critical abnormal, critically abnormal, very abnormal, panic",
    HIGH: "h, hu, hx, h>, high, very high, significantly high, above high normal, above high threshold, "
    "above normal, above range, elevated, ↑",
    LOW: "l, lu, lx, l<, low, very low, significantly low, below low normal, below low threshold, "
    "below normal, below range, ↓",
    ABNORMAL: "a, abn, abnormal, out of range, *",
    NORMAL: "n, normal, within range, in range",
}
_NEGATIVE = re.compile(r"neg(ative)?|not detected|none detected|non-? ?reactive|absent")
_POSITIVE = re.compile(r"pos(itive)?|detected|reactive|present|\+[1-4]|[1-4]\+|\+{1,4}")


def gravest_mark(words: Iterable[str]) -> str:
    """The gravest mark among these codes and names. Empty if none of them is known."""
    given = {word.casefold() for word in words}
    for mark, spellings in _MARKS.items():
        if given.intersection(spellings.split(", ")):
            return mark
    return ""


def decide(mark: str, by_range: str) -> str:
    """The flag of a result with this mark, whose range gives `by_range`. The lab's mark wins."""
    if mark == _CRITICAL:
        return {HIGH: CRITICAL_HIGH, LOW: CRITICAL_LOW}.get(by_range, ABNORMAL)
    return mark or by_range


def compare(result: Interval, expected: Interval) -> str:
    """Where a result lies. Empty if it could be inside or outside, as "<5" could with 3-10."""
    if result.is_below(expected):
        return LOW
    if expected.is_below(result):
        return HIGH
    # Nothing that a lab reports as "<5" is negative, so that lies within 0-10.
    if result.low is None and expected.low == 0:
        result = result._replace(low=0)
    if expected.contains(result):
        return NORMAL
    return ""


def compare_words(result: str, expected: str) -> str:
    """Compare a result in words with a range such as "negative/trace". Empty if that settles nothing."""
    result = result.casefold()
    allowed = re.split(r" ?(?:/|\bor\b) ?", expected.casefold())
    if result in allowed and re.fullmatch(r"\D+", result):
        return NORMAL
    if any(_NEGATIVE.fullmatch(word) for word in allowed) and _NEGATIVE.fullmatch(result):
        return NORMAL
    if all(_NEGATIVE.fullmatch(word) or word == "trace" for word in allowed) and _POSITIVE.fullmatch(result):
        return ABNORMAL
    return ""
