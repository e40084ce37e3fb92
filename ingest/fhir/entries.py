"""One line of a clinical record: a result, a condition, an allergy, an immunization or a prescription."""

from typing import NamedTuple

LAB, VITAL = "lab", "vital"
CONDITION, ALLERGY, IMMUNIZATION, PRESCRIPTION = "condition", "allergy", "immunization", "prescription"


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
    # The lab's own range, and its ends if they were understood and are in the result's unit.
    range: str = ""
    low: float | None = None
    high: float | None = None
    status: str = ""
    # One of the names in `flags`. Empty if neither the lab's mark nor its range settles it.
    flag: str = ""
