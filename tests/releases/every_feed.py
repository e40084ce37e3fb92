"""The household's third person, who has every kind of row that a release can store.

Each feed has its own days of June 2024, unless an overlap is the point:

| Days | What |
|---|---|
| 1, and the workout of 10 | Two imports that overlap, and a phone's twin of one record |
| 3 | Steps that were deleted and restored, and a weight that was deleted for good |
| 5, 6 | Deletions that are still in Recently deleted |
| 8, 9 | Doses, a period, and sources that are reordered or left out: see `care_and_access` |
| 14 to 20 | Health Auto Export |
| 22, 23 | Health Connect |
| 25, 26 | /v1/readings, and the console's form |
"""

import json
import re
import time
from contextlib import closing
from urllib.parse import urlencode

import requests

from tests.releases import care_and_access
from tests.support import bodies as b
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import fetch, ndjson, upload
from tests.support.console import totp_code
from tests.support.listeners import Hook
from tests.support.pinned import THIRD_PAGES, THIRD_USER, june
from tests.support.server import PASSWORD, bearer, post_form, submit
from tests.support.state import eventually

ENERGY, GLUCOSE = f"{f.Q}ActiveEnergyBurned", f"{f.Q}BloodGlucose"
MONTH = {"start": june(0), "end": june(28)}


def fill(server, admin):
    """Returns the tokens by role, the requests to record, and what else the tests need to know."""
    tokens = {
        role: server.token("read" if role == "third reader" else "device", THIRD_USER)
        for role in ("third phone", "third reader", "third's other apps")
    }

    def sync(*lines):
        answer = upload(server, tokens["third phone"], ndjson(*lines, timeZoneID="Europe/Berlin"))
        answer.raise_for_status()
        return answer.json()

    def console(path, **form):
        return post_form(admin, f"{server.url}{THIRD_PAGES}{path}", **form)

    _delete_restore_and_purge(server, admin, sync, console)
    imports = _import_twice(server, sync)
    deleted_workout = _delete_recently(sync)
    _send_from_other_apps(server, tokens["third's other apps"], sync)
    console(f"readings/?type={f.WEIGHT}", value=79.5, time="2024-06-26T08:00")
    console(f"readings/?type={f.Q}BloodPressureSystolic", value=141, diastolic=91, time="2024-06-26T08:05")
    _set_target_and_preferences(server, admin, console)
    facts = {
        "imports": imports,
        "deleted workout": deleted_workout,
        "channel": _raise_an_alert(server, admin, sync, console),
        "viewer": _add_viewer(server, console),
    }
    more_tokens, more_requests, more_facts = care_and_access.fill(server, admin, tokens["third phone"])
    asked = [*_requests(server, tokens["third reader"]), *more_requests]
    return tokens | more_tokens, asked, facts | more_facts


def _delete_restore_and_purge(server, admin, sync, console):
    sync(steps := f.quantity(300, june(3, 10), f.MINUTE, **f.WATCH))
    sync(f.deletion(steps))
    assert "Restored 1 " in server.command("undelete", "--user", THIRD_USER, "--since", "2020-01-01").stdout

    sync(weight := f.quantity(99, june(3, 7), type=f.WEIGHT, **f.WATCH))
    sync(f.deletion(weight))
    page = admin.get(f"{server.url}{THIRD_PAGES}deleted/")
    (key,) = re.findall(r'name="purge" value="(\d+)"', page.text)
    assert "can no longer be restored" in console("deleted/", purge=key).text


