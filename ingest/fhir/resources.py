"""Reads a whole resource: what identifies it, and its entries."""

import json
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any, NamedTuple

from django.utils.translation import gettext

from ingest.errors import Skip
from ingest.fhir import fields, results
from ingest.fhir.entries import ALLERGY, CONDITION, IMMUNIZATION, PRESCRIPTION, Entry

MAX_BYTES = 10 * 2**20
MAX_ENTRIES = 1_000
# Epic records "patient not asked" as an active allergy.
_NOT_ASKED = "1631000175102"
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
        resource = json.loads(body)
        content = json.dumps([source, resource], sort_keys=True)
    except (ValueError, RecursionError):
        raise Skip(gettext("the file is not JSON")) from None
    if not (
        kind := fields.text(fields.first(resource, "resourceType")) if isinstance(resource, dict) else ""
    ):
        raise Skip(gettext("the file has no resourceType"))
    # Two hospitals may use the same id.
    name = json.dumps([source, kind, resource["id"]]) if resource.get("id") else content
    digest, key = (blake2b(text.encode(), digest_size=16).digest() for text in (content, name))
    return Resource(source, body, digest, key, list(_entries(resource))[:MAX_ENTRIES])


def _entries(resource: dict[str, Any]) -> Iterator[Entry]:
    kind = fields.text(resource.get("resourceType"))
    if fields.HIDDEN_STATES & fields.states(resource, "status", "verificationStatus", "clinicalStatus"):
        return
    if kind == "Observation":
        yield from results.read(resource)
    elif kind == "DiagnosticReport" and "cancelled" not in fields.states(resource, "status"):
        for inner in fields.every(resource, "contained"):
            if fields.first(inner, "resourceType") == "Observation":
                yield from results.read(
                    inner, fields.time(resource, "effectiveDateTime effectivePeriod issued")
                )
    elif kind in _LISTED and _NOT_ASKED not in fields.every(
        resource, "code.coding.code substance.coding.code"
    ):
        yield _listed(resource, *_LISTED[kind])


def _listed(resource: dict[str, Any], kind: str, names: str, times: str) -> Entry:
    reference = fields.text(fields.first(resource, "medicationReference.reference"))
    inner = [
        one
        for one in fields.every(resource, "contained")
        if f"#{fields.text(fields.first(one, 'id'))}" == reference
    ]
    name = (
        fields.concept(fields.first(resource, names))
        or fields.text(fields.first(resource, "medicationReference.display"))
        or fields.concept(fields.first(inner, "code"))
    )
    details = [
        *map(fields.concept, fields.every(resource, "reaction.manifestation")),
        *map(fields.text, fields.every(resource, "dosageInstruction.text dosage.text")),
    ]
    states = fields.states(resource, "clinicalStatus", "status") - (
        {"completed"} if kind == IMMUNIZATION else set()
    )
    states |= fields.states(resource, "verificationStatus") & {"unconfirmed", "provisional", "differential"}
    if resource.get("wasNotGiven") is True or resource.get("wasNotTaken") is True:
        states = {"not-done" if kind == IMMUNIZATION else "not-taken"}
    text = "; ".join(dict.fromkeys(filter(None, details)))[: fields.MAX_TEXT]
    status = ", ".join(sorted(states)).replace("-", " ")[:100]
    return Entry(kind, name or "Unnamed", fields.time(resource, times), text=text, status=status)
