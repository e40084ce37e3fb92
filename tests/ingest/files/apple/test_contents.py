import pytest

from ingest.models import Sample
from tests.support import exports as x
from tests.support import factories as f
from tests.support.exports import ENGLISH_ECG
from tests.support.factories import HOUR, MINUTE, T0, Q
from tests.support.routes import RANGE
from tests.support.state import days


def test_the_offset_fixes_the_instant_and_not_the_day(person, load):
    person.time_zone = "Europe/Paris"
    person.save()
    when = "2021-01-01 00:30:00 +0200"
    load(x.record(5, startDate=when, endDate=when))
    assert days(person) == {"2020-12-31": 5}


@pytest.mark.parametrize(
    "when", ["2024-06-10 12:05:09\u202fAM +0000", "2024-06-09 7:05:09 pm -0500", "2024-06-10T05:50:09+05:45"]
)
def test_other_ways_to_write_a_time(load, when):
    load(x.record(5, startDate=when, endDate=when))
    assert Sample.objects.get().start_us == (T0 + 309_000) * 1000


@pytest.mark.parametrize(
    ("name", "value", "unit", "expected"),
    [
        ("BloodGlucose", 5.5, "mmol&lt;180.1558800000541&gt;/L", 99.08573),
        ("BodyMass", 150, "lb", 68.03886),
        ("BodyMass", 11, "st", 69.85322),
        ("BodyMass", 70_000, "g", 70),
        ("DistanceCycling", 2, "mi", 3218.688),
        ("DistanceSwimming", 25, "yd", 22.86),
        ("Height", 6, "ft", 1.8288),
        ("WalkingStepLength", 30, "in", 0.762),
        ("BodyTemperature", 98.6, "degF", 37),
        ("ActiveEnergyBurned", 418.4, "kJ", 100),
        ("ActiveEnergyBurned", 12, "Cal", 12),
        ("BodyFatPercentage", 0.25, "%", 0.25),
        ("WalkingSpeed", 3.6, "km/hr", 1),
        ("WalkingSpeed", 3, "mi/hr", 1.34112),
        ("VO2Max", 40, "mL/min·kg", 40),
        ("PhysicalEffort", 3, "kcal/hr·kg", 3),
        ("DietaryWater", 8, "fl_oz_us", 236.5882),
        ("DietaryVitaminD", 0.02, "mg", 20),
        ("AppleExerciseTime", 0.5, "hr", 30),
    ],
)
def test_values_are_stored_in_canonical_units(person, load, name, value, unit, expected):
    load(x.record(value, type=Q + name, unit=unit))
    assert days(person, Q + name) == {"2024-06-10": pytest.approx(expected)}


def test_what_cannot_be_stored_is_reported_with_its_reason(load):
    run = load(
        x.record(70, type=f.WEIGHT, unit="slugs"),
        x.record(70, type=f.WEIGHT, unit=None),
        x.record("NaN"),
        x.record(1, startDate="2024-13-10 00:00:00 +0000"),
        x.record("HKCategoryValueSleepAnalysisDozing", type=f.SLEEP),
        x.tag("ClinicalRecord"),
        x.workout(x.route("absent.gpx")),
        files={"workout-routes/spare.gpx": x.gpx(1)},
    )
    assert {line["name"]: [reason for reason, _ in line["reasons"]] for line in run.report} == {
        "Body Weight": [
            "the unit (none) cannot be converted to kg",
            "the unit slugs cannot be converted to kg",
        ],
        "Clinical Records": ["its file is not in the export"],
        "Routes": ["no imported workout names the file", "the file is named but not in the export"],
        "Sleep Stages": ["its value is missing or not one that this server knows"],
        "Steps": ["a date is missing or unreadable", "a value is missing or not a number"],
        "Workouts": [],
    }
    assert Sample.objects.count() == 1


def test_a_type_beyond_the_catalog_keeps_its_first_unit(load, reader):
    load(x.record(2, T0, type=f"{Q}Depth", unit="m"), x.record(10, type=f"{Q}Depth", unit="ft"))
    page = reader.json("/v1/samples", type=f"{Q}Depth", **RANGE)
    assert (page["unit"], [sample["value"] for sample in page["samples"]]) == ("m", [2, 3.048])


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("SleepAnalysis", "HKCategoryValueSleepAnalysisAsleepREM", 5),
        ("SleepAnalysis", "HKCategoryValueSleepAnalysisAsleep", 1),
        ("MenstrualFlow", "HKCategoryValueMenstrualFlowHeavy", 4),
        ("Headache", "HKCategoryValueSeverityMild", 2),
        ("MindfulSession", None, 0),
    ],
)
def test_category_names_become_numbers(load, name, value, expected):
    load(x.record(value, type=f"HKCategoryTypeIdentifier{name}", unit=None))
    assert Sample.objects.get().value == expected


