from xml.etree import ElementTree

import pytest

from tests.support import factories as f
from tests.support.factories import DAY, HOUR, MINUTE, T0

POWER = f"{f.Q}RunningPower"


def test_list_is_newest_first_then_by_uuid_and_can_be_filtered(phone, reader):
    old = f.workout(T0, activityType="yoga")
    low, high = (f.workout(T0 + DAY, digit + f.new_uuid()[1:]) for digit in "0F")
    phone.send(low, old, high)

    def listed(**params):
        return [workout["uuid"].upper() for workout in reader.json("/v1/workouts", **params)["workouts"]]

    assert listed() == [high["uuid"], low["uuid"], old["uuid"]]
    assert listed(limit=1, offset=1) == [low["uuid"]]
    assert listed(activityType="yoga") == listed(end=T0 + DAY) == [old["uuid"]]
    assert listed(start=T0 + 1) == [high["uuid"], low["uuid"]]


def test_detail_has_everything_with_whole_times(phone, reader):
    run = f.workout(
        T0,
        totalDistanceMeters=5000.5,
        statistics={f.PULSE: 150},
        statisticsDetail={f.PULSE: {"min": 90, "avg": 150, "max": 170}, f.STEPS: None},
        events=[{"type": "lap", "start": T0 + 0.9, "end": T0 + 1000.9, "metadata": {"n": 1}}],
        activities=[{"activityType": "running", "start": T0 + 0.5, "duration": 60}],
    )
    phone.send(f.route(run, T0), f.series(run, (T0, 200), type=POWER), f.series(run, (T0, 100)))
    phone.send(run | f.WATCH | {"metadata": {"HKIndoorWorkout": False}})
    assert reader.json(f"/v1/workouts/{run['uuid']}") == {
        "uuid": run["uuid"].lower(),
        "activityType": "running",
        "start": T0,
        "end": T0 + 30 * MINUTE,
        "durationS": 1800,
        "distanceM": 5000.5,
        "energyKcal": None,
        "hasRoute": True,
        "availableMetrics": [f.PULSE, POWER],
        "statisticsDetail": {f.PULSE: {"min": 90, "avg": 150, "max": 170}},
        "statistics": {f.PULSE: 150},
        "events": [{"type": "lap", "start": T0, "end": T0 + 1000, "metadata": {"n": 1}}],
        "activities": [{"activityType": "running", "start": T0, "duration": 60}],
        "source": "Wrist",
        "device": "Apple Watch",
        "metadata": {"HKIndoorWorkout": False},
    }


def test_a_sample_of_another_kind_is_no_workout(phone, reader):
    phone.send(steps := f.quantity(1))
    assert reader.get(f"/v1/workouts/{steps['uuid']}").json() == {"error": "workout not found"}


@pytest.mark.parametrize(
    ("most", "expected"),
    [
        (1, [(0, 0)]),
        (2, [(0, 0), (6000, 36)]),
        # Five inner points in two buckets: 1, 4 and 9, 16, 25.
        (4, [(0, 0), (1500, 2.5), (4000, 50 / 3), (6000, 36)]),
        (7, [(n * 1000, n * n) for n in range(7)]),
    ],
)
def test_series_keeps_its_ends_and_averages_between(phone, reader, most, expected):
    run = f.workout(T0)
    phone.send(
        run, f.series(run, *((T0 + n * 1000, n * n) for n in range(7))), f.series(run, (T0, 1), type=POWER)
    )
    (stream,) = reader.json(f"/v1/workouts/{run['uuid']}/series", maxPoints=most, types=f.PULSE)["series"]
    assert (stream["unit"], stream["totalPoints"]) == ("count/min", 7)
    assert [(time - T0, value) for time, value in stream["points"]] == expected
    everything = reader.json(f"/v1/workouts/{run['uuid']}/series", maxPoints=9999)
    assert (everything["maxPoints"], len(everything["series"])) == (5000, 2)


def test_route_as_json_and_gpx(phone, reader):
    run = f.workout(T0, activityType="<run&\x0b>")
    points = [
        {"t": T0 + HOUR, "lat": 51.5, "lon": 0.00001, "alt": 12.5, "hAcc": 3},
        {"t": T0 + 1.5, "lat": 51, "lon": -1},
    ]
    phone.send(run, {"route": {"workoutUUID": run["uuid"], "points": points}})
    path = f"/v1/workouts/{run['uuid']}/route"
    assert reader.json(path)["points"][1] == points[0] | dict.fromkeys(["vAcc", "speed", "course"])
    gpx = ElementTree.fromstring(reader.get(path, format="gpx").content)
    assert gpx.findtext("{*}trk/{*}name") == "<run&>"
    assert [
        (p.get("lon"), p.findtext("{*}ele"), p.findtext("{*}time")) for p in gpx.iterfind(".//{*}trkpt")
    ] == [
        ("-1.0", None, "2024-06-10T00:00:00.001Z"),
        ("0.00001", "12.5", "2024-06-10T01:00:00.000Z"),
    ]
