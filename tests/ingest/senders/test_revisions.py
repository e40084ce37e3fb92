"""What two sources both send, and what a sender later says differently, counts once."""

import pytest

from ingest import catalog
from ingest.importing import undo
from ingest.models import Import
from tests.support import bodies as b
from tests.support import factories as f
from tests.support.bodies import at, connect, export, iso, metric, steps
from tests.support.state import days

DAY, WATER = "2024-06-10", f"{f.Q}DietaryWater"


def stages(*parts):
    data = [{"startDate": at(s), "endDate": at(e), "value": stage, "source": "Ring"} for s, e, stage in parts]
    return {"name": "sleep_analysis", "units": "hr", "data": data}


def drink(liters, clock, **about):
    span = {"start_time": iso(clock), "end_time": iso(clock)}
    return {"liters": liters, **span, "metadata": {"data_origin": "made.up.diary", **about}}


def test_single_samples_of_two_sources_at_one_time(phone, person):
    both = steps({"10:00:05": 600}, source="Watch")
    both["data"] += steps({"10:00:09": 580}, source="Ring")["data"]
    export(phone, both)
    assert days(person) == {DAY: 600}


def test_single_samples_sent_again_after_renaming_the_watch(phone, person):
    for source in ("Watch", "Renamed Watch"):
        export(phone, steps({"10:00:05": 600, "11:03:09": 100}, source=source))
    assert days(person) == {DAY: 700}


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        (drink(0.3, "08:00", id="a"), drink(0.1, "08:00", id="b"), 400),
        (drink(0.5, "08:00", id="a"), drink(0.5, "09:00", id="a"), 500),
        (drink(0.5, "08:00"), drink(0.5, "08:00", id="a"), 500),
    ],
    ids=["two at one time", "an edited time", "an updated app"],
)
def test_an_android_record_is_known_by_its_id(phone, person, first, second, total):
    for record in (first, second):
        connect(phone, hydration=[record])
    assert days(person, WATER) == {DAY: total}


def test_the_beats_of_one_android_record_share_its_id(phone, reader):
    beats = {"08:00": 60, "08:01": 70}
    connect(phone, heart_rate=[{"time": iso(t), "bpm": n, "metadata": {"id": "a"}} for t, n in beats.items()])
    assert b.values(reader, f.PULSE) == [60, 70]


@pytest.mark.parametrize("names_its_zone", [False, True])
def test_sport_days_abroad_are_not_added_together(phone, person, names_its_zone):
    person.time_zone = "Europe/Berlin"
    person.save()
    ninth, tenth, now = (f"2024-06-{when}:00:00+09:00" for when in ("09T00", "10T00", "10T13"))
    yesterday, today = b.total(9000, ninth, tenth), b.total(5000, tenth, now)
    connect(phone, steps=[yesterday])
    connect(
        phone,
        **{"timezone": "Asia/Tokyo", "steps": [today]} if names_its_zone else {"steps": [yesterday, today]},
    )
    assert days(person) == {"2024-06-09": 9000, DAY: 5000}


def test_a_brushing_over_three_minutes_is_one(phone, person):
    seconds = {"08:00": 30, "08:01": 60, "08:02": 30, "21:00": 50}
    export(phone, metric("toothbrushing", "s", seconds), grouping="Minutes")
    assert days(person, f"{catalog.CATEGORY}ToothbrushingEvent") == {DAY: 2}


@pytest.mark.parametrize(
    ("start", "end", "asleep"), [(at("23:10", 9), at("06:00"), 420), (at("07:00"), at("08:00"), 480)]
)
def test_two_totals_in_one_night_add_up_unless_they_overlap(phone, person, start, end, asleep):
    both = b.night(**b.TOTALS, source="Watch")
    both["data"].append({"sleepStart": start, "sleepEnd": end, "asleep": 1, "source": "Ring"})
    export(phone, both)
    assert days(person, f.SLEEP) == {DAY: asleep}


def test_revised_stages_replace_the_earlier_and_the_time_in_bed_replaces_none(phone, reader):
    export(phone, stages(("00:00", "03:00", "Core"), ("03:00", "06:00", "Deep")))
    export(phone, stages(("00:10", "02:00", "Core"), ("02:00", "02:30", "Awake"), ("02:30", "06:00", "REM")))
    export(phone, stages(("00:00", "06:30", "In Bed")))
    (night,) = reader.json("/v1/sleep/daily", **b.RANGE)["nights"]
    assert (night["inBedMinutes"], night["asleepMinutes"], night["stages"]["deep"]) == (390, 320, 0)


def test_water_by_hand_comes_on_top_of_an_equal_total(console, phone, person):
    export(phone, metric("dietary_water", "mL", {"00:00": 250}), grouping="Days")
    form = {"value": 250, "time": f"{DAY}T08:00"}
    console.post(
        f"/admin/people/{person.pk}/readings/?type={WATER}", form, headers={"Accept-Language": "en-DE"}
    )
    assert days(person, WATER) == {DAY: 500}


def test_no_half_of_a_pressure_bucket_is_listed_alone(phone, reader):
    point = {"date": at("07:00"), "systolic": 130, "diastolic": 80}
    export(phone, {"name": "blood_pressure", "units": "mmHg", "data": [point]}, grouping="Hours")
    phone.send(*f.pressure(120, 80, f.T0 + 7 * f.HOUR + f.MINUTE))
    listed = reader.json("/v1/blood-pressure")["readings"]
    assert [(one["systolic"], one["diastolic"]) for one in listed] == [(120, 80)]


@pytest.mark.parametrize("total", [5000, 5002])
def test_a_total_counts_but_is_not_listed_beside_its_samples(phone, person, reader, total):
    phone.send(f.quantity(5000, f.T0 + 10 * f.HOUR, f.HOUR))
    export(phone, steps({"10:00": total}), grouping="Hours")
    assert (b.values(reader, f.STEPS), days(person)) == ([5000], {DAY: total})


def test_what_is_sent_again_during_an_undo_stays(phone, person):
    export(phone, steps({"10:00": 600}), grouping="Hours")
    undo.begin(run := Import.objects.get())
    export(phone, steps({"10:00": 600}), grouping="Hours")
    undo.undo(run)
    assert days(person) == {DAY: 600}


def test_a_workout_that_is_there_already_is_listed_once_and_gets_the_route(phone, reader):
    phone.send(f.workout())
    export(phone, workouts=[b.RUN])
    assert [one["hasRoute"] for one in reader.json("/v1/workouts")["workouts"]] == [True]


@pytest.mark.parametrize(
    ("type", "value", "unit", "said"),
    [
        ("sleep", 5, "hr", "unit: this type has none"),
        ("weight", -5, "kg", "value is negative"),
        ("oxygen", 970, "%", "value is over 100%"),
    ],
)
def test_a_reading_that_cannot_be_meant_is_refused(phone, type, value, unit, said):
    response = b.post(phone, b.READINGS, {"type": type, "value": value, "unit": unit})
    assert response.status_code == 400 and f"item 1: {said}" in response.text
