"""The made-up grandparent's lab results, clinical records and notes."""

import json
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any
from uuid import uuid4

from ingest import fhir
from ingest.batch import NewNote

SOURCE = "Made-up clinic"
# By name and LOINC code: the unit, the range, and the results of four visits.
_LABS = {
    ("HbA1c", "4548-4"): ("%", (4, 5.6), (7.4, 7.1, 6.9, 6.8)),
    ("Creatinine", "2160-0"): ("mg/dL", (0.7, 1.3), (1.0, 1.1, 1.2, 1.4)),
    ("Potassium", "2823-3"): ("mmol/L", (3.5, 5.1), (4.2, 4.4, 4.1, 4.6)),
    ("LDL cholesterol", "2089-1"): ("mg/dL", (0, 100), (118, 104, 96, 92)),
}
_VISITS = (330, 220, 110, 21)
_NOTES = ((95, 91, "In hospital (made up)"), (13, 13, "Ran out of water tablets (made up)"))


def notes(today: date) -> list[NewNote]:
    return [
        NewNote(uuid4(), today - timedelta(a), today - timedelta(b), text, "The demo")
        for a, b, text in _NOTES
    ]


def clinical_records(today: date) -> list[fhir.Resource]:
    return [fhir.read(json.dumps(resource), SOURCE) for resource in _resources(today)]


def _resources(today: date) -> Iterator[dict[str, Any]]:
    for (name, code), (unit, (low, high), values) in _LABS.items():
        for age, value in zip(_VISITS, values, strict=True):
            yield {
                "resourceType": "Observation",
                "code": {"text": name, "coding": [{"system": "http://loinc.org", "code": code}]},
                "effectiveDateTime": str(today - timedelta(age)),
                "valueQuantity": {"value": value, "unit": unit},
                "referenceRange": [{"low": {"value": low}, "high": {"value": high}}],
            }
    for name, year in (("Type 2 diabetes", "2014"), ("High blood pressure", "2009")):
        yield {
            "resourceType": "Condition",
            "code": {"text": name},
            "onsetDateTime": year,
            "clinicalStatus": "active",
        }
    yield {
        "resourceType": "AllergyIntolerance",
        "code": {"text": "Penicillin"},
        "reaction": [{"manifestation": [{"text": "Rash"}]}],
    }
    yield {
        "resourceType": "Immunization",
        "vaccineCode": {"text": "Influenza"},
        "date": str(today - timedelta(70)),
    }
    yield {
        "resourceType": "MedicationRequest",
        "status": "active",
        "medicationCodeableConcept": {"text": "Made-up pressure tablet"},
        "authoredOn": str(today - timedelta(60)),
        "dosageInstruction": [{"text": "5 mg each morning"}],
    }