def _import_twice(server, sync):
    """Returns the ids of the imports. Only the first has the 11 steps, and only the second the 44."""
    shared = [
        x.record(22, june(1, 9), f.MINUTE),
        x.record(33, june(1, 10), f.MINUTE),
        x.record(80, june(1, 7), type=f.WEIGHT, unit="kg"),
        # The phone has deleted this one for good.
        x.record(99, june(3, 7), type=f.WEIGHT, unit="kg"),
        x.workout(x.route()),
    ]
    for steps, hour, move in ((11, 8, 100), (44, 11, 200)):
        own = [x.record(steps, june(1, hour), f.MINUTE), x.ring_day(move, "2024-06-01")]
        files = {"workout-routes/run.gpx": x.gpx(1, 2, 3)}
        export = x.export_zip(server.folder, x.xml(x.me(), *own, *shared), files=files)
        server.command("import_health", export, "--user", THIRD_USER)
    assert sync(f.quantity(33, june(1, 10), f.MINUTE, **f.WATCH))["accepted"] == 1
    return [pk for (pk,) in server.query("SELECT id FROM ingest_import WHERE person_id = 3 ORDER BY id")]


def _delete_recently(sync):
    """Returns the deleted workout's UUID."""
    start = june(5, 8)
    run = f.workout(start) | f.WATCH
    gone = [run, f.quantity(500, june(5, 10), f.MINUTE, **f.WATCH), f.special("ecg", june(5, 11))]
    stays = f.quantity(7, june(5, 12), f.MINUTE, **f.WATCH)
    sync(*gone, stays, f.route(run, start, start + 1000), f.series(run, (start, 100), (start + 1000, 110)))
    assert sync(*map(f.deletion, gone))["deleted"] == 3

    # One is written again under a new UUID, and three are condensed into one.
    weight = f.quantity(81, june(6, 7), type=f.WEIGHT, **f.WATCH)
    pieces = [f.quantity(10, june(6, 8) + n * f.MINUTE, f.MINUTE, ENERGY, **f.WATCH) for n in range(3)]
    sync(weight, *pieces)
    successors = weight | {"uuid": f.new_uuid()}, f.quantity(30, june(6, 8), 3 * f.MINUTE, ENERGY, **f.WATCH)
    assert sync(*successors, *map(f.deletion, [weight, *pieces]))["deleted"] == 4
    return run["uuid"]


def _send_from_other_apps(server, token, sync):
    def send(route, body, **headers):
        answer = requests.post(server.url + route, json=body, headers=bearer(token) | headers)
        assert answer.json()["accepted"] and not answer.json()["skipped"], answer.text

    def auto_export(grouping, *metrics):
        send(b.AUTO_EXPORT, {"data": {"metrics": metrics}}, **{"automation-aggregation": grouping})

    def pulse(*points):
        keys = ("date", "Min", "Avg", "Max")
        data = [dict(zip(keys, point, strict=True)) for point in points]
        return {"name": "heart_rate", "units": "count/min", "data": data}

    for route, day in ((b.AUTO_EXPORT, 20), (b.HEALTH_CONNECT, 23), (b.READINGS, 25)):
        text = json.dumps(b.EVERYTHING[route])
        send(route, json.loads(text.replace("-06-10", f"-06-{day}").replace("-06-09", f"-06-{day - 1}")))

    midnights = [b.at("00:00", day, "+0200") for day in (14, 15, 16)]
    totals = b.steps(dict(zip(midnights, (8000, 9000, 10_000), strict=True)))
    auto_export("Days", totals, pulse((midnights[0], 48, 62, 140)))
    # The phone has a part of one of those days too.
    sync(f.quantity(600, june(16, 10), f.MINUTE, **f.WATCH))

    minutes = [b.at(clock, 17) for clock in ("09:01", "09:02")]
    by_minute = b.steps(dict(zip(minutes, (30, 40), strict=True)), source="Watch|iPhone")
    auto_export("Minutes", by_minute, pulse((minutes[0], 55, 60, 72), (minutes[1], 58, 90, 131)))

    glucose = {b.at("09:10:07", 18): 50, b.at("09:20:07", 18): 190}
    stages = [
        {"startDate": b.at(start, 18), "endDate": b.at(end, 18), "value": stage, "qty": 2, "source": "Watch"}
        for stage, start, end in (("Core", "00:30", "02:30"), ("Deep", "02:30", "04:30"))
    ]
    sleep = {"name": "sleep_analysis", "units": "hr", "data": stages}
    auto_export("Default", b.metric("blood_glucose", "mg/dL", glucose, source="Meter"), sleep)