def test_device_and_metadata_rank_the_sources(person, load, reader):
    watch = "&lt;&lt;HKDevice: 0x{}&gt;, name:Apple\xa0Watch, manufacturer:Apple Inc., model:Watch&gt;"
    by_hand = x.tag("MetadataEntry", key="HKWasUserEntered", value="1")
    load(
        x.record(900, T0, MINUTE, sourceName="An iPhone"),
        x.record(1000, T0, MINUTE, device=watch.format("a1")),
        x.record(7, T0 + HOUR, MINUTE, device=watch.format("b2")),
        x.record(20, T0 + HOUR, MINUTE, sourceName="Health", inside=by_hand),
    )
    assert days(person) == {"2024-06-10": 1020}
    samples = reader.json("/v1/samples", type=f.STEPS, include="device,metadata", **RANGE)["samples"]
    assert (samples[1]["device"], samples[3]["metadata"]) == ("Apple\xa0Watch", {"HKWasUserEntered": "1"})


def test_a_record_in_a_correlation_is_one_sample_with_or_without_its_copy(load):
    both, nested = (x.record(n, type=f"{Q}BloodPressureSystolic", unit="mmHg") for n in (120, 130))
    elements = x.tag("Correlation", both + nested), both
    assert x.outcome(load(*elements)) == {"Blood Pressure (Systolic)": (2, 0, 0)}
    assert x.outcome(load(*elements)) == {"Blood Pressure (Systolic)": (0, 2, 0)}
    assert Sample.objects.count() == 2


def test_a_workout_with_totals_only_in_its_statistics(load, reader):
    distance = x.tag("WorkoutStatistics", type=f"{Q}DistanceWalkingRunning", sum=10.2, unit="km")
    inside = (
        x.tag(
            "WorkoutEvent",
            type="HKWorkoutEventTypeSegment",
            date=x.stamp(x.RUN_START),
            duration=2,
            durationUnit="min",
        )
        + x.tag("WorkoutActivity", distance, startDate=x.stamp(x.RUN_START), duration=1, durationUnit="min")
        + distance
        + x.tag("WorkoutStatistics", type=f"{Q}ActiveEnergyBurned", sum=418.4, unit="kJ")
        + x.tag("WorkoutStatistics", type=f.PULSE, minimum=90, average=140, maximum=170, unit="count/min")
        + x.route()
    )
    kind = "HKWorkoutActivityTypeHighIntensityIntervalTraining"
    load(
        x.workout(inside, workoutActivityType=kind, duration=25, durationUnit="min"),
        files={"workout-routes/run.gpx": x.gpx(1, 1, 2)},
    )
    path = f"/v1/workouts/{reader.json('/v1/workouts')['workouts'][0]['uuid']}"
    found = reader.json(path)
    assert (found["activityType"], found["durationS"], found["distanceM"]) == ("hiit", 1500, 10_200)
    assert found["energyKcal"] == pytest.approx(100)
    assert found["statisticsDetail"][f.PULSE] == {"min": 90, "avg": 140, "max": 170}
    assert found["events"] == [{"type": "segment", "start": x.RUN_START, "end": x.RUN_START + 2 * MINUTE}]
    assert [activity["duration"] for activity in found["activities"]] == [60]
    points = reader.json(f"{path}/route")["points"]
    assert [(p["t"] - x.RUN_START, p["lon"], p["speed"]) for p in points] == [
        (1000, 0, 2.5),
        (1000, 1, 2.5),
        (2000, 2, 2.5),
    ]


def test_an_old_workout_with_totals_and_inline_locations(load, reader):
    location = x.tag("Location", date=x.stamp(x.RUN_START), latitude=1, longitude=2)
    totals = {
        "totalDistance": 1,
        "totalDistanceUnit": "mi",
        "totalEnergyBurned": 0,
        "totalEnergyBurnedUnit": "Cal",
    }
    load(x.workout(x.tag("WorkoutRoute", location), **totals))
    (found,) = reader.json("/v1/workouts")["workouts"]
    assert (found["distanceM"], found["energyKcal"], found["durationS"], found["hasRoute"]) == (
        1609.344,
        None,
        1800,
        True,
    )


def test_rings_and_profile(load, reader):
    by_time = x.ring_day(0, "2024-06-09", appleMoveTime=20, appleMoveTimeGoal=60)
    load(
        x.me(),
        by_time,
        x.ring_day(2092, activeEnergyBurnedUnit="kJ", appleStandHours=9),
        x.ring_day(0, "1969-12-30"),
    )
    first, second = reader.json("/v1/activity/summary", start=-(10**12), end=T0 + 1)["days"]
    assert (first["moveMode"], first["moveTimeMin"], first["moveTimeGoalMin"]) == (2, 20, 60)
    assert (second["moveMode"], second["moveKcal"], second["standHours"]) == (1, pytest.approx(500), 9)
    profile = reader.json("/v1/profile")
    assert (profile["dateOfBirth"], profile["biologicalSex"]) == (f.ms("1990-01-15"), "female")


