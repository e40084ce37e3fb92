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
        ({"referenceRange": [{"text": " <=1.34 "}]}, {"range": "<=1.34", "high": 1.34}),
        ({"referenceRange": [{"text": "---"}]}, {"range": ""}),
        ({"referenceRange": [{"low": {"value": 3.5}, "high": {"value": 5}}]}, {"range": "3.5-5", "low": 3.5}),
        ({"effectiveDateTime": None, "issued": "2020-01-02T03:04:05Z"}, {"time": "2020-01-02T03:04:05Z"}),
        ({"effectiveDateTime": None, "effectivePeriod": {"end": "2020-01"}}, {"time": "2020-01"}),
        (
            {"code": {"coding": [{"system": "http://loinc.org", "code": "123", "display": "X"}]}},
            {"loinc": "", "name": "X"},
        ),
        ({"valueQuantity": {"value": "5,4", "unit": "%"}}, {"value": 5.4, "unit": "%"}),
        (
            {"valueQuantity": None, "valueString": "7.2 mmol/L H"},
            {"value": 7.2, "unit": "mmol/L", "flag": "high"},
        ),
        ({"valueQuantity": None, "valueString": "24 h"}, {"value": None, "flag": ""}),
        ({"valueQuantity": None, "valueString": "2 L"}, {"value": None, "flag": ""}),
        ({"valueQuantity": None, "valueString": "120/80"}, {"value": None}),
        ({"valueQuantity": None, "valueString": "1,200"}, {"value": None, "text": "1,200"}),
        (
            {"valueQuantity": None, "valueRange": {"low": {"value": 3}, "high": {"value": 5, "unit": "/HPF"}}}
            | {"referenceRange": [{"text": "0-2"}]},
            {"text": "3-5", "unit": "/HPF", "flag": "high"},
        ),
        (
            {"valueQuantity": None}
            | {
                "valueRatio": {
                    "numerator": {"value": 30, "unit": "mg"},
                    "denominator": {"value": 1, "unit": "g"},
                }
            },
            {"value": 30, "unit": "mg/g"},
        ),
        (
            {"valueQuantity": None, "valueRatio": {"numerator": {"value": 1}, "denominator": {"value": 160}}},
            {"value": None, "text": "1:160"},
        ),
        (
            {"referenceRange": [{"high": {"value": "4", "unit": "mmol/L"}}]},
            {"range": "<=4 mmol/L", "flag": "high"},
        ),
        ({"referenceRange": [{"high": {"value": 4, "unit": "mg/dL"}}]}, {"high": None, "flag": ""}),
        ({"referenceRange": [{"text": "1-2"}, {"text": "4-5"}]}, {"range": "1-2; 4-5", "flag": ""}),
        (
            {
                "referenceRange": [
                    {"text": "Critical Range", "high": {"value": 6}},
                    {"text": "Normal Range", "high": {"value": 4}},
                ]
            },
            {"range": "Critical Range: <=6; Normal Range: <=4", "flag": "high"},
        ),
        ({"category": concept("vital-signs")}, {"kind": "vital"}),
        ({"code": {"text": "a\0\udc00"}}, {"name": "a\ufffd\ufffd"}),
    ],
)
def test_a_result(fields, expected):
    (entry,) = entries(lab(**fields))
    assert {name: getattr(entry, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("result", "stated", "flag"),
    [
        ("99", "65-99", "normal"),
        ("65", "65-99", "normal"),
        ("64", "65 to 99", "low"),
        ("100", "<100", "high"),
        ("100", "≤100", "normal"),
        ("60", ">= 60", "normal"),
        ("59", "   >59", "low"),
        ("5.1", "0,0 – 5,0", "high"),
        ("9.2 %", "4.0-5.6 %", "high"),
        ("9.2 %", "4.0% - 5.6%", "high"),
        ("-3", "-2 - +2", "low"),
        ("201", "< OR = 200", "high"),
        (">60", ">59", "normal"),
        (">5", "1-5", "high"),
        ("<5", "0-10", "normal"),
        ("<5", "<5", "normal"),
        ("<5", "3-10", ""),
        ("48 mmol/mol", "4.0-5.6 %", ""),
        ("5", "9-3", ""),
        ("5", "1,005-1,030", ""),
        ("5", "men 4-6, women 3-5", ""),
        ("5", "4-6 (men) 3-5 (women)", ""),
        ("80", "<1:40", ""),
        ("5", "5", ""),
        ("NEGATIVE", "Neg", "normal"),
        ("trace", "negative/trace", "normal"),
        ("+1", "negative", "abnormal"),
        ("amber", "yellow", ""),
    ],
)
def test_a_range_in_text(result, stated, flag):
    (entry,) = entries(lab(valueQuantity=None, valueString=result, referenceRange=[{"text": stated}]))
    assert entry.flag == flag


@pytest.mark.parametrize(
    ("interpretation", "flag"),
    [
        (concept("LL"), "criticalLow"),
        ([concept("H"), concept("HH")], "criticalHigh"),
        ([concept("AA")], "criticalHigh"),
        ([concept("A")], "abnormal"),
        ([concept("N")], "normal"),
        ([{"text": "below low normal"}], "low"),
        ([concept("unheard of")], "high"),
    ],
)
def test_the_labs_mark_wins_over_a_range_that_says_high(interpretation, flag):
    (entry,) = entries(lab(interpretation=interpretation, referenceRange=[{"text": "1-2"}]))
    assert entry.flag == flag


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
FIELDS += " high unit interpretation valueRange valueRatio numerator denominator"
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
