"""A bucket of Health Auto Export covers only the sources that it names."""

import pytest

from tests.support import bodies, exports
from tests.support.factories import HOUR, MINUTE, PHONE, T0, WATCH, Q, bucket, quantity
from tests.support.state import assert_equals_rebuild, days

WATER, TEN = f"{Q}DietaryWater", T0 + 10 * HOUR


def send_water(phone, clock, millilitres, source):
    bodies.export(phone, bodies.metric("dietary_water", "mL", {clock: millilitres}, source=source))


@pytest.mark.parametrize("clock", ["10:15:07", "10:15", "10:00"])
@pytest.mark.parametrize("order", [1, -1])
def test_water_at_midnight_adds_to_another_apps(phone, person, clock, order):
    for sent in [("00:00", 900, "Bottle"), (clock, 750, "Diary")][::order]:
        send_water(phone, *sent)
    assert days(person, WATER) == {"2024-06-10": 1650}
    assert_equals_rebuild(person)


@pytest.mark.parametrize(
    ("named", "expected"), [("Bottle", 1650), ("Diary", 900), ("Bottle|Diary", 900), ("", 900)]
)
def test_a_synced_sample_is_in_the_bucket_that_names_its_source_or_none(phone, person, named, expected):
    phone.send(quantity(750, type=WATER, sourceName="Diary"))
    send_water(phone, "00:00", 900, named)
    assert days(person, WATER) == {"2024-06-10": expected}
    assert_equals_rebuild(person)


def test_steps_of_another_device_are_still_the_same_steps(phone, person):
    phone.send(quantity(750, TEN, 10 * MINUTE, **PHONE))
    bodies.export(phone, bodies.steps({"00:00": 900}, source="Wrist"))
    assert days(person) == {"2024-06-10": 900}


def test_the_manuals_worked_day(phone, person, reader, console, load):
    """The example under "How numbers stay right" in docs/senders.md."""
    phone.send(
        quantity(600, TEN, 10 * MINUTE, **WATCH),
        quantity(500, TEN + 5 * MINUTE, 10 * MINUTE, **PHONE),
        timeZoneID="UTC",
    )
    load(exports.record(600, TEN, 10 * MINUTE))
    bodies.export(phone, bodies.steps({"10:00": 800, "15:00": 2000}, source="Wrist|Pocket"), grouping="Hours")
    form = {"value": 300, "time": "2024-06-10T18:00"}
    console.post(f"/admin/people/{person.pk}/readings/?type={Q}StepCount", form)

    assert bodies.values(reader, f"{Q}StepCount") == [600, 500, 2000, 300]
    assert days(person) == {"2024-06-10": 3150}
    phone.send(bucket(2900))
    assert days(person) == {"2024-06-10": 3200}
    assert_equals_rebuild(person)
