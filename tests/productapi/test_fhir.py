import pytest
from fhir.resources.R4B.bundle import Bundle

from accounts.models import Token
from ingest import catalog
from tests.support import factories as f
from tests.support.clinical import import_records, lab
from tests.support.factories import DAY, HOUR, T0


def observations(reader):
    response = reader.get("/v1/fhir", start=T0, end=T0 + DAY)
    assert response["Content-Type"] == "application/fhir+json"
    Bundle.model_validate_json(response.content)
    patient, *entries = response.json()["entry"]
    assert len({one["fullUrl"] for one in entries}) == len(entries)
    assert all(one["resource"]["subject"] == {"reference": patient["fullUrl"]} for one in entries)
    return {tuple(c["code"] for c in one["resource"]["code"]["coding"]): one["resource"] for one in entries}


def quantity(part):
    assert part["valueQuantity"]["system"] == "http://unitsofmeasure.org" and part["valueQuantity"]["unit"]
    return part["valueQuantity"]["value"], part["valueQuantity"]["code"]


def test_codes_and_units(phone, reader):
    plain = {
        "BodyMass": 70,
        "Height": 1.8,
        "BodyTemperature": 38.5,
        "OxygenSaturation": 0.97,
        "BloodGlucose": 99,
    }
    phone.send(
        *(f.quantity(value, type=f.Q + name) for name, value in plain.items()),
        *(f.quantity(60 + n, T0 + n * HOUR, type=f.PULSE) for n in range(21)),
        f.quantity(55, type=catalog.RESTING_HEART_RATE),
        f.quantity(4000),
        *f.pressure(120, 80),
        {"profile": {"name": "Made-up Elder", "dateOfBirth": f.ms("1946-01-15"), "biologicalSex": "male"}},
        timeZoneID="UTC",
    )
    found = observations(reader)
    both = found.pop(("85354-9",))
    assert [(one["code"]["coding"][0]["code"], *quantity(one)) for one in both["component"]] == [
        ("8480-6", 120, "mm[Hg]"),
        ("8462-4", 80, "mm[Hg]"),
    ]
    assert both["effectiveDateTime"] == "2024-06-10T10:00:00+00:00" and "valueQuantity" not in both
    assert {
        codes: (*quantity(one), one["category"][0]["coding"][0]["code"]) for codes, one in found.items()
    } == {
        ("29463-7",): (70, "kg", "vital-signs"),
        ("8302-2",): (180, "cm", "vital-signs"),
        ("8310-5",): (38.5, "Cel", "vital-signs"),
        ("2708-6", "59408-5"): (97, "%", "vital-signs"),
        ("8867-4",): (70, "/min", "vital-signs"),
        ("8867-4", "40443-4"): (55, "/min", "vital-signs"),
        ("2339-0",): (99, "mg/dL", "laboratory"),
        ("41950-7",): (4000, "/d", "activity"),
    }
    day = found["8867-4",]
    assert day["method"]["text"] == "Daily mean of 21 readings" and day["effectiveDateTime"] == "2024-06-10"
    assert list(map(quantity, day["component"])) == [(60, "/min"), (80, "/min")]


def test_no_type_in_it_is_intimate():
    """Otherwise a bundle would have to say when its reader may not see one, as the report does."""
    assert len(catalog.fhir_codes()) == 10
    for identifier in (*catalog.fhir_codes(), catalog.SYSTOLIC, catalog.DIASTOLIC):
        assert not catalog.is_intimate(identifier)


def test_labs_are_in_it_only_for_who_may_see_them(person, phone, reader, tmp_path):
    over = lab("2", "eGFR", "98979-8", valueQuantity={"value": 60, "comparator": ">"})
    import_records(
        person, tmp_path, over, lab("3", loinc="5792-7", valueQuantity=None, valueString="Negative")
    )
    phone.send(*f.pressure(120, None))
    assert (
        "dataAbsentReason" in observations(reader)["85354-9",]["component"][1]
        and len(observations(reader)) == 1
    )
    Token.objects.update(records=True)
    found = observations(reader)
    assert found["98979-8",]["valueQuantity"] == {"value": 60, "comparator": ">"}
    assert (found["5792-7",]["valueString"], found["5792-7",]["effectiveDateTime"]) == (
        "Negative",
        "2024-06-10",
    )


def test_a_lab_has_its_unit_code_flag_and_range(person, reader, tmp_path):
    cells = lab("1", "WBC", "6690-2", 12, "x10e3/uL", referenceRange=[{"text": "3.4-10.8"}])
    unclear = lab("2", "Platelets", "777-3", 200, "G/L", referenceRange=[{"text": "<400"}])
    import_records(person, tmp_path, cells, unclear)
    Token.objects.update(records=True)
    by_code = observations(reader)
    assert quantity(by_code["6690-2",]) == (12, "10*3/uL")
    assert by_code["6690-2",]["interpretation"][0]["coding"][0]["code"] == "H"
    assert by_code["6690-2",]["referenceRange"][0]["high"]["value"] == 10.8
    assert by_code["777-3",]["valueQuantity"] == {"value": 200, "unit": "G/L"}
    assert by_code["777-3",]["referenceRange"] == [{"text": "<400"}]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Made Up Elder", {"given": ["Made", "Up"], "family": "Elder"}),
        ("Madeup van der Elder Jr.", {"given": ["Madeup"], "family": "van der Elder", "suffix": ["Jr."]}),
        ("Elder, Madeup", {"given": ["Madeup"], "family": "Elder"}),
        ("Dad", {"given": ["Dad"]}),
    ],
)
def test_the_patient_has_an_identifier_and_a_name_in_parts(person, reader, name, parts):
    person.name = name
    person.save()
    patient = reader.json("/v1/fhir", start=T0, end=T0 + DAY)["entry"][0]["resource"]
    assert patient["name"] == [{"text": name} | parts]
    assert patient["identifier"] == [{"system": "urn:ietf:rfc:3986", "value": f"urn:uuid:{person.uuid}"}]
