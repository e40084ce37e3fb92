import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.files import slices
from ingest.importing import undo
from ingest.models import RingDay
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import HOUR, MINUTE, T0
from tests.support.routes import RANGE
from tests.support.state import assert_equals_rebuild, days, row_counts, shown

GPX = {"workout-routes/run.gpx": x.gpx(1, 2, 3)}


def stored():
    rows = shown().values_list("value", "source__name", "imported_by")
    return sorted((value, source, "imported" if by else "synced") for value, source, by in rows)


@pytest.fixture(params=["import first", "sync first"])
def both(request, phone, load, person):
    def run(lines, elements, **options):
        steps = [lambda: load(*elements, **options), lambda: phone.send(*lines)]
        for step in steps[:: 1 if request.param == "import first" else -1]:
            step()
        assert_equals_rebuild(person)

    return run


def test_alike_rows_are_all_kept_and_a_later_export_adds_only_the_new(load, monkeypatch):
    monkeypatch.setattr(slices, "SLICE", 1)
    assert x.outcome(load(*[x.record(5)] * 2)) == {"Steps": (2, 0, 0)}
    assert x.outcome(load(*[x.record(5)] * 2)) == {"Steps": (0, 2, 0)}
    assert x.outcome(load(*[x.record(5, sourceName="Renamed")] * 3, x.record(6))) == {"Steps": (2, 2, 0)}
    assert shown().count() == 4


def test_other_display_units_are_the_same_samples(load):
    load(x.record(70.307, type=f.WEIGHT, unit="kg"))
    assert x.outcome(load(x.record(155, type=f.WEIGHT, unit="lb"))) == {"Body Weight": (0, 1, 0)}


def test_copies_count_once_and_the_synced_one_is_shown(both, person):
    both([f.quantity(1000.4, T0 + 999, MINUTE, sourceName="New name")], [x.record(1000, T0, MINUTE)])
    assert stored() == [(1000.4, "New name", "synced")]
    assert days(person) == {"2024-06-10": 1000.4}


@pytest.mark.parametrize(("value", "shift", "length"), [(1002, 0, 0), (1000, 1001, -1001), (1000, 0, 1001)])
def test_what_differs_by_more_is_another_sample(both, value, shift, length):
    both([f.quantity(value, T0 + shift, MINUTE + length)], [x.record(1000, T0, MINUTE)])
    assert shown().count() == 2


def test_the_source_breaks_a_tie_wherever_it_stands_in_the_file(both):
    both([f.quantity(5, **f.WATCH)], [x.record(5, sourceName="Pocket"), x.record(5, sourceName="Wrist")])
    assert stored() == [(5, "Pocket", "imported"), (5, "Wrist", "synced")]


def test_an_imported_source_is_the_synced_one_of_its_name(both, reader):
    watch = {"sourceName": "Apple Watch", "sourceBundleID": "com.apple.health.w"}
    core = {"type": f.SLEEP, "unit": None, "sourceName": "Apple\xa0Watch"}
    both(
        [f.sleep(3, T0 + 2 * HOUR + 400, T0 + 6 * HOUR + 400, watch)],
        [
            x.record("HKCategoryValueSleepAnalysisAsleepCore", T0 + n * HOUR, length * HOUR, **core)
            for n, length in ((0, 2), (2, 4))
        ],
    )
    (night,) = reader.json("/v1/sleep/daily", **RANGE)["nights"]
    assert (night["asleepMinutes"], night["sources"]) == (360, 1)


def test_a_synced_workout_keeps_the_imported_route_until_it_has_its_own(both, phone, reader, load):
    run = f.workout(x.RUN_START + 300)
    both([run], [x.workout(x.route())], files=GPX)
    assert [w["uuid"].upper() for w in reader.json("/v1/workouts")["workouts"]] == [run["uuid"]]
    assert len(reader.json(f"/v1/workouts/{run['uuid']}/route")["points"]) == 3
    assert phone.send(f.route(run, x.RUN_START + 1000)) == {"routePoints": 1}
    load(x.workout(x.route()), files=GPX)
    assert [point["lat"] for point in reader.json(f"/v1/workouts/{run['uuid']}/route")["points"]] == [48]


def test_what_the_phone_deleted_does_not_come_back(both, phone, load):
    steps, run = f.quantity(5), f.workout(x.RUN_START)
    elements = x.record(5), x.workout(x.route())
    both([steps, run], elements, files=GPX)
    phone.send(f.deletion(steps), f.deletion(run))
    assert set(x.outcome(load(*elements, files=GPX)).values()) == {(0, 0, 1)}
    assert not shown().exists()
    phone.send(steps)
    assert x.outcome(load(x.record(5), x.record(5))) == {"Steps": (1, 1, 0)}


def test_the_phones_rings_figures_and_profile_win(both, person, reader):
    profile = {"profile": {"dateOfBirth": f.ms("1991-02-03"), "biologicalSex": "male"}}
    both([f.bucket(900), f.rings(moveKcal=1), profile], [x.me(), x.record(5), x.ring_day(2)])
    assert (days(person), RingDay.objects.get().move_kcal) == ({"2024-06-10": 900}, 1)
    assert reader.json("/v1/profile").items() >= profile["profile"].items()


def test_a_later_export_updates_ring_days_and_an_earlier_one_does_not(load):
    def exported(day, move):
        return load(x.tag("ExportDate", value=f"2024-06-{day} 12:00:00 +0000"), x.ring_day(move))

    exported(11, 100)
    later = exported(12, 450)
    exported(10, 50)
    assert RingDay.objects.get().move_kcal == 450
    undo.undo(later)
    assert RingDay.objects.get().move_kcal == 100


