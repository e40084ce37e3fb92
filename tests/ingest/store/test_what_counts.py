"""Cases where feeds meet. In each, a store that judged while writing lost a reading or gave a wrong total."""

import json

import pytest
from django.core.management import call_command

from accounts.models import Person
from ingest import catalog, feeds
from ingest.care import doses
from ingest.importing import undo
from ingest.models import Sample, Source, Tombstone
from ingest.store import rebuild
from productapi.queries import events, pillbox
from productapi.queries.ranges import Span
from pulshealth.server.job_worker import work_once
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.console import words
from tests.support.pillbox import list_medicine
from tests.support.state import assert_equals_rebuild, days

pytestmark = pytest.mark.usefixtures("no_daily_backup")
GLUCOSE, INSULIN, FALLS = (f.Q + name for name in ("BloodGlucose", "InsulinDelivery", "NumberOfTimesFallen"))
TEN, TODAY = f.T0 + 10 * f.HOUR, "2024-06-10"


@pytest.fixture(autouse=True)
def rebuilding_changes_nothing(person):
    yield
    assert_equals_rebuild(person)


def glucose(values):
    return b.metric("blood_glucose", "mg/dL", values)


def the_day(reader, type):
    found = reader.json("/v1/metrics/buckets", types=type, every="day", start=f.T0, end=f.T0 + f.DAY)
    return found["metrics"][0]["buckets"][0]


def listed(reader, type):
    rows = reader.json("/v1/samples", type=type, **b.RANGE)["samples"]
    return [(row["value"], "bucket") if row.get("bucket") else row["value"] for row in rows]


def type_in(console, person, type, value, time="2024-06-10T10:00", **more):
    Person.objects.filter(pk=person.pk).update(time_zone="UTC")
    path = f"/admin/people/{person.pk}/readings/?type={type}"
    return words(console.post(path, {"value": value, "time": time, **more}, follow=True))


def restore(person):
    call_command("undelete", f"--user={person.uuid}", "--since=2020-01-01")


def weigh_in(kilograms=80):
    return f.quantity(kilograms, type=f.WEIGHT, sourceName="Scale")


def exported_weigh_in(kilograms=80):
    return x.record(kilograms, type=f.WEIGHT, unit="kg", sourceName="Scale")


def test_a_reading_on_the_hour_is_one_more_reading(phone, reader):
    b.export(phone, glucose({"09:10:07": 50, "09:20:07": 190}))
    b.export(phone, glucose({"09:00:00": 120}))
    assert listed(reader, GLUCOSE) == [120, 50, 190]


def test_two_minutes_do_not_replace_their_day(phone, reader, person):
    b.export(phone, b.steps({"00:00": 10_000}), grouping="days")
    assert listed(reader, f.STEPS) == [(10_000, "bucket")]
    b.export(phone, b.steps({"00:00": 30, "09:01": 40}), grouping="minutes")
    assert days(person) == {TODAY: 10_000}
    assert listed(reader, f.STEPS) == [(30, "bucket"), (40, "bucket")]


def test_a_days_mean_leaves_its_minutes_listed(phone, reader):
    b.export(phone, glucose({"03:05": 45, "09:05": 130}), grouping="minutes")
    b.export(phone, glucose({"00:00": 110}), grouping="days")
    assert b.values(reader, GLUCOSE) == [45, 130]
    assert the_day(reader, GLUCOSE)["min"] == 45


def test_one_reading_does_not_outweigh_a_days_mean(phone, reader):
    b.export(phone, b.metric("heart_rate", "bpm", {"00:00": 62}), grouping="days")
    phone.send(f.quantity(150, type=f.PULSE))
    day = the_day(reader, f.PULSE)
    assert (day["value"], day["max"], listed(reader, f.PULSE)) == (62, 150, [150])


def test_insulin_from_two_devices_adds_up(phone, person):
    pump = b.metric("insulin_delivery", "IU", {"09:00:07": 4}, source="Pump")
    pump["data"] += b.metric("insulin_delivery", "IU", {"09:04:07": 6}, source="Pen")["data"]
    b.export(phone, pump)
    assert days(person, INSULIN) == {TODAY: 10}


