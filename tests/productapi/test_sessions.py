"""A workout counts once, however many apps recorded it."""

from datetime import timedelta
from itertools import permutations

import pytest
from django.utils import timezone

from accounts.models import Grant
from ingest import catalog
from ingest.importing import undo
from ingest.models import LeftOutOfBests, Workout
from productapi.analysis.sessions import Recording, by_session
from productapi.queries import sessions, training
from productapi.queries.ranges import Span
from tests.support import factories
from tests.support.bodies import connect, iso
from tests.support.clients import Phone, Reader
from tests.support.console import chart, logged_in, words
from tests.support.factories import DAY, HOUR, MINUTE, T0
from tests.support.mcp import call
from tests.support.takeouts import import_takeout, takeout_of
from tests.support.training import fastest, steady_route

START = T0 + 8 * HOUR


def recording(name, first_minute, last_minute, sport="running", km=None, **fields):
    start, end = first_minute * 60_000_000, last_minute * 60_000_000
    seconds, metres = (end - start) / 1e6, km and km * 1000
    plain = Recording(
        start, end, ord(name), name.encode(), sport, seconds, metres, None, True, False, False, 0, None, {}
    )
    return plain._replace(**fields)


# Each session is written as its recordings' names, with the one that counts first.
CASES = {
    "written three times": ("abc", [recording(name, 0, 30, km=5) for name in "abc"]),
    "a longer bare copy": ("ba", [recording("a", 0, 32, km=5.1), recording("b", 1, 30, km=5, route_id=1)]),
    "back to back": ("a b", [recording("a", 0, 30), recording("b", 29, 60)]),
    "a flat battery": ("ba", [recording("a", 0, 20, km=3, route_id=1), recording("b", 0, 60, km=9)]),
    "a copy across two runs": (
        "a bc",
        [recording("a", 0, 25), recording("b", 25, 60), recording("c", 0, 60)],
    ),
    "a triathlon and its legs": (
        "a bt c",
        [
            recording("t", 0, 150, "triathlon"),
            recording("a", 0, 30, "swimming"),
            recording("b", 33, 105, "cycling"),
            recording("c", 107, 150),
        ],
    ),
    "a triathlon and one leg": ("tc", [recording("t", 0, 150, "triathlon"), recording("c", 107, 150)]),
    "left running all day": (
        "ba c d",
        [
            recording("a", 0, 600, km=5.8, route_id=1),
            recording("b", 1, 30, km=5),
            recording("c", 200, 260, "yoga"),
            recording("d", 400, 430, km=4),
        ],
    ),
    "left running without distances": (
        "a b",
        [recording("a", 0, 600, "yoga"), recording("b", 300, 330, "yoga")],
    ),
    "a detected walk around a run": (
        "ba",
        [recording("a", 0, 50, "walking", 6, is_estimate=True), recording("b", 10, 40, km=5)],
    ),
    "a long detected walk, briefly recorded": (
        "ab",
        [recording("a", 0, 120, "walking", 9, is_estimate=True), recording("b", 10, 20, "walking", 0.8)],
    ),
    "no length": ("ab c", [recording("a", 0, 0), recording("b", 0, 0), recording("c", 1, 1)]),
}


@pytest.mark.parametrize("case", CASES)
def test_sessions_are_decided_by_time_in_any_order(case):
    expected, recordings = CASES[case]
    for arrived in permutations(recordings):
        names = [b"".join(row.uuid for row in session).decode() for session in by_session(arrived)]
        assert " ".join(names) == expected


