"""What Health Auto Export and the PulsHealth app really send, and what the upgrade makes of earlier rows."""

import json
import zipfile

import pytest

from ingest import catalog
from ingest.files.errors import BadExport
from ingest.files.kinds import open_file
from ingest.models import MedicationDose, Sample, Series, Workout
from ingest.models.fields import pack
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.bodies import at, export
from tests.support.console import chart, charts_in, words
from tests.support.upgrades import repair_everything

NIGHT = {"date": at("23:00", 9), "sleepStart": at("23:00", 9), "sleepEnd": at("06:30")}
STAGES = {"core": 4, "deep": 1, "rem": 1.75, "awake": 0.25}


def the_night(reader):
    (night,) = reader.json("/v1/sleep/daily", **b.RANGE)["nights"]
    return night["asleepMinutes"], night["inBedMinutes"]


def the_workout(reader):
    (workout,) = reader.json("/v1/workouts")["workouts"]
    return reader.json(f"/v1/workouts/{workout['uuid']}")


@pytest.mark.parametrize(
    ("totals", "expected"),
    [
        ({"asleep": 7, "inBed": 7.5, **STAGES}, (420, 450)),
        ({"asleep": 0, **STAGES}, (405, 0)),
        ({"asleep": 7, "inBed": 14.5}, (420, 450)),
        ({"totalSleep": 15, "core": 10, "deep": 5}, (450, 0)),
    ],
)
def test_a_nights_totals(phone, reader, totals, expected):
    export(phone, b.night(**NIGHT, **totals))
    assert the_night(reader) == expected


def test_a_night_that_was_stored_doubled_is_read_rightly(phone, reader):
    export(phone, b.night(**NIGHT, asleep=7))
    Sample.objects.update(metadata_values="[870.0,420.0,15.0,240.0,60.0,105.0]")
    assert the_night(reader) == (420, 450)


def test_a_recovery_gives_its_workout_no_figures(phone, reader, person):
    beats = [{"date": at(clock), "Avg": pulse} for clock, pulse in (("08:30", 130), ("08:31", 110))]
    export(phone, workouts=[b.RUN | {"heartRateData": beats, "avgHeartRate": {"qty": 110}}])
    assert f.PULSE not in the_workout(reader)["statisticsDetail"]

    stored = Workout.objects.select_related("sample").get()
    phone.send(f.series({"uuid": str(stored.sample)}, (f.ms("2024-06-10 08:30"), 130)))
    Workout.objects.update(extras=pack({"statisticsDetail": {f.PULSE: {"min": 130, "avg": 110}}}))
    repair_everything(person)
    assert (the_workout(reader)["statisticsDetail"], Series.objects.count()) == ({}, 0)


@pytest.mark.parametrize("beside_a_reading", [False, True])
def test_a_buckets_extremes_count_everywhere(phone, reader, person, console, beside_a_reading):
    point = {"date": at("09:00"), "Min": 45, "Avg": 110, "Max": 260}
    export(phone, {"name": "blood_glucose", "units": "mg/dL", "data": [point]}, grouping="hours")
    if beside_a_reading:
        phone.send(f.quantity(100, f.T0 + 9 * f.HOUR + f.MINUTE, type=catalog.GLUCOSE))
    pages = f"/admin/people/{person.pk}"
    assert (
        charts_in(console.get(f"{pages}/days/2024-06-10/"))["Blood Glucose"]["headline"]
        == "45 mg/dL to 260 mg/dL"
    )
    report = words(console.get(f"{pages}/report/?from=2024-06-10&to=2024-06-10"))
    assert "45 mg/dL ▼" in report and "260 mg/dL ▲" in report
    assert " 0% below" not in chart(console, person, catalog.GLUCOSE, range="all")["target"]


@pytest.mark.parametrize("token", ['"\\udc00"', "9" * 4000, f'"{"9" * 5000}"', "1e" + "9" * 30], ids=range(4))
def test_an_odd_token_costs_only_its_record(phone, reader, token):
    body = json.dumps({"metrics": [b.steps({"09:01": "odd", "09:02": 7}, source="odd")]})
    answer = b.deliver(phone, b.AUTO_EXPORT, body.replace('"odd"', token).encode())
    assert (answer["skipped"], b.values(reader, f.STEPS)) == (1, [7])


def test_a_body_of_unusable_items_is_refused(phone):
    response = b.post(phone, b.AUTO_EXPORT, b'{"metrics": [' + b"[]," * 100_001 + b"[]]}")
    assert (response.status_code, "not records" in response.json()["error"]) == (400, True)


def test_unknown_names_are_kept_as_types_of_their_own(phone, reader):
    symptoms = [{"name": name, "severity": "Leve", "start": at("09:00")} for name in ("Hipo", "Headache")]
    assert export(phone, b.metric("made_up", "mg", {"09:01": 3}), symptoms=symptoms) == {"accepted": 3}
    listed = {
        one["identifier"]: (one["kind"], one["unit"]) for one in reader.json("/v1/catalog/types")["types"]
    }
    assert listed.items() >= {"Hipo": ("category", None), "made_up": ("quantity", "mg")}.items()
    assert b.values(reader, "Hipo") == b.values(reader, f"{catalog.CATEGORY}Headache") == [2]


def test_numbered_sports_and_nameless_medicines_now_and_from_before(phone, reader, person):
    description = "<HKHealthConceptIdentifier: 0x301>"
    phone.send(f.workout(activityType="activity_8"), f.dose("taken", medication=description))
    for _ in range(2):
        for name in ("boxing", "activity_8"):
            assert [
                one["activityType"] for one in reader.json("/v1/workouts", activityType=name)["workouts"]
            ] == ["boxing"]
        assert reader.json("/v1/medications")["doses"][0]["medication"] is None
        Workout.objects.update(activity_type="activity_8")
        MedicationDose.objects.update(medication=description)
        repair_everything(person)


def test_syncing_knows_the_same_spellings_as_other_routes(phone, reader):
    phone.send(
        f.quantity(11, type=f.WEIGHT, unit="stone"), f.quantity(98.6, type=catalog.TEMPERATURE, unit="°F")
    )
    assert b.values(reader, f.WEIGHT) + b.values(reader, catalog.TEMPERATURE) == pytest.approx(
        [69.853, 37], abs=1e-3
    )


@pytest.mark.parametrize("name", ["Odd ", " Odd", "Odd,Even"])
def test_any_type_can_be_asked_for_by_its_exact_name(phone, reader, name):
    phone.send(f.quantity(1, type=name), f.quantity(2, type="Odd"))
    line = reader.download("/v1/export", dataset="all_samples", format="jsonl", type=name)
    latest = reader.json("/v1/metrics/latest", types=name)["metrics"]
    assert [json.loads(line)["value"], *b.values(reader, name), *(one["value"] for one in latest)] == [
        1,
        1,
        1,
    ]


def test_deeply_nested_arguments_get_400(reader):
    call = b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_sleep","arguments":%s}}'
    assert b.post(reader, "/mcp", call % (b"[" * 1000 + b"]" * 1000)).status_code == 400


def test_an_empty_export_and_a_locked_zip_say_so(person, console, load, tmp_path):
    assert "The export has no records" in words(
        console.get(f"/admin/people/{person.pk}/imports/{load().pk}/")
    )
    with zipfile.ZipFile(path := tmp_path / "locked.zip", "w") as archive:
        archive.writestr("export.xml", x.xml())
        archive.infolist()[0].flag_bits |= 1
    with pytest.raises(BadExport, match="protected by a password"), open_file(path):
        pass