def test_doses_at_one_time_pair_by_medicine(phone, reader):
    phone.send(f.dose("taken", medication="Vitamin D"))
    both = (("Warfarin", "Skipped"), ("Vitamin D", "Taken"))
    b.export(phone, medications=[{"displayText": n, "status": s, "start": b.at("09:00")} for n, s in both])
    found = reader.json("/v1/medications", **b.RANGE)["doses"]
    assert sorted((one["medication"], one["status"]) for one in found) == [
        ("Vitamin D", "taken"),
        ("Warfarin", "skipped"),
    ]


def test_a_synced_fall_is_one_of_its_days_two(phone, person, console):
    b.export(phone, b.metric("number_of_times_fallen", "count", {"00:00": 2}), grouping="days")
    phone.send(f.quantity(1, type=FALLS))
    assert days(person, FALLS) == {TODAY: 2}
    # The summary, the report and the assistants' tool all count these.
    assert sum(event.times for event in events.between(person, Span())) == 2
    assert words(console.get(f"/admin/people/{person.pk}/days/{TODAY}/")).count(" Fall ") == 2


def test_two_pressures_with_one_systolic_are_both_whole(phone, reader, person, console):
    phone.send(*f.pressure(150, 78, sourceName="Cuff"))
    type_in(console, person, f"{f.Q}BloodPressureSystolic", 150, diastolic=96)
    found = reader.json("/v1/blood-pressure", **b.RANGE)["readings"]
    assert sorted((one["systolic"], one["diastolic"]) for one in found) == [(150, 78), (150, 96)]


def test_a_typed_reading_counts_after_the_phone_deleted_the_same(phone, reader, person, console):
    phone.send(weight := weigh_in())
    phone.send(f.deletion(weight))
    assert "counts once" not in type_in(console, person, f.WEIGHT, 80)
    assert listed(reader, f.WEIGHT) == [80]


def test_a_batch_cannot_delete_a_typed_reading(phone, reader, person, console):
    type_in(console, person, f.WEIGHT, 80)
    typed = {"uuid": str(Sample.objects.get()), "type": f.WEIGHT}
    phone.send(steps := f.quantity(5))
    assert phone.send(f.deletion(typed), f.deletion(steps)) == {"deleted": 1}
    assert listed(reader, f.WEIGHT) == [80]


def test_a_batch_cannot_delete_a_dose_that_was_logged_here(phone, person):
    key = list_medicine(person, hours=())
    entry = doses.log_as_needed(person.pk, key, "a tap", "", "ann", None).logged.entry
    logged = {"uuid": str(Sample.objects.get()), "type": catalog.DOSES}
    assert phone.send(f.deletion(logged)) == {}
    assert pillbox.as_needed(person)[0].times_in_24_hours == 1
    assert doses.undo(person.pk, entry).result is doses.Result.UNDONE


def test_a_typed_reading_outlasts_the_phones_copy(phone, reader, person, console):
    type_in(console, person, f.WEIGHT, 80)
    phone.send(weight := weigh_in())
    phone.send(f.deletion(weight))
    console.post(f"/admin/people/{person.pk}/deleted/", {"purge": _last_deletion()})
    assert listed(reader, f.WEIGHT) == [80]


def test_a_line_marked_as_imported_cannot_keep_a_typed_reading_from_being_deleted(
    phone, reader, person, console
):
    type_in(console, person, f.WEIGHT, 80)
    typed = Sample.objects.get()
    marked = f.quantity(1, type=f.WEIGHT, uuid=str(typed), imported=True, feed=feeds.APPLE_EXPORT.number)
    assert phone.send(marked) == {"duplicates": 1}
    console.post(f"/admin/people/{person.pk}/readings/{typed.pk}/", {"delete": ""})
    assert listed(reader, f.WEIGHT) == []