def test_reconciliation_never_sees_imported_rows(phone, load):
    load(x.record(5), x.ring_day(2))
    selection = {"type": f.STEPS, "from": T0, "to": T0 + f.DAY}
    assert phone.get("/v1/stats").json() == phone.get("/v1/digest", **selection).json() == []
    assert phone.get("/v1/uuids", **selection).json() == {"uuids": []}


def test_undo_leaves_only_what_was_synced(person, phone, load, reader):
    phone.send(f.quantity(1), f.workout(x.RUN_START), f.rings("2024-06-09"))
    before = row_counts()
    run = load(
        x.me(),
        x.record(1),
        x.record(7, sourceName="Not mine"),
        x.workout(x.route()),
        x.ring_day(2),
        files=GPX,
    )
    undo.undo(run)
    assert row_counts() == before | {"Import": 1, "ChangedDay": 4}
    assert days(person) == {"2024-06-10": 1}
    assert reader.json("/v1/profile")["dateOfBirth"] is None
    assert_equals_rebuild(person)


MEASUREMENT = st.tuples(
    st.integers(0, 5), st.sampled_from([0, 400, 999]), st.sampled_from([10, 20]), st.sampled_from("AB")
)


@settings(max_examples=40)
@given(st.lists(MEASUREMENT, max_size=12), st.data())
def test_any_order_of_syncs_and_imports_keeps_each_measurement_once(db, tmp_path, history, data):
    with transaction.atomic():
        phone = Phone(person := f.PersonFactory())
        path = x.export_zip(
            tmp_path, x.xml(*(x.record(v, T0 + s * 1000, sourceName=n) for s, _, v, n in history))
        )
        lines = [f.quantity(v, T0 + s * 1000 + part, sourceName=n) for s, part, v, n in history]
        for step in data.draw(st.permutations([None, None, *lines[: data.draw(st.integers(0, 12))]])):
            phone.send(step) if step else x.import_path(person, path)
        found = shown().values_list("start_us", "value", "source__name")
        assert sorted((t // 10**6 - T0 // 1000, v, n) for t, v, n in found) == sorted(
            (s, v, n) for s, _, v, n in history
        )
        transaction.set_rollback(True)


def test_a_type_beyond_the_catalog_ends_in_the_unit_that_the_phone_syncs(both, reader):
    odd = f"{f.Q}DistanceMadeUp"
    both(
        [f.quantity(1609.344, T0, type=odd, unit="m")],
        [x.record(1, T0, type=odd, unit="mi"), x.record(2, T0 + HOUR, type=odd, unit="mi")],
    )
    page = reader.json("/v1/samples", type=odd, **RANGE)
    assert (page["unit"], [sample["value"] for sample in page["samples"]]) == ("m", [1609.344, 3218.688])


def test_alike_records_that_are_only_inside_correlations_pair_one_to_one(both):
    meal = x.tag("Correlation", x.record(5))
    both([f.quantity(5, **f.WATCH)], [meal, meal])
    assert stored() == [(5, "Wrist", "imported"), (5, "Wrist", "synced")]


def test_an_ecg_is_known_by_its_start_alone(both):
    header = "Recorded Date,2024-06-10 09:00:00 +0000\nC,Rythme sinusal\nS,\nV,1\nD,Watch\nR,512 Hz\nU,µV\n"
    ecg = f.special("ecg", end=T0 + 9 * HOUR + 30_000)
    both([ecg], [], files={"electrocardiograms/ecg.csv": f"{header}1\n2\n"})
    assert shown().get().imported_by is None


@pytest.mark.parametrize(
    "statistics",
    [
        {"statisticsDetail": {f"{f.Q}DistanceSwimming": {"sum": 1500}}},
        {"statistics": {f"{f.Q}DistanceSwimming": 1500}},
    ],
)
def test_a_synced_swim_has_the_distance_of_its_statistics(both, reader, statistics):
    swim = f.workout(x.RUN_START, activityType="swimming", **statistics)
    both(
        [swim],
        [
            x.workout(
                workoutActivityType="HKWorkoutActivityTypeSwimming", totalDistance=1.5, totalDistanceUnit="km"
            )
        ],
    )
    assert [found["distanceM"] for found in reader.json("/v1/workouts")["workouts"]] == [1500]


CAFFEINE = f"{f.Q}DietaryCaffeine"


def exported_coffees(day, *apps):
    """The elements of an export in which each app has logged 80 mg in the same second."""
    coffees = [x.record(80, type=CAFFEINE, unit="mg", sourceName=app) for app in apps]
    return x.tag("ExportDate", value=f"2024-06-{day} 12:00:00 +0000"), *coffees


@pytest.mark.parametrize(("undone", "left"), [(0, 160), (1, 80)])
def test_two_apps_coffees_in_one_second_both_count_once_a_file_has_both(person, phone, load, undone, left):
    phone.send(f.quantity(80, T0 + 10 * HOUR, type=CAFFEINE, unit="mg", sourceName="A"))
    runs = [load(*exported_coffees(11, "B"))]
    # So far, B may be a new name of A.
    assert days(person, CAFFEINE) == {"2024-06-10": 80}
    runs.append(load(*exported_coffees(12, "A", "B")))
    assert days(person, CAFFEINE) == {"2024-06-10": 160}
    assert_equals_rebuild(person)

    undo.begin(runs[undone])
    undo.undo(runs[undone])
    assert days(person, CAFFEINE) == {"2024-06-10": left}
    assert_equals_rebuild(person)
