"""No phone ever has a reading that was typed into the console, so it counts with the phone's figure."""

import pytest

from accounts.models import Person
from ingest import catalog
from ingest.models import DailyValue, Sample
from ingest.store import rebuild
from tests.support import bodies
from tests.support.console import words
from tests.support.factories import DAY, HOUR, MINUTE, PULSE, STEPS, T0, Q, bucket, pressure, quantity
from tests.support.state import assert_equals_rebuild

WATER = f"{Q}DietaryWater"


@pytest.fixture
def type_in(console, person):
    Person.objects.filter(pk=person.pk).update(time_zone="UTC", days_zone="UTC")

    def post(identifier, value, **more):
        form = {"value": value, "time": "2024-06-10T18:00", **more}
        path = f"/admin/people/{person.pk}/readings/?type={identifier}"
        return words(console.post(path, form, headers={"Accept-Language": "en-DE"}, follow=True))

    yield post
    assert_equals_rebuild(person)


def the_day(identifier):
    values = DailyValue.objects.filter(type__identifier=identifier)
    return values.values_list("value", "low", "high", "origin").get()


@pytest.mark.parametrize("typed_first", [True, False])
def test_water_comes_on_top_of_the_phones_total(type_in, phone, person, console, reader, typed_first):
    if typed_first:
        type_in(WATER, 1500)
    phone.send(quantity(500, type=WATER), bucket(500, type=WATER))
    if not typed_first:
        type_in(WATER, 1500)
    assert the_day(WATER) == (2000, None, None, "samples")
    hours = reader.json("/v1/metrics/buckets", types=WATER, every="hour", start=T0, end=T0 + DAY)
    assert [hour["value"] for hour in hours["metrics"][0]["buckets"]] == [500, 1500]
    page = console.get(f"/admin/people/{person.pk}/days/2024-06-10/", headers={"Accept-Language": "en-DE"})
    assert "2,000 mL in all" in words(page)

    typed = Sample.objects.get(value=1500)
    console.post(f"/admin/people/{person.pk}/readings/{typed.pk}/", {"delete": ""})
    assert the_day(WATER) == (500, None, None, "phone")


def test_steps_come_on_top_of_an_android_total(type_in, phone):
    bodies.connect(phone, daily_totals=[{"date": "2024-06-10", "steps": 3000}])
    type_in(STEPS, 200)
    assert the_day(STEPS) == (3200, None, None, "samples")


def test_the_phones_mean_weighs_as_much_as_its_readings(type_in, phone):
    phone.send(*pressure(118, 80), *pressure(120, 80, T0 + HOUR))
    phone.send(bucket(122, type=catalog.SYSTOLIC, func="average"))
    type_in(catalog.SYSTOLIC, 170, diastolic=105)
    assert the_day(catalog.SYSTOLIC) == ((2 * 122 + 170) / 3, 118, 170, "samples")


def test_a_mean_without_its_readings_weighs_as_one(type_in, phone):
    phone.send(bucket(120, type=catalog.SYSTOLIC, func="average"))
    type_in(catalog.SYSTOLIC, 170, diastolic=105)
    assert the_day(catalog.SYSTOLIC)[0] == 145


def test_a_mean_pulse_weighs_as_much_as_its_time(type_in, phone):
    # Four readings in two five-minute slots.
    phone.send(*(quantity(60, T0 + minute * MINUTE, type=PULSE) for minute in (0, 1, 2, 5)))
    phone.send(bucket(63, type=PULSE, func="average"))
    type_in(PULSE, 90)
    assert the_day(PULSE)[0] == (2 * 63 + 90) / 3


def test_the_form_says_when_typed_readings_are_left_out(type_in, console, person):
    path = f"/admin/people/{person.pk}/readings/?type={WATER}"
    assert "left out" not in words(console.get(path))
    Person.objects.filter(pk=person.pk).update(sources_left_out=["Added by hand"])
    assert "“Added by hand” is left out" in words(console.get(path))
    answer = type_in(WATER, 1500)
    assert "but it does not count" in answer and "Added a reading of Water." not in answer
    assert not DailyValue.objects.exists()


@pytest.mark.parametrize("typed_first", [True, False])
def test_leaving_out_typed_readings_keeps_the_phones_total(type_in, phone, person, typed_first):
    phone.send(quantity(400, type=WATER), bucket(500, type=WATER))
    if typed_first:
        type_in(WATER, 1500)
    Person.objects.filter(pk=person.pk).update(sources_left_out=["Added by hand"])
    rebuild.recalculate_days(person.pk)
    type_in(WATER, 1500)
    assert the_day(WATER) == (500, None, None, "phone")
