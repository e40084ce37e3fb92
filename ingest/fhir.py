"""Reads the entries that pages list from a FHIR resource, DSTU2 or R4.

Real resources lack required fields and mix the two versions, so nothing here assumes a field or its type.
"""

import json
import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, NamedTuple

from ingest.errors import Skip

LAB, VITAL = "lab", "vital"
CONDITION, ALLERGY, IMMUNIZATION, PRESCRIPTION = "condition", "allergy", "immunization", "prescription"
MAX_BYTES = 10 * 2**20
MAX_ENTRIES, MAX_TEXT = 1_000, 2_000
_HIDDEN = {"entered-in-error", "refuted"}
# Epic records "patient not asked" as an active allergy.
_NOT_ASKED = "1631000175102"
_ANY_VITAL_SIGN = "8716-3"
_PRESSURE_HALVES = ("8480-6", "8462-4")
_NOT_FROM_A_LAB = {"vital-signs", "social-history", "survey", "exam", "activity", "functional-status"}
_NUMBER = re.compile(r"(<=|>=|<|>)?\s*(-?(?:\d{1,15}(?:\.\d{1,15})?|\.\d{1,15}))", re.ASCII)
_TIME = re.compile(r"\d{4}(-\d\d(-\d\d(T[\d:.+Z-]{5,30})?)?)?", re.ASCII)
# For each listed type of resource: its kind, and the fields that may hold its name and its time.
_LISTED = {
    "Condition": (CONDITION, "code", "onsetDateTime onsetPeriod recordedDate dateRecorded"),
    "AllergyIntolerance": (ALLERGY, "code substance", "onsetDateTime onset onsetPeriod recordedDate"),
    "Immunization": (IMMUNIZATION, "vaccineCode", "occurrenceDateTime date occurrenceString"),
    **dict.fromkeys(
        ["MedicationOrder", "MedicationRequest", "MedicationStatement"],
        (
            PRESCRIPTION,
            "medicationCodeableConcept",
            "authoredOn dateWritten effectiveDateTime effectivePeriod dateAsserted",
        ),
    ),
}


class Entry(NamedTuple):
    kind: str
    name: str
    # As written: a year, a month, a date or a time. Empty if there is none.
    time: str = ""
    loinc: str = ""
    value: float | None = None
    comparator: str = ""
    # A result in words, a reaction, or a dosage.
    text: str = ""
    unit: str = ""
    # The lab's own range, and its ends if it gave them as numbers.
    range: str = ""
    low: float | None = None
    high: float | None = None
    status: str = ""


class Resource(NamedTuple):
    source: str
    body: str
    # See the model ClinicalRecord.
    digest: bytes
    key: bytes
    entries: list[Entry]


def read(body: str, source: str) -> Resource:
    """Raises Skip if it is no resource."""
    try:
        found = json.loads(body)
        content = json.dumps([source, found], sort_keys=True)
    except (ValueError, RecursionError):
        raise Skip("the file is not JSON") from None
    if not (kind := _text(_first(found, "resourceType")) if isinstance(found, dict) else ""):
        raise Skip("the file has no resourceType")
    # Two hospitals may use the same id.
    name = json.dumps([source, kind, found["id"]]) if found.get("id") else content
    digest, key = (blake2b(text.encode(), digest_size=16).digest() for text in (content, name))
    return Resource(source, body, digest, key, list(_entries(found))[:MAX_ENTRIES])


def _entries(resource: dict[str, Any]) -> Iterator[Entry]:
    kind = _text(resource.get("resourceType"))
    if _HIDDEN & _states(resource, "status", "verificationStatus", "clinicalStatus"):
        return
    if kind == "Observation":
        yield from _results(resource)
    elif kind == "DiagnosticReport" and "cancelled" not in _states(resource, "status"):
        for inner in _all(resource, "contained"):
            if _first(inner, "resourceType") == "Observation":
                yield from _results(inner, _time(resource, "effectiveDateTime effectivePeriod issued"))
    elif kind in _LISTED and _NOT_ASKED not in _all(resource, "code.coding.code substance.coding.code"):
        yield _listed(resource, *_LISTED[kind])


def _results(found: dict[str, Any], report_time: str = "") -> Iterator[Entry]:
    if {*_HIDDEN, "cancelled"} & _states(found, "status"):
        return
    time = (
        _time(found, "effectiveDateTime effectiveInstant effectivePeriod")
        or report_time
        or _time(found, "issued")
    )
    categories = _states(found, "category")
    kind = VITAL if categories & _NOT_FROM_A_LAB and "laboratory" not in categories else LAB
    parts = [
        _result(part, kind, time) for part in [found, *_all(found, "component")] if isinstance(part, dict)
    ]
    upper, lower = (next((one for one in parts if one.loinc == half), None) for half in _PRESSURE_HALVES)
    if upper and lower and upper.value and lower.value:
        yield Entry(VITAL, "Blood pressure", time, text=f"{upper.value:g}/{lower.value:g}", unit="mmHg")
    else:
        # A panel has no value of its own.
        status = _text(found.get("status"))
        status = "" if status == "final" else status
        yield from (one._replace(status=status) for one in parts if one.value is not None or one.text)