GERMAN_ECG = """\ufeffName,Made Up\r\nGeburtstag,15.01.1990\r\nAufzeichnungsdatum,2024-06-10 11:00:00 +0200\r
Klassifizierung,Sinusrhythmus\r\nSymptome,\r\nSoftwareversion,1.90\r\nGerät,"Watch6,2"\r
Messrate,512,844 Hertz\r
\r\nAbleitung,Ableitung I\r\nEinheit,µV\r\n\r\n−1,5\r\n"20,25"\r\n3\r\n"""


@pytest.mark.parametrize("text", [ENGLISH_ECG, GERMAN_ECG], ids=["English", "German"])
def test_an_ecg(load, reader, text):
    files = {"electrocardiograms/ecg.csv": text, "electrocardiograms/empty.csv": "Name,Made Up"}
    assert x.outcome(load(files=files)) == {"ECG": (1, 0, 1)}
    assert x.outcome(load(files=files)) == {"ECG": (0, 1, 1)}
    found = reader.json(f"/v1/ecg/{reader.json('/v1/ecg')['ecgs'][0]['uuid']}")
    assert (found["start"], found["classification"], found["device"]) == (
        T0 + 9 * HOUR,
        "sinusRhythm",
        "Watch6,2",
    )
    assert (found["samplingFrequencyHz"], found["voltagesUV"]) == (512.844, [-1.5, 20.25, 3])
    assert "Made Up" not in str(found)


@pytest.mark.parametrize(
    ("verdict", "symptoms", "expected"),
    [
        ("Heart Rate Below 50", "", ("inconclusiveLowHeartRate", "none")),
        ("Atrial Fibrillation - High Heart Rate", '"Fatigue, Dizziness"', ("atrialFibrillation", "present")),
        ("Uneindeutig", "Ohne", ("inconclusiveOther", "none")),
        ("Ritmo sinusal", "", ("sinusRhythm", "none")),
        ("洞調律", "なし", ("sinusRhythm", "none")),
        ("窦性心律", "", ("sinusRhythm", "none")),
        ("Синусовый ритм", "Нет", ("sinusRhythm", "none")),
        ("동리듬", "피로감,어지러움", ("sinusRhythm", "present")),
        ("Sinusrytmi", "Ei mitään", ("unrecognized", "notSet")),
        ("", "None", ("notSet", "none")),
    ],
)
def test_ecg_verdicts_and_symptoms(load, reader, verdict, symptoms, expected):
    text = ENGLISH_ECG.replace("Sinus Rhythm", verdict).replace("Symptoms,", f"Symptoms,{symptoms}")
    load(files={"electrocardiograms/ecg.csv": text})
    (found,) = reader.json("/v1/ecg")["ecgs"]
    assert (found["classification"], found["symptomsStatus"]) == expected


def test_workouts_get_the_names_that_the_app_uses(load, reader):
    names = {
        **dict.fromkeys(["DownhillSkiing", "CrossCountrySkiing", "Snowboarding"], "snow_sports"),
        **dict.fromkeys(["CardioDance", "SocialDance", "DanceInspiredTraining"], "dance"),
        "EquestrianSports": "equestrian",
        "PreparationAndRecovery": "recovery",
        "WheelchairWalkPace": "wheelchair_walk",
        "WheelchairRunPace": "wheelchair_run",
        "UnderwaterDiving": "diving",
        "TableTennis": "table_tennis",
    }
    load(
        *(
            x.workout(workoutActivityType=f"HKWorkoutActivityType{name}", startDate=x.stamp(T0 - n * HOUR))
            for n, name in enumerate(names)
        )
    )
    assert [found["activityType"] for found in reader.json("/v1/workouts")["workouts"]] == list(
        names.values()
    )


def test_a_triathlons_legs_are_named_by_their_distances(load, reader):
    legs = [
        x.tag(
            "WorkoutActivity",
            sport and x.tag("WorkoutStatistics", type=f"{Q}Distance{sport}", sum=1, unit="km"),
            startDate=x.stamp(x.RUN_START),
        )
        for sport in ("Swimming", "", "Cycling", "WalkingRunning")
    ]
    load(x.workout("".join(legs), workoutActivityType="HKWorkoutActivityTypeSwimBikeRun"))
    found = reader.json(f"/v1/workouts/{reader.json('/v1/workouts')['workouts'][0]['uuid']}")
    names = [part["activityType"] for part in (found, *found["activities"])]
    assert names == ["triathlon", "swimming", "transition", "cycling", "running"]
