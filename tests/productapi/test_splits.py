"""Splits, climb and bests of recordings that are late, noisy, scrambled or missing."""

import random

import pytest

from ingest import catalog
from ingest.models import Workout, WorkoutFigures
from productapi.queries import training
from tests.support import exports, factories
from tests.support.console import words
from tests.support.factories import DAY, HOUR, T0
from tests.support.training import DEGREE, fastest

START = T0 + 8 * HOUR


def workout(metres, seconds, start=START, **detail):
    detail = {"totalDistanceMeters": metres, "duration": seconds, **detail}
    return factories.workout(start, **detail) | factories.WATCH | {"end": start + 1000 * seconds}


def route(run, times, metres=lambda time: 3 * time, altitude=lambda time: 100):
    """A route to the north, by default at 3 m a second."""
    points = [
        {"t": run["start"] + 1000 * time, "lat": metres(time) / DEGREE, "lon": 0, "alt": altitude(time)}
        for time in times
    ]
    return {"route": {"workoutUUID": run["uuid"], "points": points}}


def scrambled_route(run):
    noise = random.Random(1)
    return route(run, range(1801), lambda time: 3 * time + noise.gauss(0, 20))


def distances(lengths, seconds=10):
    fields = {"type": catalog.WALKING_DISTANCE, **factories.WATCH}
    return [
        factories.quantity(metres, START + 1000 * seconds * number, 1000 * seconds, **fields)
        for number, metres in enumerate(lengths)
    ]


def column(reader, name):
    (listed,) = reader.json("/v1/workouts")["workouts"]
    return [split[name] for split in reader.json(f"/v1/workouts/{listed['uuid']}/splits")["splits"]]


def page_of_the_workout(console):
    return console.get(f"/admin/workouts/{Workout.objects.get().pk}/")


def test_a_route_that_is_a_little_long_is_scaled_to_the_workouts_distance(phone, reader):
    phone.send(run := workout(2000, 700), route(run, range(701)))
    assert column(reader, "distanceM") == pytest.approx([1000, 1000])
    assert column(reader, "durationS") == pytest.approx([350, 350])


def test_a_route_that_starts_25_seconds_late_keeps_its_best(phone, reader):
    # Too long for its totals to stand for 10 km, so the best comes from the route.
    phone.send(run := workout(10_800, 2700), route(run, range(25, 2701, 5), lambda time: 4 * time))
    assert column(reader, "durationS") == pytest.approx([250] * 10 + [200])
    assert fastest(reader)[10_000] == pytest.approx(2500)


def test_samples_stand_in_for_a_route_that_starts_very_late(phone, reader):
    run = workout(5100, 1700)
    phone.send(run, *distances([30] * 170), route(run, range(1010, 1701)))
    assert column(reader, "distanceM") == pytest.approx([1000] * 5 + [100])
    assert column(reader, "climbM") == [None, None, None, 0, 0, 0]


def test_samples_stand_in_for_a_scrambled_route(phone, reader):
    phone.send(run := workout(5400, 1800), *distances([40] * 90 + [20] * 90), scrambled_route(run))
    assert column(reader, "durationS") == pytest.approx([250, 250, 250, 350, 500, 200])


def test_a_scrambled_route_alone_gives_no_splits_and_the_page_says_so(phone, reader, console):
    phone.send(run := workout(5400, 1800), scrambled_route(run))
    assert column(reader, "distanceM") == [] and fastest(reader) == {}
    page = page_of_the_workout(console)
    assert "There are no splits" in words(page) and "polyline" in page.text and "Slower" not in page.text


def test_a_treadmill_run_of_4_km_holds_no_5_km_best(phone, reader):
    phone.send(workout(4000, 1440), *distances([6400 / 144] * 144))
    assert column(reader, "durationS") == pytest.approx([360] * 4)
    assert fastest(reader) == pytest.approx({1000: 360, 1609.344: 579.36})


def test_samples_of_part_of_a_run_are_not_stretched_into_a_record(phone, reader):
    phone.send(workout(6000, 2000), *distances([30] * 120))
    assert column(reader, "distanceM") == [] and fastest(reader) == {}


def test_one_sample_of_the_whole_run_makes_no_splits(phone, reader):
    phone.send(workout(1800, 600), *distances([1800], 600))
    assert column(reader, "distanceM") == []


