"""Reads a result's reference ranges."""

from typing import Any, NamedTuple

from ingest.fhir import fields, written
from ingest.fhir.written import Interval

MAX_RANGES = 5
_NORMAL_LABELS = {"normal", "normal range", "reference range"}
_PURPOSE = "appliesTo.text appliesTo.coding.display type.text type.coding.display meaning.text"


class Range(NamedTuple):
    text: str
    # None if it has no numbers that could be read.
    interval: Interval | None = None
    unit: str = ""

    def in_unit(self, unit: str) -> Interval | None:
        """Its numbers, if a result in this unit can be compared with them."""
        if not self.interval or self.interval.is_reversed:
            return None
        if not self.unit or written.unit_key(self.unit) == written.unit_key(unit):
            return self.interval
        if not unit and written.looks_like_unit(self.unit):
            return self.interval
        return None


def describe(elements: list[Any]) -> str:
    """All of a result's ranges as one text. Where there are several, each says what it is for."""
    texts = []
    for element in elements[:MAX_RANGES]:
        text = read(element).text
        label = fields.text(fields.first(element, _PURPOSE))
        if text and len(elements) > 1 and label.casefold() not in text.casefold():
            text = f"{label}: {text}"
        if text:
            texts.append(text)
    return "; ".join(texts)


def deciding(elements: list[Any]) -> Range:
    """The range that a result is compared with, or an empty one.

    Several ranges may be for different people or times of day. Then only the one called normal decides.
    """
    if len(elements) == 1 and "critical" not in " ".join(_labels(elements[0])):
        return read(elements[0])
    normal = [element for element in elements if _labels(element) & _NORMAL_LABELS]
    if len(normal) == 1 and not fields.every(normal[0], "appliesTo age"):
        return read(normal[0])
    return Range("")


def read(element: Any) -> Range:
    """Read a range from its `low` and `high`, or else from its text."""
    text = fields.text(fields.first(element, "text"))
    # Some labs write dashes for no range.
    if not text.strip("- "):
        text = ""
    from_text = written.range_of(text)
    ends = _from_ends(element)
    if not ends.interval:
        if from_text:
            return Range(text, *from_text)
        return Range(text or ends.text)
    if not text:
        return ends
    if from_text and (from_text[0].low, from_text[0].high) == (ends.interval.low, ends.interval.high):
        # Only the text can say that an end is excluded.
        return Range(text, from_text[0], ends.unit)
    if any(character.isdigit() for character in text):
        return ends._replace(text=text)
    return ends._replace(text=f"{text}: {ends.text}")


def _from_ends(element: Any) -> Range:
    low, high = (fields.number(fields.first(element, f"{end}.value")) for end in ("low", "high"))
    low_unit, high_unit = (fields.unit(fields.first(element, end)) for end in ("low", "high"))
    unit = high_unit or low_unit
    if low is not None and high is not None:
        if low_unit and written.unit_key(low_unit) != written.unit_key(unit):
            return Range(f"{low:.12g} {low_unit}-{high:.12g} {high_unit}")
        numbers = f"{low:.12g}-{high:.12g}"
    elif low is not None:
        numbers = f">={low:.12g}"
    elif high is not None:
        numbers = f"<={high:.12g}"
    else:
        return Range("")
    return Range(f"{numbers} {unit}".strip(), Interval(low, high), unit)


def _labels(element: Any) -> set[str]:
    paths = "text type.text type.coding.code meaning.text meaning.coding.code"
    return {fields.text(label).casefold() for label in fields.every(element, paths)}
