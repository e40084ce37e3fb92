"""What Health Auto Export's bodies become."""

import pytest

from ingest import catalog
from ingest.senders import fields
from ingest.senders.auto_export.metrics import identifier_of
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.bodies import RANGE, at, export, metric
from tests.support.state import days


@pytest.mark.parametrize(
    "written",
    [
        "2024-06-10 15:04:05 +0200",
        "2024-06-10 3:04:05\u202fpm +0200",
        "2024-06-10 3:04:05\u00a0p.\u00a0m. +02:00",
        "2024-06-10 下午3:04:05 +0200",
        "2024-06-10 12:04:05 AM -1300",
        "2024-06-10 12:04:05 PM -0100",
        "2024-06-10T13:04:05.000000000Z",
        1718024645,
    ],
)
def test_every_spelling_of_a_time(phone, reader, written):
    export(phone, {"name": "weight_body_mass", "units": "kg", "data": [{"date": written, "qty": 70}]})
    (latest,) = reader.json("/v1/metrics/latest", types=f.WEIGHT)["metrics"]
    assert latest["timestamp"] == f.ms("2024-06-10 13:04:05")


@pytest.mark.parametrize(
    ("name", "units", "qty", "short", "value"),
    [
        ("active_energy", "kJ", 41.84, "ActiveEnergyBurned", 10),
        ("walking_running_distance", "mi", 1, "DistanceWalkingRunning", 1609.344),
        ("weight_body_mass", "st", 10, "BodyMass", 63.5029318),
        ("walking_asymmetry_percentage", "%", 0.18, "WalkingAsymmetryPercentage", 0.0018),
        ("blood_oxygen_saturation", "%", 98, "OxygenSaturation", 0.98),
        ("blood_glucose", "mmol/L", 10, "BloodGlucose", 180.15588),
        ("body_temperature", "degF", 212, "BodyTemperature", 100),
        ("vo2_max", "ml/(kg·min)", 40, "VO2Max", 40),
        ("physical_effort", "kcal/hr·kg", 3, "PhysicalEffort", 3),
        ("walking_speed", "km/hr", 3.6, "WalkingSpeed", 1),
        ("dietary_water", "fl_oz_us", 1, "DietaryWater", 29.5735295625),
        ("breathing_disturbances", "count", 2, "AppleSleepingBreathingDisturbances", 2),
    ],
)
def test_units_are_converted(phone, reader, name, units, qty, short, value):
    assert export(phone, metric(name, units, {"10:01": qty})) == {"accepted": 1}
    assert b.values(reader, f.Q + short) == [pytest.approx(value)]


def test_the_apps_names_are_known():
    expected = {
        "flights_climbed": "FlightsClimbed",
        "basal_energy_burned": "BasalEnergyBurned",
        "apple_exercise_time": "AppleExerciseTime",
        "time_in_daylight": "TimeInDaylight",
        "cycling_distance": "DistanceCycling",
        "swimming_distance": "DistanceSwimming",
        "vo2max": "VO2Max",
        "walking_heart_rate_average": "WalkingHeartRateAverage",
        "heart_rate_variability": "HeartRateVariabilitySDNN",
        "walking_step_length": "WalkingStepLength",
        "forced_expiratory_volume_1": "ForcedExpiratoryVolume1",
        "carbohydrates": "DietaryCarbohydrates",
        "dietary_sugar": "DietarySugar",
        "dietary_caffeine": "DietaryCaffeine",
        "vitamin_b12": "DietaryVitaminB12",
        "pantothenic_acid": "DietaryPantothenicAcid",
        "number_of_times_fallen": "NumberOfTimesFallen",
        "uv_exposure": "UVExposure",
    }
    assert {name: identifier_of(name).removeprefix(f.Q) for name in expected} == expected
    listed = {identifier_of(name) for name in fields.table("auto-export")["metrics"]}
    assert len(listed) > 25 and len(listed - catalog.entries().keys() - catalog.enumerations().keys()) == 5


def test_one_of_everything(phone, reader, person):
    assert b.deliver(phone, b.AUTO_EXPORT, b.EVERYTHING[b.AUTO_EXPORT]) == {"accepted": 16}
    assert days(person) == {"2024-06-10": 350.5}
    assert days(person, f"{catalog.CATEGORY}AppleStandHour") == {"2024-06-10": 11}
    assert days(person, f"{catalog.CATEGORY}MindfulSession") == {"2024-06-10": 10}
    (pressure,) = reader.json("/v1/blood-pressure")["readings"]
    assert (pressure["systolic"], pressure["diastolic"]) == (120, 80)
    (listed,) = reader.json("/v1/ecg")["ecgs"]
    ecg = reader.json(f"/v1/ecg/{listed['uuid']}")
    assert (ecg["classification"], ecg["voltagesUV"], ecg["source"]) == (
        "inconclusiveHighHeartRate",
        [1.5, -2],
        "ECG",
    )
    (mood,) = reader.json("/v1/state-of-mind", **RANGE)["entries"]
    assert [mood[name] for name in ("kind", "valenceClassification", "associations")] == [
        "dailyMood",
        "veryUnpleasant",
        ["selfCare"],
    ]
    (dose,) = reader.json("/v1/medications")["doses"]
    assert (dose["medication"], dose["status"]) == ("Made-up pill", "skipped")
    for identifier, value in (
        (catalog.IRREGULAR_RHYTHM, 0),
        (catalog.LOW_HEART_RATE, 0),
        (f"{catalog.CATEGORY}Headache", 2),
    ):
        assert b.values(reader, identifier) == [value]


