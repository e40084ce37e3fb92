"""A bucket of Health Auto Export covers only the sources that it names."""

from unittest.mock import patch

import pytest

from ingest import feeds
from ingest.feeds import Form
from ingest.feeds.uuids import uuid_for
from tests.support import bodies, exports
from tests.support.factories import HOUR, MINUTE, PHONE, T0, WATCH, Q, bucket, quantity
from tests.support.state import assert_equals_rebuild, days

WATER, TEN = f"{Q}DietaryWater", T0 + 10 * HOUR


def send_water(phone, clock, millilitres, source):
    bodies.export(phone, bodies.metric("dietary_water", "mL", {clock: millilitres}, source=source))


@pytest.mark.parametrize("clock", ["10:15:07", "10:15", "10:00"])
@pytest.mark.parametrize("order", [1, -1])
def test_water_at_midnight_adds_to_another_apps(phone, person, reader, clock, order):
    for sent in [("00:00", 900, "Bottle"), (clock, 750, "Diary")][::order]:
        send_water(phone, *sent)
    assert bodies.values(reader, WATER) == [900, 750]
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


@pytest.mark.parametrize("clock", ["00:00", "10:00", "10:15"])
def test_two_apps_at_the_same_time_both_count_until_a_bucket_names_both(phone, person, reader, clock):
    send_water(phone, clock, 900, "Bottle")
    send_water(phone, clock, 750, "Diary")
    assert sorted(bodies.values(reader, WATER)) == [750, 900]
    assert days(person, WATER) == {"2024-06-10": 1650}
    send_water(phone, clock, 1000, "Bottle")
    assert days(person, WATER) == {"2024-06-10": 1750}
    send_water(phone, clock, 1800, "Bottle|Diary")
    # The first body again.
    send_water(phone, clock, 900, "Bottle")
    assert bodies.values(reader, WATER) == [1800]
    assert days(person, WATER) == {"2024-06-10": 1800}
    assert_equals_rebuild(person)


@pytest.mark.parametrize(
    ("millilitres", "source", "expected"),
    [
        (900, "Bottle", [900]),
        (900, "Renamed", [900]),
        (800, "Bottle", [800]),
        (1650, "Bottle|Diary", [1650]),
        (750, "Diary", [750, 900]),
    ],
)
def test_a_bucket_under_its_uuid_of_version_1_2(phone, person, reader, millilitres, source, expected):
    former = uuid_for(feeds.AUTO_EXPORT, Form.GUESSED, (WATER, "2024-06-10"))
    with patch("ingest.senders.auto_export.metrics.uuid_for", return_value=former):
        send_water(phone, "00:00", 900, "Bottle")
    send_water(phone, "00:00", millilitres, source)
    assert sorted(bodies.values(reader, WATER)) == expected
    assert days(person, WATER) == {"2024-06-10": sum(expected)}
    assert_equals_rebuild(person)


def test_with_the_header_a_bucket_is_the_total_of_all_sources(phone, person):
    for millilitres, source in ((900, "Bottle"), (750, "Diary")):
        water = bodies.metric("dietary_water", "mL", {"00:00": millilitres}, source=source)
        bodies.export(phone, water, grouping="Days")
    assert days(person, WATER) == {"2024-06-10": 750}


@pytest.mark.parametrize("bucket_first", [True, False])
@pytest.mark.parametrize(("named", "millilitres"), [("New name", 750), ("New name|Tap", 850)])
def test_a_bucket_that_equals_a_renamed_apps_samples_is_their_copy(
    phone, person, reader, bucket_first, named, millilitres
):
    if bucket_first:
        send_water(phone, "00:00", millilitres, named)
    phone.send(
        quantity(500, TEN, type=WATER, sourceName="Old name"),
        quantity(250, TEN + HOUR, type=WATER, sourceName="Old name"),
        quantity(100, TEN + 2 * HOUR, type=WATER, sourceName="Tap"),
    )
    send_water(phone, "00:00", millilitres, named)
    assert bodies.values(reader, WATER) == [500, 250, 100]
    assert days(person, WATER) == {"2024-06-10": 850}
    assert_equals_rebuild(person)
