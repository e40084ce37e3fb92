from uuid import UUID

import pytest

from tests.support import factories as f
from tests.support.routes import RANGE, every_route, text_of

SAMPLES = {"type": f.STEPS, **RANGE}


@pytest.mark.parametrize(
    ("path", "params", "name"),
    [
        ("/v1/profile", {"user": "me"}, "user"),
        ("/v1/metrics/latest", {"types": " , "}, "types"),
        ("/v1/metrics/latest", {"types": ",".join(map(str, range(51)))}, "types"),
        ("/v1/activity/summary", {"end": 5}, "start"),
        ("/v1/activity/summary", {"start": 5, "end": ""}, "end"),
        ("/v1/activity/summary", {"start": 5, "end": 5}, "end"),
        ("/v1/activity/summary", {"start": "1.0", "end": 5}, "start"),
        ("/v1/activity/summary", {"start": "１", "end": 5}, "start"),
        ("/v1/activity/summary", {"start": 1, "end": 2**63}, "end"),
        ("/v1/workouts", {"limit": 0}, "limit"),
        ("/v1/workouts", {"offset": -1}, "offset"),
        ("/v1/workouts", {"offset": 10**30}, "offset"),
        ("/v1/workouts", {"activityType": "a\0"}, "activityType"),
        ("/v1/workouts/123", {}, "uuid"),
        (f"/v1/workouts/{UUID(int=1)}/series", {"maxPoints": 0}, "maxPoints"),
        ("/v1/samples", SAMPLES | {"type": "Nonsense"}, "type"),
        ("/v1/samples", SAMPLES | {"type": "HKWorkoutTypeIdentifier"}, "type"),
        ("/v1/samples", SAMPLES | {"cursor": "next"}, "cursor"),
        ("/v1/samples", SAMPLES | {"cursor": "0" * 48, "offset": 1}, "cursor"),
        ("/v1/samples", SAMPLES | {"include": "all"}, "include"),
        ("/v1/activity/summary", {"start": "2024-13-01", "end": 5}, "start"),
        ("/v1/activity/summary", {"start": "10/06/2024", "end": 5}, "start"),
        ("/v1/changes", {"cursor": "next"}, "cursor"),
        ("/v1/metrics/buckets", {"types": f.STEPS, "every": "decade", **RANGE}, "every"),
        ("/v1/metrics/buckets", {"types": f.SLEEP, "every": "hour", **RANGE}, "every"),
        ("/v1/metrics/buckets", {"types": "HKWorkoutTypeIdentifier", **RANGE}, "types"),
        ("/v1/export", {"format": "csv", "dataset": "sleep", "end": 5}, "start"),
        ("/v1/summary", {"range": "8d"}, "range"),
        ("/v1/summary", {"format": "api"}, "format"),
        ("/v1/export", {"dataset": "sleep", **RANGE}, "format"),
        ("/v1/export", {"format": "csv", "dataset": "samples", **RANGE}, "type"),
        ("/v1/export", {"format": "csv", "dataset": "daily_metrics", **RANGE}, "types"),
    ],
)
def test_bad_parameter_is_named(reader, path, params, name):
    response = reader.get(path, **params)
    assert response.status_code == 400
    assert response.json()["error"].startswith(f"{name} ")


@pytest.mark.parametrize(
    ("path", "params", "days"),
    [
        ("/v1/samples", SAMPLES, 31),
        ("/v1/metrics/buckets", {"types": f.STEPS, "every": "hour"}, 31),
        ("/v1/sleep/daily", {}, 366),
        ("/v1/state-of-mind", {}, 366),
        ("/v1/export", {"format": "csv", "dataset": "samples", **SAMPLES}, 31),
        ("/v1/export", {"format": "csv", "dataset": "workouts"}, 366),
    ],
)
def test_range_caps(reader, path, params, days):
    longest = params | {"start": f.T0, "end": f.T0 + days * f.DAY}
    text_of(response := reader.get(path, **longest))
    assert response.status_code == 200
    assert f"{days} days" in reader.get(path, **longest | {"start": f.T0 - 1}).json()["error"]


def test_a_month_with_an_extra_hour_is_within_the_cap(person, reader):
    person.time_zone = "Europe/Paris"
    person.save()
    start, end = f.ms("2024-10-01", "Europe/Paris"), f.ms("2024-11-01", "Europe/Paris")
    assert end - start == 31 * f.DAY + f.HOUR
    assert reader.get("/v1/samples", type=f.STEPS, start=start, end=end).status_code == 200
    assert reader.get("/v1/samples", type=f.STEPS, start=start, end=end + 1).status_code == 400


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_ranges_at_the_ends_of_time_are_no_fault(person, phone, reader, zone):
    lines = f.one_of_everything()
    phone.send(*lines, timeZoneID=zone)
    for start, end in [(-(2**63), 2**63 - 1), (-(2**63), 1 - 2**63), (2**63 - 2, 2**63 - 1)]:
        for path, params in every_route(lines).items():
            text_of(response := reader.get(path, **params | {"start": start, "end": end, "offset": 2**62}))
            assert response.status_code in (200, 400), path
    assert len(reader.json("/v1/activity/summary", start=-(2**63), end=2**63 - 1)["days"]) == 1


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2024-06-10", [1, 2, 3]),
        ("2024-06-10T01:00", [2, 3]),
        ("2024-06-10 01:00:00.001", [3]),
        ("2024-06-09T23:00Z", [2, 3]),
        ("2024-06-10T03:00:00+03:00", [3]),
        ("2024-06-10T03:00:00 03:00", [3]),
        ("0001-01-01", [0, 1, 2, 3]),
    ],
)
def test_iso_times_are_in_the_persons_zone_unless_they_have_an_offset(phone, reader, start, expected):
    midnight = f.ms("2024-06-10", "Europe/Paris")
    lines = [line for n in range(5) for line in f.pressure(100 + n, 80, midnight + (n - 1) * f.HOUR)]
    phone.send(*lines, timeZoneID="Europe/Paris")
    found = reader.json("/v1/blood-pressure", start=start, end="2024-06-10T03:00")["readings"]
    assert [reading["systolic"] - 100 for reading in found] == expected


@pytest.mark.parametrize("name", ["steps", "HKQuantityTypeIdentifierStepsCount", "stepcount"])
def test_an_unknown_type_gets_the_nearest_names(reader, name):
    for path, more in (
        ("/v1/metrics/buckets", RANGE),
        ("/v1/export", {"dataset": "all_samples", "format": "csv"}),
    ):
        response = reader.get(path, types=name, **more)
        assert (response.status_code, f"did you mean {f.STEPS}" in response.json()["error"]) == (400, True)