def _set_target_and_preferences(server, admin, console):
    ((pk,),) = server.query(f"SELECT id FROM ingest_sampletype WHERE identifier = '{GLUCOSE}'")
    console(f"types/{pk}/", target="", low=75, high=165)
    console(f"types/{pk}/", pin="yes")
    chosen = {"system": "metric", "glucose": "mg/dL", "energy": "kJ", "clock": 12, "date_order": "ymd"}
    post_form(admin, f"{server.url}/admin/preferences/", **chosen)


def _raise_an_alert(server, admin, sync, console):
    """Returns the channel's URL. It is no household channel, so a pinned store sends it nothing unasked."""
    with closing(Hook()) as hook:
        page = post_form(admin, f"{server.url}/admin/alerts/channels/add/", name="Carer", address=hook.url)
        channel = page.url.split("/")[-2]
        console("alerts/", add="", identifier=GLUCOSE, kind="above", value=250, destination=channel)
        console("alerts/", add="", identifier=f.PULSE, kind="below", value=35, destination="household")
        # Only a recent reading alerts.
        sync(f.quantity(300, int(time.time()) * 1000 - f.HOUR, type=GLUCOSE, **f.WATCH))
        eventually(lambda: server.query("SELECT 1 FROM pulshealth_delivery WHERE sent_at IS NOT NULL"))
    return hook.url


def _add_viewer(server, console):
    link = re.search(r'id="secret">([^<]+)', console("sharing/", recipient="Viewer", routes="on").text)[1]
    viewer = submit(link, username="viewer", password1=PASSWORD, password2=PASSWORD)
    key = re.search(r'id="key">([^<]+)', viewer.get(url := f"{server.url}/admin/second-factor/").text)[1]
    codes = re.search(r'id="codes">([^<]+)', post_form(viewer, url, code=totp_code(key)).text)[1].split()
    return {"session": viewer.cookies["puls_session"], "key": key.replace(" ", ""), "recovery codes": codes}


def _requests(server, reader):
    def path(route, **query):
        return f"/v1/{route}?{urlencode(query)}"

    catalog = fetch(server, reader, "/v1/catalog/types").json()["types"]
    sampled = [one["identifier"] for one in catalog if re.match("HK(Quantity|Category)", one["identifier"])]
    quantities = ",".join(identifier for identifier in sampled if identifier.startswith(f.Q))
    workouts = fetch(server, reader, "/v1/workouts").json()["workouts"]
    assert len(sampled) >= 12 and len(workouts) == 3
    lists = ("workouts", "sleep/daily", "blood-pressure", "activity/summary", "state-of-mind", "medications")
    reads = [
        *map(path, ("profile", "catalog/types", "changes", "ecg")),
        *(path(route, **MONTH) for route in lists),
        *(path("samples", type=one, include="device,metadata", **MONTH) for one in sampled),
        *(path(f"workouts/{one['uuid']}{part}") for one in workouts for part in ("", "/series", "/route")),
        path("metrics/latest", types=quantities),
        path("metrics/daily", types=quantities, **MONTH),
        path("metrics/buckets", types=f"{f.STEPS},{f.PULSE},{GLUCOSE},{f.SLEEP}", every="week", **MONTH),
        path("metrics/buckets", types=f"{f.STEPS},{f.PULSE}", every="hour", start=june(16), end=june(19)),
        path("export", dataset="samples", format="csv", type=f.STEPS, **MONTH),
    ]
    yield from (("third reader", one) for one in reads)
    yield "third phone", "/v1/stats"
    for identifier in (f.STEPS, f.WEIGHT, ENERGY, "HKWorkoutTypeIdentifier"):
        selection = {"type": identifier, "from": MONTH["start"], "to": MONTH["end"]}
        yield from (("third phone", path(route, **selection)) for route in ("digest", "uuids"))
