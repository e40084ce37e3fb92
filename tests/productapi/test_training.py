import pytest

from accounts.models import Grant, Person
from ingest import catalog
from ingest.models import Workout, WorkoutFigures
from pulshealth.server.figures import calculate_when_quiet
from tests.support import factories as f
from tests.support.console import in_order, logged_in, words
from tests.support.factories import DAY, HOUR, MINUTE, T0
from tests.support.mcp import call
from tests.support.training import fastest, steady_route


def splits(reader, run, **params):
    return [
        list(one.values()) for one in reader.json(f"/v1/workouts/{run['uuid']}/splits", **params)["splits"]
    ]


def test_totals_count_a_session_of_two_apps_once(phone, reader):
    phone.send(
        f.workout(totalDistanceMeters=5000, totalEnergyKcal=300) | f.WATCH,
        f.workout(T0 + 8 * HOUR + MINUTE, totalDistanceMeters=5100) | f.PHONE,
        f.workout(T0 + 6 * DAY, totalDistanceMeters=3000),
        f.workout(T0 + 7 * DAY, activityType="yoga"),
    )
    found = reader.json("/v1/training/totals", start=T0, end=T0 + 9 * DAY, every="week")["totals"]
    assert [list(one.values()) for one in found] == [
        [T0, T0 + 7 * DAY, "running", 2, 3600, 8000, 300],
        [T0 + 7 * DAY, T0 + 9 * DAY, "yoga", 1, 1800, None, None],
    ]
    assert len(reader.json("/v1/training/totals", activityType="yoga")["totals"]) == 1
    (year,) = call(reader, "get_training_totals", activity="running")["totals"]
    assert (year["first_day"], year["distance_km"]) == ("2024-01-01", 8)


def test_bests_follow_a_late_route_and_a_deletion(phone, reader):
    slow, quick = f.workout(), f.workout(T0 + DAY)
    phone.send(slow, quick, steady_route(slow, 2))
    assert fastest(reader) == pytest.approx({1000: 500, 1609.344: 804.67})
    phone.send(steady_route(quick, 4, 300))
    assert fastest(reader) == pytest.approx({1000: 250, 1609.344: 804.67})
    phone.send(steady_route(quick, 4))
    assert fastest(reader) == pytest.approx({1000: 250, 1609.344: 402.34, 5000: 1250})
    assert call(reader, "get_training_bests")["bests"][2]["time"] == "20:50"
    phone.send(f.deletion(quick))
    assert (
        fastest(reader) == pytest.approx({1000: 500, 1609.344: 804.67})
        and WorkoutFigures.objects.count() == 1
    )


def test_the_job_worker_calculates_ahead_once_the_phone_is_quiet(phone, monkeypatch):
    for name in ("_seen", "_done"):
        monkeypatch.setattr(f"pulshealth.server.figures.{name}", {})
    phone.send(run := f.workout(), steady_route(run, 3))
    calculate_when_quiet()
    assert not WorkoutFigures.objects.exists()
    calculate_when_quiet()
    assert WorkoutFigures.objects.exists()


@pytest.mark.parametrize("climb", [90, "9000 cm"])
def test_splits_leave_out_a_pause_and_add_up_to_the_watchs_climb(phone, reader, climb):
    events = [
        {"type": kind, "start": T0 + 8 * HOUR + n * MINUTE} for kind, n in (("pause", 10), ("resume", 20))
    ]
    run = f.workout(events=events, duration=1200) | {"metadata": {"HKElevationAscended": climb}}
    phone.send(
        run, steady_route(run, 2.5), f.series(run, *((run["start"] + n * MINUTE, 140) for n in range(30)))
    )
    first, last = splits(reader, run, meters=2000)
    assert first + last == pytest.approx([2000, 800, 60, 140, 1000, 400, 30, 140], rel=0.02)
    assert reader.get(f"/v1/workouts/{run['uuid']}/splits", meters="nan").status_code == 400


def test_without_a_route_one_sources_distance_samples_count(phone, reader):
    run, walked = f.workout() | f.WATCH, {"type": catalog.WALKING_DISTANCE}
    phone.send(
        run,
        *(f.quantity(500, run["start"] + n * 3 * MINUTE, 3 * MINUTE, **walked, **f.WATCH) for n in range(3)),
        *(f.quantity(99, run["start"] + n * MINUTE, MINUTE, **walked, **f.PHONE) for n in range(9)),
    )
    assert splits(reader, run) == [[1000, 360, None, None], [500, 180, None, None]]


def test_the_pages_say_where_the_zones_come_from_and_show_no_place_to_a_viewer(console, person, phone):
    run = f.workout(totalDistanceMeters=5400)
    beats = [(run["start"] + n * MINUTE, 100 if n < 10 else 170) for n in range(30)]
    phone.send(
        run, steady_route(run, 3), f.series(run, *beats), {"profile": {"dateOfBirth": f.ms("1984-01-01")}}
    )
    path = f"/admin/workouts/{Workout.objects.get().pk}/"
    in_order(
        words(console.get(path)), "5:33 /km", "under 108 10:00", "162 or more 20:00", "180 bpm, estimated"
    )
    Person.objects.update(max_heart_rate=200)
    viewer = logged_in(Grant.objects.create(login=f.LoginFactory(), person=person).login)
    in_order(words(page := viewer.get(path)), "160 to 179 20:00", "200 bpm, as set", "Splits")
    assert "polyline" not in page.text
    listed = viewer.get(
        f"/admin/people/{person.pk}/workouts/?every=year&year=2024", headers={"Accept-Language": "en-US"}
    )
    in_order(words(listed), "2024 1 30 min 3.36 mi 591 ft", "Fastest 5 km 27:47 8:56 /mi", "Longest: Running")
