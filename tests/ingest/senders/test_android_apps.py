"""What HC Webhook and Life Dashboard really send."""

import pytest
from django.core.management import call_command

from ingest import catalog
from ingest.store import deliveries
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.bodies import connect, iso
from tests.support.console import words
from tests.support.state import assert_equals_rebuild, days

DAY, RIDDEN = "2024-06-10", catalog.SPORT_DISTANCES["cycling"]


@pytest.fixture(autouse=True)
def rebuilding_changes_nothing(person):
    yield
    assert_equals_rebuild(person)


def record(start, end, app="made.up.app", **fields):
    return {"start_time": iso(start), "end_time": iso(end), "source": app, **fields}


def window(count, **figures):
    return {"bucket_start": iso("06:00"), "bucket_end": iso("07:00"), "sample_count": count, **figures}


def day_of(person, short):
    return days(person, short if short in catalog.entries() else f.Q + short).get(DAY)


def test_buckets_and_value_keys_of_life_dashboard(phone, person):
    answer = connect(
        phone,
        steps=[window(3, total=700)],
        heart_rate=[window(3, avg=70, min=60, max=80, sources=["a"])],
        vo2_max=[{"vo2_ml_per_min_per_kg": 40, "time": iso("06:00")}],
        basal_metabolic_rate=[{"kilocalories_per_day": 1600, "time": iso("06:00")}],
    )
    found = [
        day_of(person, one) for one in ("StepCount", "HeartRate", "VO2Max", "HealthConnectBasalMetabolicRate")
    ]
    assert (answer, found) == ({"accepted": 4}, pytest.approx([700, 70, 40, 1600 * 4184 / 86_400]))


@pytest.mark.parametrize("order", [1, -1])
def test_a_window_with_only_late_records_lowers_nothing_and_adds_its_extreme(phone, person, reader, order):
    for count, steps, mean, highest in [(30, 700, 70, 80), (1, 20, 190, 190)][::order]:
        connect(
            phone,
            steps=[window(count, total=steps)],
            heart_rate=[window(count, avg=mean, min=60, max=highest)],
        )
    (day,) = reader.json("/v1/metrics/buckets", types=f.PULSE, every="day", **b.RANGE)["metrics"][0][
        "buckets"
    ]
    assert (day_of(person, "StepCount"), b.values(reader, f.STEPS), day["value"], day["max"]) == (
        700,
        [700],
        70,
        190,
    )


@pytest.mark.parametrize("second", [{"uuid": "b"}, {"end_time": iso("10:05")}, {"name": "Soup"}])
def test_two_meals_with_one_start(phone, person, second):
    nutrients = {"sodium_mg": 500, "dietary_fibre_g": 6, "sugars_g": 9, "vitamin_d_mcg": 2}
    first = record("10:00", "10:01", calories=400, **nutrients) | ({"uuid": "a"} if "uuid" in second else {})
    for meal in (first, record("10:00", "10:01", calories=150) | second):
        connect(phone, nutrition=[meal])
    found = [
        day_of(person, f"Dietary{one}") for one in ("EnergyConsumed", "Sodium", "Fiber", "Sugar", "VitaminD")
    ]
    assert found == [550, 500, 6, 9, 2]


def test_a_partial_oldest_day_of_water_lowers_nothing(phone, person):
    for litres in (1.2, 0.3):
        connect(
            phone, hydration=[{"liters": litres, "start_time": iso("00:00"), "end_time": iso("00:00", 11)}]
        )
    assert day_of(person, "DietaryWater") == 1200


def test_overlapping_records_of_one_app_do_not_add_up(phone, person):
    spans = (
        (3000, "07:00", "07:30"),
        (1400, "07:01", "07:15"),
        (1500, "07:15", "07:29"),
        (50, "07:30", "07:31"),
    )
    connect(phone, steps=[record(start, end, count=count) for count, start, end in spans])
    assert days(person) == {DAY: 3050}


def test_a_record_that_spans_a_day_is_its_total(phone, person):
    whole = record("00:00", "00:00", count=9000) | {"end_time": "2024-06-10T23:59:59.999Z"}
    connect(phone, steps=[whole, record("07:00", "08:00", "android", count=5000)])
    assert days(person) == {DAY: 9000}


def test_the_daily_total_wins(phone, reader):
    raw = [record("07:00", "07:30", count=3000), record("08:00", "08:30", "other.app", count=2900)]
    connect(phone, steps=raw, daily_totals=[{"date": DAY, "steps": 3100}])
    (metric,) = reader.json("/v1/metrics/daily", types=f.STEPS, **b.RANGE)["metrics"]
    assert (metric["days"], b.values(reader, f.STEPS)) == (
        [{"date": DAY, "value": 3100, "origin": "phone"}],
        [3000, 2900],
    )