def _result(part: dict[str, Any], kind: str, time: str) -> Entry:
    value = _number(_first(part, "valueQuantity.value valueInteger"))
    comparator, text = _text(_first(part, "valueQuantity.comparator")), _in_words(part)
    if value is None and (match := _NUMBER.fullmatch(text)):
        comparator, value = match[1] or comparator, float(match[2])
    ranges = _all(part, "referenceRange")
    # Several ranges are for different people or times of day, so none of them can judge the value.
    low, high = (
        _number(_first(ranges[0], f"{end}.value")) if len(ranges) == 1 else None for end in ("low", "high")
    )
    return Entry(
        kind,
        _concept(_first(part, "code")) or "Unnamed test",
        time,
        _loinc(part),
        value,
        comparator,
        text,
        _text(_first(part, "valueQuantity.unit valueQuantity.code")),
        "; ".join(filter(None, map(_range, ranges[:5]))),
        low,
        high,
    )


def _in_words(part: dict[str, Any]) -> str:
    if isinstance(answer := part.get("valueBoolean"), bool):
        return "Yes" if answer else "No"
    ratio = [_number(_first(part, f"valueRatio.{half}.value")) for half in ("numerator", "denominator")]
    written = _first(part, "valueString valueDateTime valueQuantity.value")
    return (
        _text(written)
        or _concept(_first(part, "valueCodeableConcept"))
        or ("" if None in ratio else ":".join(f"{half:g}" for half in ratio if half is not None))
        or _range(_first(part, "valueRange"))
        or ((reason := _concept(_first(part, "dataAbsentReason"))) and f"No result: {reason}")
    )


def _range(found: Any) -> str:
    low, high = (_number(_first(found, f"{end}.value")) for end in ("low", "high"))
    # Some labs write dashes for no range.
    if (text := _text(_first(found, "text"))).strip("- "):
        return text
    if low is None or high is None:
        return "" if low is high else f"<={high:.12g}" if low is None else f">={low:.12g}"
    return f"{low:.12g}-{high:.12g}"


def _listed(resource: dict[str, Any], kind: str, names: str, times: str) -> Entry:
    reference = _text(_first(resource, "medicationReference.reference"))
    inner = [one for one in _all(resource, "contained") if f"#{_text(_first(one, 'id'))}" == reference]
    name = (
        _concept(_first(resource, names))
        or _text(_first(resource, "medicationReference.display"))
        or _concept(_first(inner, "code"))
    )
    details = [
        *map(_concept, _all(resource, "reaction.manifestation")),
        *map(_text, _all(resource, "dosageInstruction.text dosage.text")),
    ]
    states = _states(resource, "clinicalStatus", "status") - (
        {"completed"} if kind == IMMUNIZATION else set()
    )
    states |= _states(resource, "verificationStatus") & {"unconfirmed", "provisional", "differential"}
    if resource.get("wasNotGiven") is True or resource.get("wasNotTaken") is True:
        states = {"not-done" if kind == IMMUNIZATION else "not-taken"}
    text = "; ".join(dict.fromkeys(filter(None, details)))[:MAX_TEXT]
    status = ", ".join(sorted(states)).replace("-", " ")[:100]
    return Entry(kind, name or "Unnamed", _time(resource, times), text=text, status=status)


def _loinc(part: dict[str, Any]) -> str:
    for coding in _all(part, "code.coding"):
        code = _text(_first(coding, "code"))
        is_loinc = "loinc" in _text(_first(coding, "system")).lower() and re.fullmatch(r"\d{1,7}-\d", code)
        if is_loinc and code != _ANY_VITAL_SIGN:
            return code
    return ""


def _time(resource: dict[str, Any], fields: str) -> str:
    paths = " ".join(
        f"{name}.start {name}.end" if name.endswith("Period") else name for name in fields.split()
    )
    return next((text for text in map(_text, _all(resource, paths)) if _TIME.fullmatch(text)), "")


def _states(resource: dict[str, Any], *fields: str) -> set[str]:
    """DSTU2 has a plain code where R4 has a concept."""
    paths = " ".join(f"{name} {name}.coding.code {name}.text" for name in fields)
    return {_text(one).lower().replace(" ", "-") for one in _all(resource, paths)} - {""}


def _concept(found: Any) -> str:
    return next(filter(None, map(_text, _all(found, "text coding.display coding.code"))), "")


def _all(found: Any, paths: str) -> list[Any]:
    """The values at each of these dotted paths. A list on the way stands for its items."""
    values = []
    for path in paths.split():
        level = found if isinstance(found, list) else [found]
        for name in path.split("."):
            inner = (one.get(name) for one in level if isinstance(one, dict))
            level = [item for one in inner for item in (one if isinstance(one, list) else [one])]
        values += [one for one in level if one is not None]
    return values


def _first(found: Any, paths: str) -> Any:
    return next(iter(_all(found, paths)), None)


def _text(found: Any) -> str:
    """On one line, and without what a database cannot store."""
    if not isinstance(found, str):
        return ""
    return " ".join(re.sub("[\0\ud800-\udfff]", "\ufffd", found[:MAX_TEXT]).split())


def _number(found: Any) -> float | None:
    is_number = type(found) in (int, float) and abs(found) < 1e100
    return float(found) if is_number else None
