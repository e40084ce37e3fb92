import pytest

from ingest import catalog
from ingest.senders import fields
from ingest.senders.activities import activity
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.bodies import RANGE, connect, iso, total
from tests.support.state import days, row_counts


def test_one_of_everything(phone, reader, person):
    assert b.deliver(phone, b.HEALTH_CONNECT, b.EVERYTHING[b.HEALTH_CONNECT]) == {"accepted": 10}
    assert days(person) == {"2024-06-09": 9000, "2024-06-10": 300}
    (pulse,) = reader.json("/v1/metrics/buckets", types=f.PULSE, every="day", **RANGE)["metrics"][0][
        "buckets"
    ]
    assert (pulse["min"], pulse["value"], pulse["max"]) == (60, 70.5, 170)
    (ride,) = reader.json("/v1/workouts")["workouts"]
    assert (ride["activityType"], ride["durationS"], ride["distanceM"]) == ("cycling", 3600, 20000)
    (night,) = reader.json("/v1/sleep/daily", **RANGE)["nights"]
    assert (night["inBedMinutes"], night["stages"]["deep"]) == (360, 60)
    # Heavy is 3 on Android.
    assert b.values(reader, f"{catalog.CATEGORY}MenstrualFlow") == [4]


def test_every_entry_of_the_tables_is_stored(phone):
    table = fields.table("health-connect")
    arrays = {
        name: [dict.fromkeys(keys, 5) | {"time": iso("10:00")}] for name, keys in table["quantities"].items()
    }
    for name, rule in table["categories"].items():
        codes = [words[0] for words in rule.get("labels", {"": [0]}).values()]
        arrays[name] = [{"time": iso("10:00"), rule.get("field", ""): code} for code in codes]
    arrays["nutrition"][0] |= {f"{nutrient}_mg": 5 for nutrient in table["nutrients"]}
    # Nutrition has 38 types, the other quantities 25, and the categories 19 codes.
    assert connect(phone, **arrays) == {"accepted": 82}
    assert "other" not in set(map(activity, table["exercises"].values()))


def test_rmssd_is_not_sdnn_and_total_calories_are_not_active(phone, person):
    connect(
        phone,
        source="health_connect",
        heart_rate_variability=[
            {"time": iso("03:00"), "rmssd_millis": 40},
            {"time": iso("04:00"), "heart_rate_variability_millis": 50},
        ],
        total_calories=[{"calories": 2200, "start_time": iso("00:00"), "end_time": iso("20:00")}],
        nutrition=[{"sodium_grams": 0.5, "start_time": iso("12:00"), "end_time": iso("12:30")}],
    )
    assert days(person, catalog.HRV) == days(person, catalog.ACTIVE_ENERGY) == {}
    assert days(person, f"{f.Q}HeartRateVariabilityRMSSD") == {"2024-06-10": 45}
    assert days(person, "HealthConnectTotalEnergyBurned") == {"2024-06-10": 2200}
    assert days(person, f"{f.Q}DietarySodium") == {"2024-06-10": 500}


def test_a_test_body_stores_nothing_and_shows_on_the_pairing_page(phone, console):
    assert b.deliver(phone, b.HEALTH_CONNECT, b.EVERYTHING[b.HEALTH_CONNECT] | {"test": True}) == {
        "test": True
    }
    assert row_counts() == {"Batch": 1}
    assert "test message has arrived" in console.get(f"/admin/accounts/token/{phone.token.pk}/status/").text


def test_todays_total_grows_and_a_partial_oldest_day_lowers_nothing(phone, person):
    yesterday = iso("00:00", 9), iso("00:00")
    connect(phone, steps=[total(9000, *yesterday), total(300, iso("00:00"), iso("09:00"))])
    connect(phone, steps=[total(4000, iso("00:00"), iso("15:00")), total(1200, *yesterday)])
    assert days(person) == {"2024-06-09": 9000, "2024-06-10": 4000}
    connect(phone, steps=[total(4500, iso("00:00"), iso("16:00"))])
    assert days(person)["2024-06-10"] == 4500
    # A day that is not the oldest is whole, so it may be corrected downwards.
    connect(phone, steps=[total(1, iso("00:00", 8), iso("00:00", 9)), total(8000, *yesterday)])
    assert days(person)["2024-06-09"] == 8000


def test_some_quarter_hours_do_not_lower_the_days_total(phone, person):
    connect(phone, steps=[total(4000, iso("00:00"), iso("15:00"))])
    connect(phone, steps=[total(10, iso("00:00"), iso("00:15")), total(3000, iso("09:00"), iso("09:15"))])
    assert days(person) == {"2024-06-10": 4000}


@pytest.mark.parametrize("apps", [("a.watch", "b.app"), (None, None)])
def test_two_apps_raw_steps_count_once(phone, person, apps):
    records = [total(600, iso("10:00"), iso("10:10")), total(500, iso("10:01"), iso("10:09"))]
    connect(
        phone,
        steps=[one | {"metadata": {"data_origin": app}} for one, app in zip(records, apps, strict=True)],
    )
    assert days(person) == {"2024-06-10": 600}


def test_a_minute_that_returns_with_its_newer_part_keeps_its_extremes(phone, reader):
    for low, high in ((50, 90), (70, 140)):
        connect(phone, heart_rate=[{"time": iso("12:00"), "avg": 80, "min": low, "max": high}])
    (pulse,) = reader.json("/v1/metrics/buckets", types=f.PULSE, every="day", **RANGE)["metrics"][0][
        "buckets"
    ]
    assert (pulse["min"], pulse["max"]) == (50, 140)


def test_a_revised_night_replaces_the_old_one(phone, reader):
    def session(end, hours, *stages):
        listed = [
            {"stage": stage, "start_time": iso(start), "end_time": iso(stop)} for stage, start, stop in stages
        ]
        return {"session_end_time": iso(end), "duration_seconds": hours * 3600, "stages": listed}

    connect(
        phone,
        sleep=[
            session("08:00", 8, ("light", "00:00", "01:00"), ("rem", "01:00", "08:00")),
            session("15:00", 1),
        ],
    )
    connect(phone, sleep=[session("07:00", 5, ("STAGE_TYPE_DEEP", "02:00", "07:00"))])
    night, nap = reader.json("/v1/sleep/daily", **RANGE)["nights"]
    assert (night["asleepMinutes"], night["stages"]["deep"], night["inBedMinutes"], nap["asleepMinutes"]) == (
        300,
        300,
        300,
        60,
    )


def test_a_workout_that_two_apps_recorded_counts_once(phone, reader):
    def run(start, end):
        return {"type": "running", "start_time": iso(start), "end_time": iso(end)}

    connect(phone, exercise=[run("08:00", "09:00"), run("08:01", "08:58"), run("09:00", "09:20")])
    (total,) = reader.json("/v1/training/totals")["totals"]
    assert (total["count"], total["durationS"]) == (2, 4800)
    connect(phone, exercise=[run("08:02", "09:00")])
    assert [one["durationS"] for one in reader.json("/v1/workouts")["workouts"]] == [1200, 3480]


def test_the_bodys_zone_becomes_the_persons(phone, person):
    connect(
        phone,
        timezone="Asia/Kolkata",
        steps=[total(50, "2024-06-10T00:00:00+05:30", "2024-06-10T02:00:00+05:30")],
    )
    assert days(person) == {"2024-06-10": 50}