def test_deletions_of_several_slices_are_all_applied(phone, person, monkeypatch):
    monkeypatch.setattr(deliveries, "REMOVAL_SLICE", 2)
    steps = [record(f"0{hour}:00", f"0{hour}:30", count=10**hour, uuid=str(hour)) for hour in range(4)]
    connect(phone, steps=steps)
    assert connect(phone, deleted=[{"type": "steps", "id": name} for name in "013"]) == {"deleted": 3}
    assert days(person) == {DAY: 100}


def test_deletions_of_unknown_records_are_counted_beside_known_ones(phone):
    pulses = [{"time": iso(clock), "bpm": 60, "uuid": "a"} for clock in ("07:00", "07:01")]
    connect(phone, steps=[record("07:00", "07:30", count=5, uuid="b")], heart_rate=pulses)
    # The last has a known id, but of another type.
    named = [("heart_rate", "a"), ("steps", "b"), ("steps", "c"), ("heart_rate", "d"), ("sleep", "a")]
    answer = connect(phone, deleted=[{"type": name, "id": record_id} for name, record_id in named])
    assert (answer["deleted"], answer["skipped"]) == (3, 3)
    assert [(line["reason"], line["count"]) for line in answer["reasons"]] == [
        ("no such record is stored", 3)
    ]


def test_deletions_are_applied_and_can_be_restored(phone, person, reader):
    about = {"metadata": {"id": "x", "data_origin": "made.up.app"}}
    body = {
        "weight": [{"time": iso("07:00"), "kilograms": 70, **about}],
        "heart_rate": [{"time": iso(clock), "bpm": 60, **about} for clock in ("07:00", "07:01")],
        "sleep": [{"session_end_time": iso("06:00"), "duration_seconds": 3600, **about}],
        "exercise": [record("17:00", "18:00", type="8", distance_meters=9000, uuid="x")],
    }

    def listed():
        return sum(one["rawRows"] for one in reader.json("/v1/catalog/types")["types"])

    connect(phone, **body)
    deleted = [{"type": name, "id": "x"} for name in body]
    assert (connect(phone, deleted=deleted), listed()) == ({"deleted": 6}, 0)
    connect(phone, **body)
    assert listed() == 0
    call_command("undelete", f"--user={person.uuid}", "--since=2020-01-01")
    connect(phone, deleted=deleted)
    assert listed() == 6


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("as_totals", [False, True])
def test_distance_within_a_ride_is_cycling(phone, person, order, as_totals):
    distances = [record("08:00", "08:30", meters=2000), record("17:00", "18:00", meters=20_000)]
    if as_totals:
        distances = [{"meters": 22_000, "start_time": iso("00:00"), "end_time": iso("00:00", 11)}]
    ride = record("17:00", "18:00", type="8", uuid="ride", distance_meters=20_000 if as_totals else None)
    for body in [{"distance": distances}, {"exercise": [ride]}][::order]:
        connect(phone, **body)
    assert (day_of(person, "DistanceWalkingRunning"), day_of(person, RIDDEN)) == (2000, 20_000)
    connect(phone, deleted=[{"type": "exercise", "id": "ride"}])
    assert (day_of(person, "DistanceWalkingRunning"), day_of(person, RIDDEN)) == (22_000, None)


def test_periods_and_every_mucus_code_are_stored(phone, reader):
    mucus = [{"time": iso(f"0{code}:00"), "appearance": code} for code in range(7)]
    assert connect(phone, cervical_mucus=mucus, menstruation_period=[record("00:00", "23:00")]) == {
        "accepted": 8
    }
    found = reader.json("/v1/samples", type=f"{catalog.CATEGORY}CervicalMucusQuality", **b.RANGE)["samples"]
    assert [one["label"] for one in found[::6]] == ["Unspecified", "Unusual"]


def test_what_is_ignored_on_purpose_is_counted_and_raises_no_warning(phone, console):
    answer = connect(
        phone,
        screen_time=[{"minutes": 5}],
        exercise=[record("07:00", "08:00", type="56", avg_cadence_spm=160)],
    )
    assert [(one["what"], one["count"]) for one in answer["reasons"]] == [
        ("screen_time", 1),
        ("exercise: avg_cadence_spm", 1),
    ]
    assert "could not be stored" not in words(console.get("/admin/"))
    connect(phone, made_up=[{}])
    assert "could not be stored" in words(console.get("/admin/"))
