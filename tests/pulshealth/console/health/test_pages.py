import html
import re
from datetime import timedelta

import pytest
from django.contrib import admin
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.models import HistoryEntry, Person, Token
from ingest import models
from ingest.models import TimeContext
from tests.support import factories as f
from tests.support.clients import Reader
from tests.support.console import chart, words
from tests.support.factories import DAY, HOUR, T0
from tests.support.routes import text_of


def test_an_empty_home_walks_through_the_first_steps(console, settings):
    assert "Add a person" in words(console.get("/admin/"))
    for name in ("First", "Second"):
        assert "/pair/" in console.post("/admin/accounts/person/add/", {"label": name})["Location"]
    assert [person.uuid == settings.PULS_USER_ID for person in Person.objects.all()] == [True, False]


def test_a_card_shows_today(console, phone):
    today = timezone.now().date().isoformat()
    start = f.ms(today)
    phone.send(
        f.quantity(1234, start),
        f.sleep(3, start - HOUR, start + 6.5 * HOUR),
        f.rings(today, moveKcal=250, moveGoalKcal=500),
    )
    page = words(console.get("/admin/"))
    for expected in ("Steps 1,234 so far today", "7 h 30 min last night", "no backup yet"):
        assert expected in page
    assert "Move 250 / 500 kcal" in words(console.get(f"/admin/people/{phone.person.pk}/"))
    assert not re.search(r"silent|refused,|\d devices", page)


def test_warnings_in_plain_words(console, phone):
    phone.send(deviceID="one")
    for _ in range(3):
        phone.send(deviceID="two")
    phone.send(deviceID="takeout")
    phone.post(b"{}")
    Token.objects.update(label="Blue", last_seen=timezone.now() - timedelta(hours=15))
    page = words(console.get("/admin/"))
    for expected in (
        "Blue has been silent for 15 hours",
        "A batch was refused",
        "batchID",
        "2 devices are syncing",
    ):
        assert expected in page


def test_a_chart_agrees_with_the_api_and_has_gaps(console, person, phone):
    fat = f"{f.Q}BodyFatPercentage"
    phone.send(
        f.quantity(100), f.quantity(0, T0 - DAY), f.quantity(301, T0 - 3 * DAY), f.quantity(0.25, type=fat)
    )
    week = chart(console, person, f.STEPS, period="week", until="2024-06-10")
    assert week["series"][0]["values"] == [None, None, None, 301, None, 0, 100]
    assert (week["labels"][-1], week["headline"]) == ("10 Jun", "133.7 a day")
    # 10 June 2024 is a Monday.
    assert chart(console, person, f.STEPS, period="year", until="2024-06-10")["series"][0]["values"][-3:] == [
        None,
        150.5,
        100,
    ]
    percent = chart(console, person, fat, period="all")
    assert (percent["unit"], percent["series"][0]["values"][0]) == ("%", 25)


def test_the_sleep_chart_is_in_hours_without_naps(console, person, phone):
    phone.send(
        f.sleep(3, T0, T0 + 5 * HOUR),
        f.sleep(4, T0 + 5 * HOUR, T0 + 6 * HOUR),
        f.sleep(3, T0 + 14 * HOUR, T0 + 15 * HOUR),
    )
    series = chart(console, person, f.SLEEP, until="2024-06-10")["series"]
    assert {one["name"]: one["values"][-1] for one in series} == {"Deep": 1, "Core": 5}


def test_a_night_without_a_watch_shows_as_time_in_bed(console, person, phone):
    today = f.ms(timezone.now().date().isoformat())
    phone.send(f.sleep(3, today - DAY, today - DAY + 5 * HOUR), f.sleep(0, today, today + 7 * HOUR, f.PHONE))
    series = chart(console, person, f.SLEEP)["series"]
    assert {one["name"]: one["values"][-2:] for one in series} == {"Core": [5, None], "In bed": [None, 7]}
    assert re.search(r"Sleep 7 h 00 min in bed last night", words(console.get("/admin/")))


