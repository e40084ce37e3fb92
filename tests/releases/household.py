"""The made-up household that is stored with each release, and the requests whose answers are recorded."""

import json
import re
from urllib.parse import urlencode
from uuid import UUID

from tests.releases import every_feed
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.routes import every_route
from tests.support.server import PASSWORD, USER, post_form, submit
from tests.support.state import eventually, wait_for_jobs

SECOND_USER = str(UUID(int=2))
ENERGY = f"{f.Q}ActiveEnergyBurned"
DATASETS = ("daily_metrics", "samples", "workouts", "sleep", "activity", "state_of_mind")
ECG_FILE = (
    "Recorded Date,2024-06-09 09:00:00 +0000\nClassification,Heart Rate Below 50\nSymptoms,\n"
    "Software Version,1\nDevice,Watch\nSample Rate,512 hertz\nUnit,µV\n1.5\n-2\n"
)


def fill(server):
    """Returns the tokens by role, the requests to record as [role, path], and what else the tests need."""
    admin = server.start().admin_session()
    tokens = {
        "phone": server.token("device", USER),
        "second phone": server.token("device", SECOND_USER),
        "reader": server.token("read", USER),
        "second reader": server.token("read", SECOND_USER),
        "household": _issue(server, "--kind", "read", "--household")["token"],
    }
    revoked = _issue(server, "--kind", "device", "--user", USER)
    server.command("token", "revoke", revoked["id"])
    tokens["revoked"] = revoked["token"]
    _give_member_login(server, admin)

    lines = [f.quantity(70.5, type=f.WEIGHT), *f.one_of_everything('Zoë\'s "watch"')]
    batch = ndjson(*lines, timeZoneID="Europe/Paris")
    upload(server, tokens["phone"], batch).raise_for_status()
    assert upload(server, tokens["phone"], b"not a batch").status_code == 400
    _fill_second_person(server, tokens["second phone"])
    _upload_and_undo_an_export(server, admin)
    post_form(admin, f"{server.url}/admin/people/1/invite/")
    more_tokens, more_requests, facts = every_feed.fill(server, admin)
    return tokens | more_tokens, [*_requests(lines), *more_requests], {"batch": batch.decode(), **facts}


def _issue(server, *arguments):
    return json.loads(server.command("token", "issue", "--json", *arguments).stdout)


def _upload_and_undo_an_export(server, admin):
    export = x.export_zip(server.folder, x.xml(x.record(999, f.T0 - f.DAY)))
    report = post_form(admin, f"{server.url}/admin/people/1/import/", files={"file": export.read_bytes()}).url
    eventually(lambda: "1 added" in admin.get(report).text)
    post_form(admin, report)
    wait_for_jobs(server)


def _give_member_login(server, admin):
    page = post_form(admin, f"{server.url}/admin/people/2/invite/")
    link = re.search(r'id="secret">([^<]+)', page.text)[1]
    submit(link, username="member", password1=PASSWORD, password2=PASSWORD)


def _fill_second_person(server, token):
    """An import, and then a phone that syncs some of the same measurements."""
    minutes = [x.record(10, f.T0 + n * f.MINUTE, f.MINUTE, ENERGY, "kcal", device=x.WATCH) for n in range(30)]
    ski_day = {"startDate": x.stamp(f.T0 - 9 * f.HOUR), "endDate": x.stamp(f.T0 - 8 * f.HOUR)}
    elements = [
        x.me(),
        x.record(5),
        x.record(155, type=f.WEIGHT, unit="lb"),
        *minutes,
        x.workout(x.route()),
        x.workout(workoutActivityType="HKWorkoutActivityTypeDownhillSkiing", **ski_day),
        x.ring_day(321),
    ]
    files = {"workout-routes/run.gpx": x.gpx(1, 2, 3), "electrocardiograms/ecg.csv": ECG_FILE}
    export = x.export_zip(server.folder, x.xml(*elements), files=files)
    server.command("import_health", export, "--user", SECOND_USER, "--time-zone", "UTC")
    swum = {f"{f.Q}DistanceSwimming": {"sum": 1500}}
    lines = [
        f.quantity(5, **f.WATCH),
        f.quantity(300, f.T0, 30 * f.MINUTE, ENERGY, **f.WATCH),
        f.workout(f.T0 + 12 * f.HOUR, activityType="swimming", statisticsDetail=swum),
    ]
    upload(server, token, ndjson(*lines)).raise_for_status()


def _requests(lines):
    dates = {"start": f.T0 - 2 * f.DAY, "end": f.T0 + 2 * f.DAY}
    types = {"type": f.STEPS, "types": f"{f.STEPS},{f.WEIGHT},{ENERGY}"}
    routes = every_route(lines)
    # A summary is about the days before today, and a bundle says when it was made.
    del routes["/v1/summary"], routes["/v1/fhir"]
    for path, query in routes.items():
        own = {name: (types | dates).get(name, value) for name, value in query.items()}
        yield "reader", f"{path}?{urlencode(own)}"
        if not re.search("[0-9A-F]{8}-", path):
            yield "second reader", f"{path}?{urlencode(own)}"
    for dataset in DATASETS:
        yield "reader", f"/v1/export?{urlencode({'dataset': dataset, 'format': 'csv'} | types | dates)}"
    yield "household", "/v1/users"
    yield "household", f"/v1/profile?user={SECOND_USER}"
    yield "revoked", "/v1/stats"
    selection = urlencode({"type": f.STEPS, "from": dates["start"], "to": dates["end"]})
    for role in ("phone", "second phone"):
        yield from (
            (role, path) for path in ("/v1/stats", f"/v1/digest?{selection}", f"/v1/uuids?{selection}")
        )