def test_an_exports_copy_counts_when_the_typed_one_is_deleted(reader, person, console, load):
    type_in(console, person, f.WEIGHT, 80)
    typed = Sample.objects.get().pk
    load(exported_weigh_in())
    assert listed(reader, f.WEIGHT) == [80]
    console.post(f"/admin/people/{person.pk}/readings/{typed}/", {"delete": ""})
    assert (listed(reader, f.WEIGHT), Sample.objects.get().source.name) == ([80], "Scale")


def test_restored_parts_do_not_add_to_their_long_sample(phone, person):
    parts = [f.quantity(10, TEN + n * f.MINUTE, f.MINUTE) for n in range(30)]
    phone.send(*parts)
    phone.send(*map(f.deletion, parts))
    restore(person)
    phone.send(f.quantity(290, TEN, 30 * f.MINUTE))
    assert days(person) == {TODAY: 300}


@pytest.mark.parametrize("total_comes_first", [False, True])
def test_a_restore_brings_back_the_phones_total_and_rings(phone, reader, person, total_comes_first):
    phone.send(steps := f.quantity(9_050), f.bucket(9_000), f.rings(moveKcal=400))
    batches = [[f.deletion(steps)], [f.bucket(0), f.rings(moveKcal=0)]]
    for lines in batches[::-1] if total_comes_first else batches:
        phone.send(*lines)
    assert days(person) == {TODAY: 0}
    restore(person)
    assert days(person) == {TODAY: 9_000}
    assert reader.json("/v1/activity/summary", **b.RANGE)["days"][0]["moveKcal"] == 400


def test_day_totals_keep_their_dates_in_another_zone(phone, person):
    Person.objects.filter(pk=person.pk).update(time_zone="Europe/Berlin")
    totals = {b.at("00:00", 9, "+0200"): 900, b.at("00:00", 10, "+0200"): 1000}
    b.export(phone, b.steps(totals), grouping="days")
    Person.objects.filter(pk=person.pk).update(time_zone="Pacific/Auckland")
    rebuild.recalculate_days(person.pk)
    assert days(person) == {"2024-06-09": 900, TODAY: 1000}
    b.export(phone, b.steps({b.at("00:00", 10, "+1200"): 1100}), grouping="days")
    assert days(person) == {"2024-06-09": 900, TODAY: 1100}


def test_a_walk_within_a_run_is_kept_beside_it(phone, reader):
    for sport, start, end, app in (("56", "08:00", "09:00", "a"), ("79", "08:20", "08:50", "b")):
        one = {"type": sport, "start_time": b.iso(start), "end_time": b.iso(end), "source": app}
        b.connect(phone, exercise=[one])
    found = reader.json("/v1/workouts", **b.RANGE)["workouts"]
    assert [one["activityType"] for one in found] == ["walking", "running"]


def test_exports_mark_a_bucket_and_csv_keeps_its_columns(phone, reader):
    b.export(phone, b.steps({"09:01": 40}), grouping="minutes")
    phone.send(f.quantity(5))
    asked = {"dataset": "samples", "type": f.STEPS, **b.RANGE}
    lines = reader.download("/v1/export", format="jsonl", **asked).splitlines()
    assert [json.loads(line).get("bucket") for line in lines] == [True, None]
    assert {
        line.count(",") for line in reader.download("/v1/export", format="csv", **asked).splitlines()
    } == {7}


def test_a_deleted_weight_stays_gone_in_exports_and_other_apps(phone, reader, load):
    load(exported_weigh_in())
    phone.send(weight := weigh_in())
    phone.send(f.deletion(weight))
    b.export(phone, b.weight({"10:00": 80}), grouping="hours")
    assert (listed(reader, f.WEIGHT), reader.json("/v1/catalog/types")["types"]) == ([], [])


def test_after_a_wiped_phone_an_export_brings_the_years_back(phone, person, console, load):
    times = [f.T0 + n * f.MINUTE for n in range(30)]
    phone.send(*(rows := [f.quantity(10, start) for start in times]), f.bucket(300))
    phone.send(*map(f.deletion, rows[:10]))
    phone.send(*map(f.deletion, rows[10:29]), f.bucket(10))
    load(*(x.record(10, start) for start in times))
    assert days(person) == {TODAY: 300}
    assert "other apps still count" in words(console.get("/admin/"))

    page = f"/admin/people/{person.pk}/deleted/"
    console.post(page, {"purge": _last_deletion()})
    assert (days(person), Sample.objects.count()) == ({TODAY: 10}, 2)


