import pytest

from ingest import catalog
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.bodies import READINGS, iso
from tests.support.state import days, row_counts

GOOD = {"type": "weight", "value": 70, "unit": "kg", "time": iso("08:00")}


@pytest.mark.parametrize(
    ("item", "identifier", "value"),
    [
        ({"type": "Weight", "value": 100, "unit": "lbs"}, f.WEIGHT, 45.359237),
        ({"type": f.WEIGHT, "value": " 72,5", "unit": "KG", "end": "", "id": None}, f.WEIGHT, 72.5),
        ({"type": "oxygen", "value": 97, "unit": "%"}, catalog.OXYGEN, 0.97),
        ({"type": "body fat", "value": 0.5, "unit": "%"}, catalog.BODY_FAT, 0.005),
        ({"type": "temperature", "value": 98.6, "unit": "°F"}, catalog.TEMPERATURE, 37),
        ({"type": "blood sugar", "value": "5", "unit": "mmol/l"}, catalog.GLUCOSE, 90.07794),
        ({"type": "pulse", "value": 61, "unit": "BPM"}, f.PULSE, 61),
        ({"type": "steps", "value": 12}, f.STEPS, 12),
        ({"type": "blood pressure", "systolic": 120, "diastolic": 80}, catalog.DIASTOLIC, 80),
        ({"type": "sleep", "value": "asleep core", "end": iso("09:00")}, f.SLEEP, 3),
    ],
)
def test_a_reading_as_people_write_it(phone, reader, item, identifier, value):
    b.deliver(phone, READINGS, item | {"time": iso("08:00")})
    assert b.values(reader, identifier) == [pytest.approx(value)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": "wieght"}, "type 'wieght' is not known; the nearest are Body Weight"),
        ({"type": "workout"}, "type Workouts is more than one value"),
        ({"value": None}, "value is missing"),
        ({"value": True}, "value is not a number"),
        ({"value": "1,234"}, "value is not a number"),
        ({"unit": None}, "unit: the unit is missing"),
        ({"unit": "m"}, "unit: the unit m cannot be converted to kg"),
        ({"type": "active calories", "unit": "cal"}, "unit: the unit cal is ambiguous"),
        ({"time": "10/06/2024"}, "time is not a time such as"),
        ({"time": 1718000000000}, "time is not text"),
        ({"end": iso("07:00")}, "end is before time"),
        ({"date": iso("07:00")}, "'date' is not a field"),
        ({"type": "blood pressure"}, "'value' is not a field; they are systolic, diastolic"),
    ],
)
def test_a_bad_item_refuses_them_all(phone, change, message):
    response = b.post(phone, READINGS, [GOOD, GOOD | change])
    assert response.status_code == 400 and response.json()["error"].startswith(f"item 2: {message}")
    assert row_counts() == {"RefusedBatch": 1}


def test_a_time_without_an_offset_is_in_the_persons_zone(phone, reader, person):
    type(person).objects.update(time_zone="Asia/Tokyo")
    b.deliver(phone, READINGS, GOOD | {"time": "2024-06-10 09:00"})
    assert reader.json("/v1/metrics/latest", types=f.WEIGHT)["metrics"][0]["timestamp"] == f.T0


def test_an_id_corrects_its_reading(phone, reader):
    b.deliver(phone, READINGS, GOOD | {"id": "a"})
    b.deliver(phone, READINGS, GOOD | {"id": "a", "value": 71, "time": iso("08:00", 11)})
    assert b.values(reader, f.WEIGHT) == [71]


def test_without_a_time_only_an_id_marks_a_repeat(phone, person):
    glass = {"type": "water", "value": 250, "unit": "ml"}
    for item in (glass, glass, glass | {"id": 1}):
        assert b.deliver(phone, READINGS, item) == {"accepted": 1}
    assert b.deliver(phone, READINGS, glass | {"id": 1}) == {"duplicates": 1}
    assert sum(days(person, f"{f.Q}DietaryWater").values()) == 750