@pytest.mark.parametrize(("every", "grouping"), [("day", "Hours"), ("hour", "Hours"), ("day", "Days")])
def test_heart_rate_keeps_its_extremes(phone, reader, every, grouping):
    point = {"date": at("00:00"), "Min": 48, "Avg": 70, "Max": 171}
    export(phone, {"name": "heart_rate", "units": "count/min", "data": [point]}, grouping=grouping)
    (found,) = reader.json("/v1/metrics/buckets", types=f.PULSE, every=every, **RANGE)["metrics"][0][
        "buckets"
    ]
    assert (found["min"], found["value"], found["max"]) == (48, 70, 171)


def test_a_workout_of_version_2_adds_nothing_to_the_days_totals(phone, reader, person):
    export(phone, workouts=[b.RUN])
    (run,) = reader.json("/v1/workouts")["workouts"]
    assert (run["activityType"], run["durationS"]) == ("running", 1700)
    assert (run["distanceM"], run["energyKcal"]) == (pytest.approx(4828.032), pytest.approx(100))
    (stream,) = reader.json(f"/v1/workouts/{run['uuid']}/series")["series"]
    assert [value for _, value in stream["points"]] == [120, 150]
    (point,) = reader.json(f"/v1/workouts/{run['uuid']}/route")["points"]
    assert (point["lat"], point["lon"]) == (48.5, 2.25)
    assert days(person, catalog.ACTIVE_ENERGY) == days(person, f.PULSE) == {}


def test_version_1_of_a_workout_is_the_same_workout(phone, reader):
    export(phone, workouts=[b.RUN])
    old = {name: b.RUN[name] for name in ("start", "end")} | {
        "name": "Outdoor_Ausführen",
        "activeEnergy": {"qty": 90, "units": "kcal"},
        "distance": {"qty": 0, "units": "km"},
        "route": [{"lat": 48.75, "lon": 2, "timestamp": at("08:05")}],
    }
    assert b.deliver(phone, b.AUTO_EXPORT, {"workouts": [old]}) == {"accepted": 1, "replaced": 1}
    (run,) = reader.json("/v1/workouts")["workouts"]
    assert [run[name] for name in ("activityType", "durationS", "energyKcal", "distanceM")] == [
        "running",
        1800,
        90,
        None,
    ]
    assert len(reader.json(f"/v1/workouts/{run['uuid']}/route")["points"]) == 2


SPAN = {"date": at("09:03"), "sleepStart": at("23:00", 9), "sleepEnd": at("06:30")}


@pytest.mark.parametrize(
    ("point", "asleep", "in_bed", "stages"),
    [
        (
            SPAN | {"asleep": 6.5, "inBed": 8, "inBedStart": at("22:45", 9), "inBedEnd": at("06:45")},
            390,
            480,
            {"unspecified": 390},
        ),
        (
            SPAN | {"asleep": 6.5, "core": 4, "deep": 1, "rem": 1, "awake": 0.25, "inBed": 7.5},
            390,
            450,
            {"unspecified": 30, "core": 240, "deep": 60, "rem": 60, "awake": 15},
        ),
        (b.TOTALS, 420, 0, {"core": 240, "deep": 75, "rem": 105, "awake": 30}),
        (
            b.TOTALS | {"asleep": 7, "date": "2024-06-10", "inBedStart": None},
            420,
            0,
            {"core": 240, "deep": 75, "rem": 105, "awake": 30},
        ),
        (
            {"startDate": at("23:00", 9), "endDate": at("01:00"), "value": "Tief", "qty": 9, "date": None},
            120,
            0,
            {"deep": 120},
        ),
    ],
)
def test_every_shape_of_sleep(phone, reader, person, point, asleep, in_bed, stages):
    export(phone, b.night(**point))
    (night,) = reader.json("/v1/sleep/daily", **RANGE)["nights"]
    assert (night["date"], night["asleepMinutes"], night["inBedMinutes"]) == ("2024-06-10", asleep, in_bed)
    assert {name: minutes for name, minutes in night["stages"].items() if minutes} == stages
    assert days(person, f.SLEEP) == {"2024-06-10": asleep}


def test_a_bad_record_costs_only_itself(phone, person):
    good = b.steps({"10:01": 5, "10:02": "many", "2024-13-01 00:00:00 +0000": 1})
    good["data"].append(None)
    unknown = [
        metric("weight_body_mass", "slug", {"10:01": 5, "10:02": 5}),
        metric("", "lm", {"10:01": 5, "10:02": 5}),
        7,
    ]
    answer = export(phone, *unknown, good, workouts=[{"name": "Run"}], ecg="none", teeth=[{}])
    assert (answer["accepted"], answer["skipped"], days(person)) == (1, 11, {"2024-06-10": 5})
    assert {(line["what"], line["count"]): line["reason"] for line in answer["reasons"]}.items() >= {
        ("weight_body_mass", 2): "the unit slug cannot be converted to kg",
        ("metrics", 2): "name is missing",
        ("workouts", 1): "start is missing",
    }.items()