def test_entries_are_counted_by_local_day(console, person, phone):
    phone.send(*(f.workout(T0 + hours * HOUR) for hours in (-10, -9, 14, 15)), timeZoneID="Asia/Tokyo")
    drawn = chart(console, person, "HKWorkoutTypeIdentifier", period="week", until="2024-06-10")
    assert (drawn["series"][0]["values"][-3:], drawn["headline"]) == ([None, 1, 2], "3 in all")


def test_imports_can_be_filtered_by_date(console, load):
    name = load().file_name
    for since, until, shown in [("0001-01-01", "9999-12-31", True), ("2020-01-01", "2020-12-31", False)]:
        assert (name in console.get("/admin/ingest/import/", {"since": since, "until": until}).text) is shown


@pytest.mark.parametrize(
    "path",
    [
        *(f"ingest/sample/?{name}={10**30}" for name in ("person", "type", "source")),
        *(f"{name}/{10**30}/" for name in ("workouts", "ecgs", "people")),
        *(f"ingest/workout/{10**30}/{page}/" for page in ("change", "history")),
        *("accounts/token/?kind__exact=%00", "accounts/person/?label=%00", "auth/user/?username=%00"),
        "search/?s=a&extended=1&page=x",
    ],
)
def test_a_mistyped_address_is_no_server_error(console, person, path):
    assert console.get(f"/admin/{path}", follow=True).status_code in (200, 400, 404)


@pytest.mark.parametrize("start", [T0, -62_135_500_000_000, 253_402_200_000_000])
def test_every_type_has_a_page_in_every_period(console, person, phone, start):
    phone.send(f.quantity(1e308, type="Odd"), *f.one_of_everything(start=start), timeZoneID="Asia/Kathmandu")
    base = f"/admin/people/{person.pk}/"
    links = re.findall(r'href="(types/\d+/)"', console.get(base).text)
    assert len(links) == 10
    for link in links:
        assert console.get(base + link, {"period": "all"}).status_code == 200
        for params in ({"period": "all"}, {"period": "year", "until": "0001-01-01"}, {"until": "nonsense"}):
            assert console.get(f"{base}{link}chart/", params).status_code == 200


def test_a_workouts_page(console, phone):
    lap = {"type": "lap", "start": T0, "end": T0 + 305_000}
    run = f.workout(T0, totalDistanceMeters=6000, events=[lap])
    phone.send(run, f.route(run, T0, T0 + 1, T0 + 2), f.series(run, (T0, 99)), timeZoneID="Asia/Tokyo")
    path = f"/admin/workouts/{models.Workout.objects.get().pk}/"
    for expected in ("Mon 10 Jun 2024, 09:00", "6 km", "5:00 /km", "Lap 1 0:00 5:05", "Heart Rate"):
        assert expected in words(console.get(path))
    assert console.get(path + "gpx/").text.count("<trkpt") == 3


def test_a_download_has_no_cap_on_its_range(console, person, phone):
    phone.send(f.quantity(7), f.quantity(8, T0 - 900 * DAY))
    asked = {"dataset": "samples", "format": "csv", "since": "2020-01-01", "until": "2024-06-10"}
    path = f"/admin/people/{person.pk}/download/"
    assert "Choose the type" in words(console.get(path, asked))
    assert len(text_of(console.get(path, asked | {"type": f.STEPS})).splitlines()) == 3


def test_a_secret_shows_once_and_the_history_says_who_did_what(console, person):
    secret = re.search(
        r'id="secret">(\w+)',
        console.post("/admin/accounts/token/add/", {"person": person.pk, "label": "Old"}).text,
    )[1]
    path = f"/admin/accounts/token/{Token.objects.get().pk}/"
    console.post(path + "change/", {"label": "New"})
    assert "Yes, revoke" in words(console.post(path + "revoke/"))
    assert Reader(secret=secret).get("/v1/profile").status_code == 200
    console.post(path + "revoke/", {"confirmed": "yes"})
    assert Reader(secret=secret).get("/v1/profile").status_code == 401
    assert [entry.what[:7] for entry in HistoryEntry.objects.order_by("id")] == [
        "Issued ",
        "Label i",
        "Revoked",
    ]
    for page in (
        path + "change/",
        path + "history/",
        "/admin/accounts/token/",
        "/admin/accounts/historyentry/",
    ):
        assert secret not in console.get(page).text