def test_a_run_that_one_app_wrote_three_times_counts_once_everywhere(phone, reader, console, person):
    phone.send(*(factories.workout(totalDistanceMeters=5000) | factories.WATCH for _ in range(3)))
    listed = reader.json("/v1/workouts")["workouts"]
    (counted,) = [workout["uuid"] for workout in listed if "sameAs" not in workout]
    copies = [workout for workout in listed if workout.get("sameAs") == counted]
    assert len(copies) == 2
    assert reader.json(f"/v1/workouts/{copies[0]['uuid']}")["sameAs"] == counted

    (total,) = reader.json("/v1/training/totals")["totals"]
    assert (total["count"], total["distanceM"]) == (1, 5000)
    day = {"start_date": "2024-06-10", "end_date": "2024-06-10"}
    assert [workout["id"] for workout in call(reader, "list_workouts", **day)["workouts"]] == [counted]
    exported = reader.get("/v1/export", dataset="workouts", format="csv", start=T0, end=T0 + DAY)
    assert exported.getvalue().count(b"running") == 1
    assert words(console.get(f"/admin/people/{person.pk}/days/2024-06-10/")).count("Running") == 1
    drawn = chart(console, person, catalog.WORKOUT, period="week", until="2024-06-10")
    assert (drawn["headline"], drawn["series"][0]["values"][-1]) == ("1 in all", 1)


def test_a_session_has_the_best_of_its_recordings(phone, reader):
    tracked = factories.workout() | factories.PHONE
    with_pulse = factories.workout(START + 1000, totalEnergyKcal=300) | factories.WATCH
    bare = factories.workout(START - 1000, totalDistanceMeters=5400, duration=1802) | {"sourceName": "Strava"}
    phone.send(
        bare,
        tracked,
        with_pulse,
        steady_route(tracked, 3),
        factories.series(with_pulse, (START + MINUTE, 150)),
    )
    (counted,) = [workout for workout in reader.json("/v1/workouts")["workouts"] if "sameAs" not in workout]
    assert counted["uuid"].upper() == tracked["uuid"]
    assert (counted["distanceM"], counted["energyKcal"]) == (5400, 300)
    (pulse,) = reader.json(f"/v1/workouts/{tracked['uuid']}/series")["series"]
    assert pulse["points"] == [[START + MINUTE, 150]]
    assert reader.get(f"/v1/workouts/{bare['uuid']}/route", format="gpx").text.count("<trkpt") == 181
    assert fastest(reader)[5000] == pytest.approx(5000 / 3, abs=0.1)


def test_a_part_borrows_only_its_own_stretch_of_a_route(phone, reader):
    whole = factories.workout()
    part = factories.workout(duration=600) | {"end": START + 10 * MINUTE}
    phone.send(whole, part, steady_route(whole, 3))
    assert len(reader.json(f"/v1/workouts/{part['uuid']}/route")["points"]) == 61


def test_a_longer_bare_copy_keeps_the_bests_of_a_watch_that_ran_flat(phone, reader):
    watch = factories.workout(totalDistanceMeters=5400) | factories.WATCH
    bare = factories.workout(totalDistanceMeters=10_000, duration=3600) | {"end": START + HOUR}
    phone.send(watch, bare, steady_route(watch, 3))
    (total,) = reader.json("/v1/training/totals")["totals"]
    assert (total["count"], total["distanceM"]) == (1, 10_000)
    assert fastest(reader) == pytest.approx(
        {1000: 333.33, 1609.344: 536.45, 5000: 1666.67, 10_000: 3600}, abs=0.1
    )


@pytest.mark.parametrize("detected_sport", ["walking", "running"])
def test_a_recorded_run_beats_a_detected_workout(phone, reader, detected_sport):
    def exercise(sport, start, metres, method):
        times = {"start_time": iso(start), "end_time": iso("05:30")}
        origin = {"data_origin": f"com.example.{method}", "recording_method": method}
        return {"type": sport, "distance_meters": metres, "metadata": origin, **times}

    recorded = exercise("running", "05:00", 5000, "actively_recorded")
    connect(phone, exercise=[recorded, exercise(detected_sport, "04:59", 3900, "automatically_recorded")])
    (total,) = reader.json("/v1/training/totals")["totals"]
    assert (total["activityType"], total["count"], total["distanceM"]) == ("running", 1, 5000)