def _last_deletion():
    return Sample.objects.exclude(deletion=None).latest("deletion").deletion_id


def test_delete_now_leaves_nothing(phone, person, console, load):
    phone.send(weight := weigh_in())
    load(exported_weigh_in())
    phone.send(f.deletion(weight))
    console.post(f"/admin/people/{person.pk}/deleted/", {"purge": _last_deletion()})
    assert [model.objects.count() for model in (Sample, Source, Tombstone)] == [0, 0, 0]
    phone.send(weigh_in(81))
    assert Sample.objects.get().source.name == "Scale"


def test_expiry_leaves_type_and_time_which_keep_a_copy_hidden(phone, reader, load, later):
    phone.send(weight := weigh_in())
    phone.send(f.deletion(weight))
    later(days=31)
    work_once()
    assert [model.objects.count() for model in (Sample, Source, Tombstone)] == [0, 0, 1]
    columns = {"id", "person_id", "type_id", "start_us", "end_us", "fingerprint", "spared"}
    assert set(Tombstone.objects.values().get()) == columns
    assert x.outcome(load(exported_weigh_in())) == {"Body Weight": (0, 0, 1)}
    assert listed(reader, f.WEIGHT) == []


def test_undo_says_what_went_and_what_stays(person, console, load):
    first, second = load(x.record(1), x.record(2)), load(x.record(2), x.record(3), x.record(4))
    third = load(x.record(3))
    for run, outcome in (
        (third, "0 rows were removed, and 1 stays because another import has it."),
        (first, "1 row was removed, and 1 stays because another import has it."),
        (second, "3 rows were removed."),
    ):
        undo.begin(run)
        work_once()
        assert outcome in words(console.get(f"/admin/people/{person.pk}/imports/{run.pk}/"))


def choose(console, person, action, source=""):
    path = f"/admin/people/{person.pk}/sources/"
    console.post(path, {"action": action, "source": source})
    work_once()
    return words(console.get(path))


def test_a_source_can_be_left_out_and_count_again(phone, reader, person, console):
    mean = f.bucket(75, type=f.WEIGHT, func="average")
    phone.send(weigh_in(90), f.quantity(60, TEN + f.HOUR, type=f.WEIGHT, sourceName="Own"), mean)
    cursor = reader.json("/v1/changes")["nextCursor"]

    assert "Left out" in choose(console, person, "leave out", "Scale")
    assert (listed(reader, f.WEIGHT), days(person, f.WEIGHT)) == ([60], {TODAY: 60})
    assert [one["type"] for one in reader.json("/v1/changes", cursor=cursor)["changes"]] == [f.WEIGHT]
    phone.send(f.quantity(91, TEN + 2 * f.HOUR, type=f.WEIGHT, sourceName="Scale"))
    assert listed(reader, f.WEIGHT) == [60]
    assert {one["type"]: one["rows"] for one in phone.get("/v1/stats").json()}[f.WEIGHT] == 3

    assert "Scale 2 samples, of 10 Jun 2024. Body Weight. Through: PulsHealth app." in choose(
        console, person, "count", "Scale"
    )
    assert (listed(reader, f.WEIGHT), days(person, f.WEIGHT)) == ([90, 60, 91], {TODAY: 75})


def test_the_order_of_sources_decides_an_overlap(phone, person, console):
    phone.send(
        f.quantity(100, TEN, f.HOUR, sourceName="Watch"), f.quantity(80, TEN, f.HOUR, sourceName="Ring")
    )
    assert days(person) == {TODAY: 100}
    choose(console, person, "up", "Ring")
    assert days(person) == {TODAY: 80}
    choose(console, person, "usual order")
    assert days(person) == {TODAY: 100}
