import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest import fhir
from tests.support.clinical import lab


def entries(resource):
    return fhir.read(json.dumps(resource), "").entries


def concept(code):
    return {"coding": [{"code": code}]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"valueQuantity": {"value": 60, "comparator": ">"}}, {"value": 60, "comparator": ">", "text": ""}),
        ({"valueQuantity": None, "valueString": ">60"}, {"value": 60, "comparator": ">", "text": ">60"}),
        ({"valueQuantity": None, "valueString": "+1"}, {"value": None, "text": "+1"}),
        ({"valueQuantity": None, "valueCodeableConcept": {"text": "Negative"}}, {"text": "Negative"}),
        ({"valueQuantity": None, "valueBoolean": False}, {"value": None, "text": "No"}),
        ({"valueQuantity": None, "dataAbsentReason": {"text": "Clotted"}}, {"text": "No result: Clotted"}),
        ({"valueQuantity": {"value": 0, "code": "%"}}, {"value": 0, "unit": "%"}),
        ({"referenceRange": [{"text": " <=1.34 "}]}, {"range": "<=1.34", "high": None}),
        ({"referenceRange": [{"text": "---"}]}, {"range": ""}),
        ({"referenceRange": [{"low": {"value": 3.5}, "high": {"value": 5}}]}, {"range": "3.5-5", "low": 3.5}),
        ({"effectiveDateTime": None, "issued": "2020-01-02T03:04:05Z"}, {"time": "2020-01-02T03:04:05Z"}),
        ({"effectiveDateTime": None, "effectivePeriod": {"end": "2020-01"}}, {"time": "2020-01"}),
        (
            {"code": {"coding": [{"system": "http://loinc.org", "code": "123", "display": "X"}]}},
            {"loinc": "", "name": "X"},
        ),
        ({"category": concept("vital-signs")}, {"kind": "vital"}),
        ({"code": {"text": "a\0\udc00"}}, {"name": "a\ufffd\ufffd"}),
    ],
)
def test_a_result(fields, expected):
    (entry,) = entries(lab(**fields))
    assert {name: getattr(entry, name) for name in expected} == expected


@pytest.mark.parametrize(
    "resource",
    [
        lab(status="entered-in-error"),
        lab(status="cancelled"),
        {"resourceType": "Condition", "verificationStatus": "refuted"},
        {"resourceType": "AllergyIntolerance", "verificationStatus": concept("entered-in-error")},
        {"resourceType": "AllergyIntolerance", "code": concept("1631000175102")},
        {"resourceType": "Patient"},
    ],
)
def test_what_is_not_listed(resource):
    assert entries(resource) == []


def test_a_report_holds_results_and_a_pressure_is_one_entry():
    report = {
        "resourceType": "DiagnosticReport",
        "issued": "2021-03-04",
        "contained": [lab(effectiveDateTime=None)],
    }
    assert [(one.time, one.value) for one in entries(report)] == [("2021-03-04", 4.2)]
    halves = [lab(loinc="8462-4", value=80), lab(loinc="8480-6", value=120)]
    assert [one.text for one in entries(lab(valueQuantity=None, component=halves))] == ["120/80"]


def test_both_versions_of_the_lists():
    found = [
        {
            "resourceType": "AllergyIntolerance",
            "substance": {"text": "Nuts"},
            "status": "active",
            "onset": "2001",
        },
        {"resourceType": "Condition", "code": {"text": "Gout"}, "clinicalStatus": concept("resolved")},
        {
            "resourceType": "Immunization",
            "vaccineCode": {"text": "Flu"},
            "wasNotGiven": True,
            "date": "2020-10",
        },
        {
            "resourceType": "MedicationOrder",
            "medicationReference": {"reference": "#m"},
            "contained": [{"id": "m", "code": {"text": "Pill"}}],
        },
    ]
    assert [(one.name, one.time, one.status) for resource in found for one in entries(resource)] == [
        ("Nuts", "2001", "active"),
        ("Gout", "", "resolved"),
        ("Flu", "2020-10", "not done"),
        ("Pill", "", ""),
    ]


FIELDS = "status code coding text value valueQuantity valueString component contained referenceRange low"
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS.split()), inner, max_size=4)
    ),
)


@given(
    st.sampled_from(["Observation", "DiagnosticReport", "Condition", "MedicationRequest"]),
    st.dictionaries(st.sampled_from(FIELDS.split()), ANYTHING, max_size=4),
)
def test_any_shape_is_read(kind, fields):
    assert all(entry.name for entry in entries(fields | {"resourceType": kind}))