@pytest.mark.parametrize(
    ("metres", "seconds", "bests"),
    [
        (5100, 1530, {5000: 1500}),
        (4990, 1497, {5000: 1500}),
        (4900, 1470, {}),
        (6000, 1800, {}),
        (5000, 300, {}),
    ],
)
def test_a_run_with_only_totals_counts_for_a_best_of_about_its_length(phone, reader, metres, seconds, bests):
    phone.send(workout(metres, seconds))
    assert fastest(reader) == pytest.approx(bests)


@pytest.mark.parametrize(("duration", "times"), [(760, [310, 250, 200]), (700, [250, 250, 200])])
def test_a_motion_pause_is_left_out_only_if_the_duration_leaves_it_out(phone, reader, duration, times):
    events = [
        {"type": "motionPaused", "start": START + 100_000},
        {"type": "motionResumed", "start": START + 160_000},
    ]
    run = workout(2800, 760, duration=duration, events=events)
    phone.send(run, route(run, range(761), lambda time: 4 * (min(time, 100) + max(time - 160, 0))))
    assert column(reader, "durationS") == pytest.approx(times)


def test_a_pause_without_events_comes_off_the_stop_and_makes_no_record(phone, reader):
    run = workout(3000, 1350, duration=750)
    phone.send(run, route(run, range(1351), lambda time: 4 * (min(time, 100) + max(time - 700, 0))))
    assert column(reader, "durationS") == pytest.approx([250] * 3)
    assert fastest(reader)[1000] == pytest.approx(250)


def test_points_that_share_a_second_keep_their_distance(load, reader):
    points = ""
    for second in range(1801):
        # Every hundredth point has the time of the one before.
        written = second - 1 if second % 100 == 50 else second
        time = f"2024-06-10T08:{written // 60:02}:{written % 60:02}Z"
        points += f'<trkpt lat="{3 * second / DEGREE:.9f}" lon="0"><time>{time}</time></trkpt>'
    gpx = f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"
    load(
        exports.workout(exports.route(), duration=30, durationUnit="min"),
        files={"workout-routes/run.gpx": gpx},
    )
    assert sum(column(reader, "distanceM")) == pytest.approx(5400)
    assert fastest(reader)[5000] == pytest.approx(5000 / 3, abs=0.05)


def test_noise_adds_next_to_no_climb_to_a_hill_of_100_m(phone, reader):
    noise, errors = random.Random(1), [0.0]
    for _ in range(3000):
        errors.append(0.9 * errors[-1] + noise.gauss(0, 1))
    run = workout(9000, 3000)
    phone.send(run, route(run, range(3001), altitude=lambda time: 100 + min(time / 10, 100) + errors[time]))
    assert sum(column(reader, "climbM")) == pytest.approx(100, abs=15)


@pytest.mark.parametrize(
    "altitude",
    [
        lambda time: 0 if time in (150, 450, 750) else 400,
        lambda time: 0 if 150 < time < 300 else 4,
        lambda time: 1258 if time < 60 else 2254,
    ],
    ids=["dropouts", "a long dropout by the sea", "a correction"],
)
def test_a_fault_of_the_altimeter_adds_no_climb(phone, reader, altitude):
    phone.send(run := workout(3000, 1000), route(run, range(1001), altitude=altitude))
    assert column(reader, "climbM") == [0, 0, 0]


def test_yoga_has_no_splits_or_speed_and_its_longest_is_by_time(phone, reader, console, person):
    phone.send(workout(60, 1800, activityType="yoga"), *distances([20] * 3, 600))
    assert column(reader, "distanceM") == []
    page = words(page_of_the_workout(console))
    assert "Duration" in page and "Speed" not in page and "Splits" not in page
    listed = words(console.get(f"/admin/people/{person.pk}/workouts/"))
    assert "Yoga" in listed and "mph" not in listed and "km/h" not in listed
    phone.send(workout(10, 3600, START + DAY, activityType="yoga"))
    (longest,) = reader.json("/v1/training/bests")["bests"]
    assert (longest["durationS"], longest["distanceM"]) == (3600, None)


def test_figures_that_an_earlier_release_stored_are_calculated_again(person, phone, reader):
    phone.send(workout(1000, 360))
    training.calculate_some(person, 1)
    assert WorkoutFigures.objects.update(figures='{"bests":[225.0,362.1,1125.0]}') == 1
    assert fastest(reader) == {1000: 360}