def test_a_workout_stays_out_of_bests_through_a_resend_and_a_takeout(phone, reader, console, person):
    honest, driven = factories.workout(START - DAY), factories.workout()
    phone.send(honest, driven, steady_route(honest, 2), steady_route(driven, 5))
    pk = Workout.objects.latest("start_us").pk
    path, choice = f"/admin/people/{person.pk}/workouts/", {"workout": pk, "bests": "leave_out"}
    viewer = logged_in(Grant.objects.create(login=factories.LoginFactory(), person=person).login)
    assert viewer.post(path, choice).status_code == 403
    assert fastest(reader)[1000] == pytest.approx(200)

    assert "This workout is left out of bests" in words(console.post(path, choice, follow=True))
    again = factories.workout(START + 400)
    phone.send(factories.deletion(driven))
    phone.send(again, steady_route(again, 5))
    assert fastest(reader)[1000] == pytest.approx(500)
    assert sum(week["count"] for week in reader.json("/v1/training/totals")["totals"]) == 2

    moved = factories.PersonFactory()
    for _ in range(2):
        import_takeout(moved, takeout_of(person))
    assert LeftOutOfBests.objects.filter(person=moved).count() == 1
    assert fastest(Reader(moved))[1000] == pytest.approx(500)

    elsewhere = Workout.objects.filter(person=moved).latest("start_us").pk
    assert "Nothing was changed" in words(console.post(path, {"workout": elsewhere}, follow=True))
    console.post(
        path, {"workout": Workout.objects.filter(person=person).latest("start_us").pk, "bests": "count"}
    )
    assert fastest(reader)[1000] == pytest.approx(200)


def test_undoing_a_takeout_counts_a_workout_in_bests_again(phone, console, person):
    run, other = factories.workout(), factories.PersonFactory()
    for sender in (phone, Phone(other)):
        sender.send(run, steady_route(run, 5))
    choice = {"workout": Workout.objects.get(person=person).pk, "bests": "leave_out"}
    console.post(f"/admin/people/{person.pk}/workouts/", choice)
    imported = import_takeout(other, takeout_of(person))
    assert fastest(Reader(other)) == {}
    undo.undo(imported)
    assert fastest(Reader(other))[1000] == pytest.approx(200)


def test_the_summary_and_a_spreadsheet_count_a_session_once(phone, reader, console, person):
    yesterday = timezone.now() - timedelta(days=1)
    start = int(yesterday.timestamp()) * 1000
    phone.send(*(factories.workout(start, totalDistanceMeters=5000) | factories.WATCH for _ in range(3)))
    assert reader.json("/v1/summary", format="json")["workouts"]["count"] == 1
    dates = {"since": (yesterday - timedelta(days=1)).date(), "until": timezone.now().date()}
    query = {"what": "workouts:", "format": "spreadsheet", **dates}
    assert console.get(f"/admin/people/{person.pk}/download/", query).getvalue().count(b"Running") == 1


def test_zones_follow_heart_rate_that_arrives_for_the_middle_day(phone, person):
    start = factories.ms("2024-06-10T20:00:00+00:00")
    phone.send(factories.workout(start, activityType="hiking") | {"end": start + 36 * HOUR})
    assert [figures.heart for figures in training.figures_of(person).values()] == [{}]
    phone.send(factories.quantity(120, start + 16 * HOUR, 0, type=catalog.HEART_RATE))
    assert [figures.heart for figures in training.figures_of(person).values()] == [{120: 120}]


def test_a_span_without_a_workout_loads_no_sessions(person, phone, django_assert_max_num_queries):
    phone.send(factories.workout(START))
    with django_assert_max_num_queries(1):
        assert sessions.within(person, Span.from_ms(T0, START)) == []
    assert len(sessions.within(person, Span.from_ms(START, START + 1))) == 1
