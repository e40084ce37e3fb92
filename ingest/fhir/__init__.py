"""Reads the entries that pages list from a FHIR resource, DSTU2 or R4.

Real resources lack required fields and mix the two versions, so nothing here assumes a field or its type.
"""

from ingest.fhir.entries import ALLERGY, CONDITION, IMMUNIZATION, LAB, PRESCRIPTION, VITAL, Entry
from ingest.fhir.resources import MAX_BYTES, Resource, read

__all__ = [
    "ALLERGY",
    "CONDITION",
    "IMMUNIZATION",
    "LAB",
    "MAX_BYTES",
    "PRESCRIPTION",
    "VITAL",
    "Entry",
    "Resource",
    "read",
]
