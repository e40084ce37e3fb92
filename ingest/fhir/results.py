"""Reads the results in an Observation."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ingest.fhir import fields, flags, ranges, written
from ingest.fhir.entries import LAB, VITAL, Entry
from ingest.fhir.written import Interval

_ANY_VITAL_SIGN = "8716-3"
_SYSTOLIC, _DIASTOLIC = "8480-6", "8462-4"
_NOT_FROM_A_LAB = {"vital-signs", "social-history", "survey", "exam", "activity", "functional-status"}
_COMPARATORS = ("", "<", "<=", ">=", ">")


class Value(NamedTuple):
    number: float | None = None
    comparator: str = ""
    text: str = ""
    unit: str = ""
    # A mark that was written after the number.
    mark: str = ""
    # Set for a result that is itself a range, such as 3-5 cells.
    span: Interval | None = None


def read(observation: dict[str, Any], report_time: str = "") -> Iterator[Entry]:
    if {*fields.HIDDEN_STATES, "cancelled"} & fields.states(observation, "status"):
        return
    time = (
        fields.time(observation, "effectiveDateTime effectiveInstant effectivePeriod")
        or report_time
        or fields.time(observation, "issued")
    )
    categories = fields.states(observation, "category")
    kind = LAB
    if categories & _NOT_FROM_A_LAB and "laboratory" not in categories:
        kind = VITAL
    parts = [observation, *fields.every(observation, "component")]
    entries = [_entry(part, kind, time) for part in parts if isinstance(part, dict)]
    by_code = {entry.loinc: entry.value for entry in reversed(entries)}
    if by_code.get(_SYSTOLIC) and by_code.get(_DIASTOLIC):
        pressure = f"{by_code[_SYSTOLIC]:g}/{by_code[_DIASTOLIC]:g}"
        yield Entry(VITAL, "Blood pressure", time, text=pressure, unit="mmHg")
        return
    status = fields.text(observation.get("status"))
    if status == "final":
        status = ""
    for entry in entries:
        # A panel has no value of its own.
        if entry.value is not None or entry.text:
            yield entry._replace(status=status)


def split_mark(rest: str, unit: str) -> tuple[str, str]:
    """Split what follows a number into a unit and a mark, such as "mmol/L" and "low". Either may be empty."""
    if written.unit_key(rest) == written.unit_key(unit):
        return rest, ""
    words = rest.split()
    for length in (len(words), 2, 1):
        if mark := flags.gravest_mark([" ".join(words[-length:]).strip("()")]):
            return " ".join(words[:-length]), mark
    if len(words) > 1 and (mark := flags.gravest_mark([words[0].strip("()")])):
        return " ".join(words[1:]), mark
    return rest, ""


def _entry(part: dict[str, Any], kind: str, time: str) -> Entry:
    stated_ranges = fields.every(part, "referenceRange")
    deciding = ranges.deciding(stated_ranges)
    value = _value(part, deciding)
    expected = deciding.in_unit(value.unit)
    interpretations = "interpretation.coding.code interpretation.coding.display interpretation.text"
    mark = flags.gravest_mark(map(fields.text, fields.every(part, interpretations))) or value.mark
    ends = expected or Interval()
    return Entry(
        kind,
        fields.concept(fields.first(part, "code")) or "Unnamed test",
        time,
        _loinc(part),
        value.number,
        value.comparator,
        value.text,
        value.unit,
        ranges.describe(stated_ranges),
        ends.low,
        ends.high,
        flag=flags.decide(mark, _by_range(value, deciding)),
    )


def _by_range(value: Value, deciding: ranges.Range) -> str:
    """The flag that the range alone gives."""
    result = value.span
    if value.number is not None and value.comparator in _COMPARATORS:
        result = written.interval_of(value.comparator, value.number)
    if not result:
        return flags.compare_words(value.text, deciding.text)
    expected = deciding.in_unit(value.unit)
    if not expected or result.is_reversed:
        return ""
    return flags.compare(result, expected)


def _value(part: dict[str, Any], deciding: ranges.Range) -> Value:
    unit = fields.unit(fields.first(part, "valueQuantity"))
    comparator = fields.text(fields.first(part, "valueQuantity.comparator"))
    number = fields.number(fields.first(part, "valueQuantity.value valueInteger"))
    text = _in_words(part)
    if number is not None:
        return Value(number, comparator, text, unit)
    if text:
        return _from_text(Value(None, comparator, text, unit), deciding)
    if ratio := _ratio(fields.first(part, "valueRatio")):
        return ratio
    span = ranges.read(fields.first(part, "valueRange"))
    if span.text:
        return Value(text=span.text.removesuffix(span.unit).strip(), unit=span.unit, span=span.interval)
    if reason := fields.concept(fields.first(part, "dataAbsentReason")):
        return Value(text=f"No result: {reason}")
    return Value()


def _in_words(part: dict[str, Any]) -> str:
    answer = part.get("valueBoolean")
    if isinstance(answer, bool):
        return "Yes" if answer else "No"
    text = fields.text(fields.first(part, "valueString valueDateTime valueQuantity.value"))
    return text or fields.concept(fields.first(part, "valueCodeableConcept"))


def _from_text(value: Value, deciding: ranges.Range) -> Value:
    """Take the number out of a text such as "7.2 mmol/L H". Any other text stays as it is."""
    span = written.range_of(value.text)
    amount = written.amount(value.text)
    if not amount:
        return value
    unit, mark = split_mark(amount.rest, value.unit)
    if unit and not written.looks_like_unit(unit) and unit != value.unit:
        # A year and a month are no range.
        if span and not span[1] and not re.fullmatch(r"\d{4}-\d\d", value.text):
            return value._replace(span=span[0])
        return value
    comparator = amount.comparator or value.comparator
    numeric = Value(amount.value, comparator, value.text, unit or value.unit, mark)
    # Without a unit, one letter may be the unit itself: 2 L, 24 h.
    if mark and len(amount.rest) == 1 and not numeric.unit and _by_range(numeric, deciding) != mark:
        return value
    return numeric


def _ratio(ratio: Any) -> Value | None:
    """A ratio with units is a number, such as 30 mg/g. One without is a titre, such as 1:160."""
    above, below = fields.first(ratio, "numerator"), fields.first(ratio, "denominator")
    numerator, denominator = (fields.number(fields.first(half, "value")) for half in (above, below))
    if numerator is None or denominator is None:
        return None
    comparator = fields.text(fields.first(above, "comparator"))
    per = fields.unit(below)
    if not per and not fields.unit(above):
        return Value(text=f"{comparator}{numerator:.12g}:{denominator:.12g}")
    if denominator != 1:
        per = f"{denominator:.12g} {per}".strip()
    return Value(numerator, comparator, unit=f"{fields.unit(above)}/{per}".removesuffix("/"))


def _loinc(part: dict[str, Any]) -> str:
    for coding in fields.every(part, "code.coding"):
        code = fields.text(fields.first(coding, "code"))
        system = fields.text(fields.first(coding, "system"))
        if "loinc" in system.lower() and re.fullmatch(r"\d{1,7}-\d", code) and code != _ANY_VITAL_SIGN:
            return code
    return ""