@pytest.mark.parametrize("address", ["http://localhost:8080", "http://100.64.0.1:8080", "nas.lan"])
def test_an_address_that_no_phone_can_use_is_explained_before_any_code(console, person, address):
    response = console.post(
        "/admin/accounts/token/pair/", {"person": person.pk, "label": "Phone", "address": address}
    )
    assert "PULS_PUBLIC_URL" in words(response)
    assert not Token.objects.exists()


def test_rows_page_through_everything_and_can_be_filtered(console, phone):
    sent = [f.quantity(n, T0 + n // 2 * 5 * HOUR, **(f.WATCH if n % 3 else f.PHONE)) for n in range(130)]
    phone.send(*sent)

    def listed(query):
        page = console.get(f"/admin/ingest/sample/{query}").text
        older = re.search(r'rel="next" href="([^"]+)"', page)
        return re.findall(r"<td>([0-9a-f-]{36})</td>", page) + (
            listed(html.unescape(older[1])) if older else []
        )

    assert sorted(listed("")) == sorted(line["uuid"].lower() for line in sent)
    assert len(listed(f"?source={models.Source.objects.get(name='Pocket').pk}")) == 44
    assert len(listed("?since=2024-06-10&until=2024-06-10")) == 10
    assert listed(f"?q={sent[7]['uuid']}") == [sent[7]["uuid"].lower()]


def test_points_page_through_every_route(console, person, phone):
    phone.send(*(f.route(f.workout(), *range(T0, T0 + points)) for points in [1] * 60 + [70]))
    query, shown = f"?person={person.pk}", 0
    while query:
        page = console.get(f"/admin/ingest/routepoint/{query}").text
        shown += len(re.findall(r'href="\d+/change/"', page))
        older = re.search(r'rel="next" href="([^"]+)"', page)
        query = older and html.unescape(older[1])
    assert shown == 130


def test_routes_and_their_points_are_found_by_date(console, person, phone):
    noon, growing = T0 + DAY // 2, f.workout()
    phone.send(f.route(growing, noon + DAY), f.route(f.workout(), noon, noon + 1))
    phone.send(f.route(growing, noon), f.route(growing, noon + 2 * DAY))
    # These span the day without a point on it, and must not crowd out the older routes that have one.
    phone.send(*(f.route(f.workout(), noon - DAY, noon + DAY) for _ in range(60)))

    def shown(table, day):
        page = console.get(f"/admin/ingest/{table}/?person={person.pk}&since={day}&until={day}").text
        return len(re.findall(r'href="\d+/change/"', page))

    assert shown("routepoint", "2024-06-10") == 3
    assert [shown("routepoint", day) for day in ("2024-06-12", "2024-06-13")] == [1, 0]
    assert [shown("route", day) for day in ("2024-06-12", "2024-06-13")] == [1, 0]


def test_query_counts_do_not_grow_with_the_rows(console, person, phone):
    paths = [
        "",
        f"people/{person.pk}/",
        *(f"ingest/{name}/" for name in ("sample", "workout", "batch", "routepoint", "dailyvalue")),
    ]

    def counts():
        found = {}
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert console.get(f"/admin/{path}").status_code == 200
            assert not [query for query in queries if re.search(r'COUNT\(.*"ingest_', query["sql"])]
            found[path] = len(queries)
        return found

    phone.send(*f.one_of_everything())
    few = counts()
    for day in range(1, 8):
        phone.send(*f.one_of_everything(f"Source {day}", T0 + day * DAY))
    assert counts() == few
    assert max(few.values()) <= 80


def test_the_demo_has_every_kind_and_leaves_a_used_store_alone(db):
    call_command("demo", days=3)
    assert all("made up" in str(person) for person in Person.objects.all())
    assert set(models.Sample.objects.values_list("kind", flat=True)) == set(models.Kind)
    with pytest.raises(CommandError, match="has data"):
        call_command("demo")
    assert Person.objects.count() == 4


def test_a_model_without_an_admin_class_is_left_out_of_all_tables(console, monkeypatch):
    assert "Time contexts" in console.get("/admin/ingest/").text
    monkeypatch.delitem(admin.site._registry, TimeContext)
    page = console.get("/admin/ingest/").text
    assert "Time contexts" not in page and "Day counts" in page
