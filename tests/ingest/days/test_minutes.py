"""Days with nothing but one app's minutes, and bodies that are stored in many slices."""

import random

import pytest

from ingest.days import minutes
from ingest.models import DailyValue, SampleType
from ingest.store import deliveries
from tests.support import bodies, exports
from tests.support.clients import Phone
from tests.support.factories import (
    DAY,
    MINUTE,
    PULSE,
    STEPS,
    T0,
    PersonFactory,
    Q,
    bucket,
    deletion,
    quantity,
)
from tests.support.state import assert_equals_rebuild, days

pytestmark = pytest.mark.django_db

# One type for each way of adding up or averaging.
METRICS = {
    STEPS: ("step_count", "count"),
    f"{Q}DietaryWater": ("dietary_water", "mL"),
    PULSE: ("heart_rate", "count/min"),
    f"{Q}RespiratoryRate": ("respiratory_rate", "count/min"),
    f"{Q}BloodGlucose": ("blood_glucose", "mg/dL"),
    f"{Q}HeadphoneAudioExposure": ("headphone_audio_exposure", "dBASPL"),
}
# Around the midnights of UTC, Kolkata and New York.
MINUTES_OF_A_DAY = [0, 1, 2, 239, 240, 241, 600, 601, 1109, 1110, 1111, 1438, 1439]


def test_minutes_add_up_on_the_day_that_they_begin(person, phone):
    points = {bodies.at("23:58"): 10, bodies.at("23:59"): 20, bodies.at("00:00", day=11): 40}
    bodies.export(phone, bodies.steps(points), grouping="Minutes")
    assert days(person) == {"2024-06-10": 30, "2024-06-11": 40}


def test_minutes_of_a_pulse_give_the_mean_of_five_minutes_and_their_extremes(person, phone):
    points = [
        {"date": bodies.at("10:00"), "Min": 50, "Avg": 60, "Max": 75},
        {"date": bodies.at("10:01"), "Min": 65, "Avg": 80, "Max": 95},
        {"date": bodies.at("10:05"), "qty": 100},
    ]
    bodies.export(phone, {"name": "heart_rate", "units": "count/min", "data": points}, grouping="Minutes")
    assert DailyValue.objects.values_list("value", "low", "high").get() == (85, 50, 100)


def test_minutes_are_alone_until_another_row_comes_near(phone):
    bodies.export(phone, bodies.steps({"10:00": 10, "10:01": 20}), grouping="Minutes")
    edges = [T0 * 1000, (T0 + DAY) * 1000]
    (only_day,) = minutes.alone(SampleType.objects.get(identifier=STEPS), edges).values()
    assert [value for _, _, value in only_day.readings()] == [10, 20]

    phone.send(quantity(5, T0 - MINUTE, 2 * MINUTE))
    assert minutes.alone(SampleType.objects.get(identifier=STEPS), edges) is None


@pytest.mark.parametrize("last", ["10:01", "10:09"], ids=["neighbours", "far apart"])
def test_of_minutes_that_come_again_only_the_changed_one_is_stored(person, phone, last):
    bodies.export(phone, bodies.steps({f"10:0{minute}": 10 for minute in range(10)}), grouping="Minutes")
    answer = bodies.export(phone, bodies.steps({"10:00": 10, last: 15}), grouping="Minutes")
    assert answer == {"accepted": 1, "replaced": 1, "duplicates": 1}
    assert days(person) == {"2024-06-10": 105}


def some_starts(chance, count):
    starts = [T0 + day * DAY + minute * MINUTE for day in range(5) for minute in MINUTES_OF_A_DAY]
    return chance.sample(starts, count)


def send_buckets(chance, phone, types, grouping="Minutes", length=MINUTE):
    metrics = []
    for identifier in types:
        points = []
        for start in sorted({start - start % length for start in some_starts(chance, 16)}):
            value = chance.uniform(50, 100)
            point = {"date": exports.stamp(start), "source": chance.choice(["Wrist", "Wrist|Pocket", "Cup"])}
            if identifier == PULSE and chance.random() < 0.7:
                points.append(point | {"Min": value - 9, "Avg": value, "Max": value + 9})
            else:
                points.append(point | {"qty": value})
        if chance.random() < 0.3:
            chance.shuffle(points)
        name, unit = METRICS[identifier]
        metrics.append({"name": name, "units": unit, "data": points})
    assert "skipped" not in bodies.export(phone, *metrics, grouping=grouping)


def send_something_else(chance, phone, identifier):
    (start,) = some_starts(chance, 1)
    sample = quantity(70, start - 20_000, chance.choice([0, 50_000]), identifier)
    match chance.choice(["sample", "deleted sample", "hours", "days", "total"]):
        case "sample":
            phone.send(sample)
        case "deleted sample":
            phone.send(sample, deletion(sample))
        case "hours":
            send_buckets(chance, phone, [identifier], "Hours", 60 * MINUTE)
        case "days":
            send_buckets(chance, phone, [identifier], "Days", DAY)
        case "total":
            phone.send(bucket(777, start - start % DAY))


@pytest.mark.parametrize("seed", range(6))
def test_any_slicing_and_mix_equals_a_rebuild_that_weighs_every_row(seed, monkeypatch):
    chance = random.Random(seed)
    person = PersonFactory(time_zone=["UTC", "Asia/Kolkata", "America/New_York"][seed % 3])
    phone, types = Phone(person), list(METRICS)[seed % 2 :: 2]
    for _ in range(3):
        monkeypatch.setattr(deliveries, "SLICE", chance.randint(3, 30))
        send_buckets(chance, phone, types)
        send_something_else(chance, phone, chance.choice(types))
        with monkeypatch.context() as patch:
            patch.setattr(minutes, "alone", lambda *_: None)
            assert_equals_rebuild(person)
    assert_equals_rebuild(person)
    assert all(days(person, identifier) for identifier in types)


@pytest.mark.parametrize("seed", range(3))
def test_a_failure_midway_leaves_the_values_of_the_slices_before_it(seed, person, phone, monkeypatch):
    chance = random.Random(seed)
    slices, kept = deliveries._slices, chance.randint(2, 8)

    def failing(records):
        for number, incoming in enumerate(slices(records)):
            if number == kept:
                raise RuntimeError("made up")
            yield incoming

    monkeypatch.setattr(deliveries, "SLICE", 7)
    monkeypatch.setattr(deliveries, "_slices", failing)
    with pytest.raises(RuntimeError, match="made up"):
        send_buckets(chance, phone, METRICS)
    assert sum(SampleType.objects.values_list("shown_rows", flat=True)) == 7 * kept

    monkeypatch.setattr(minutes, "alone", lambda *_: None)
    assert_equals_rebuild(person)
