"""What a release stored opens whole, and gives the answers that it gave then."""

import json
import re
import signal
import sys
import time
from base64 import b32decode
from uuid import UUID

import pytest
import requests

from tests.support import factories as f
from tests.support.clients import fetch, ndjson, upload
from tests.support.commands import refusal
from tests.support.console import words
from tests.support.engines import any_engine, only_sqlite
from tests.support.pinned import (
    FIRST,
    RELEASES,
    SECOND,
    THIRD,
    THIRD_PAGES,
    THIRD_USER,
    configure,
    install_store,
    june,
    recorded,
    unpacked,
)
from tests.support.server import ROOT, post_form
from tests.support.state import eventually, wait_for_jobs

# Wrong results of a release, as patterns in its answers, and what the upgrade must make of them.
CORRECTIONS = {
    FIRST: {
        '"date":"2024-06-10","value":600.0': '"date":"2024-06-10","value":300.0',
        '"downhill_skiing"': '"snow_sports"',
        '"end":1718022600000,"durationS":1800.0,"distanceM":null': (
            '"end":1718022600000,"durationS":1800.0,"distanceM":1500.0'
        ),
        '"unrecognized"': '"inconclusiveLowHeartRate"',
    },
    SECOND: {
        # A day's bucket was listed beside its samples.
        r'\{"uuid":"[^"]*-f39d30cc69f2".*?"metadata":\{\}\},|\w+,count,[\w-]*-f39d30cc69f2,.*\n': "",
        '"rows":16,"rawRows":16': '"rows":15,"rawRows":15',
        '"nextOffset":16': '"nextOffset":15',
        # An Android ride's distance counted for no sport.
        r'(?=\{"identifier":"HKQuantityTypeIdentifierHeartRate","kind")': (
            '{"identifier":"HKQuantityTypeIdentifierDistanceCycling","kind":"quantity","unit":"m","rows":1,'
            '"rawRows":1,"aggregateRows":0,"earliest":1719162000000,"latest":1719162000000},'
        ),
        r'(?<="end":\d{13}\})(?=\],"nextCursor")': (
            ',{"type":"HKQuantityTypeIdentifierDistanceCycling","start":1719100800000,"end":1719187200000}'
        ),
    },
}
KILLED_AFTER_COPYING_THE_SAMPLES = """
import django, os, signal
django.setup()
from ingest.migrations import _sample_keys_of_1_2
from pulshealth.__main__ import main
_sample_keys_of_1_2.rebuild = lambda database: os.kill(os.getpid(), signal.SIGKILL)
main()
"""
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def test_the_releases_are_pinned():
    assert {FIRST, SECOND, THIRD} <= set(RELEASES)


@each_release
@pytest.mark.both_engines
def test_the_store_is_upgraded(release, new_server):
    assert_works_as_before(release, install_store(release, new_server), new_server)


@pytest.mark.parametrize(
    ("release", "state_of_its_job", "steps"),
    [(THIRD, "done", []), (THIRD, "running", [1, 2, 3, 4, 5, 6, 7]), (SECOND, "done", [1, 2, 3, 4, 5, 6, 7])],
    ids=["repaired by 1.2", "interrupted in 1.2", "upgraded by 1.1"],
)
@pytest.mark.both_engines
def test_only_a_store_that_was_not_repaired_yet_is_repaired(release, state_of_its_job, steps, new_server):
    install_store(release, new_server)
    new_server.query(
        "INSERT INTO ingest_job (kind, state, person_id, percent, error, created_at) "
        f"VALUES ('upgrade', '{state_of_its_job}', 1, 0, '', '2024-06-10 00:00:00')"
    )
    new_server.command("migrate")
    waiting = "SELECT step FROM ingest_repair WHERE person_id = 1 AND done_us IS NULL AND step <= 7"
    assert sorted(step for (step,) in new_server.query(waiting)) == steps
    queued = new_server.query("SELECT person_id FROM ingest_job WHERE kind = 'upgrade' AND state != 'done'")
    assert sorted(queued) == new_server.query("SELECT id FROM accounts_person ORDER BY id")


@only_sqlite
def test_an_upgrade_that_is_killed_starts_again(new_server):
    before = install_store(FIRST, new_server)
    program, new_server.program = new_server.program, [sys.executable, "-c", KILLED_AFTER_COPYING_THE_SAMPLES]
    new_server.env["PYTHONPATH"] = str(ROOT)
    assert new_server.command("migrate", check=False).returncode == -signal.SIGKILL
    new_server.program = program
    assert_works_as_before(FIRST, before, new_server)


@each_release
def test_the_backup_is_restored(release, new_server, tmp_path):
    (backup := tmp_path / "store.backup").write_bytes(unpacked(release, "store.backup"))
    configure(new_server)
    new_server.command("restore", backup)
    assert_works_as_before(release, recorded(release), new_server)


@any_engine
def test_the_encrypted_backup_opens_with_its_key_and_keeps_deletions_and_undo(new_server):
    configure(new_server)
    backup = SECOND / "store.backup.age"
    assert "--identity" in refusal(new_server, "restore", backup)
    new_server.command("restore", backup, "--identity", SECOND / "made-up-backup-key.txt")
    assert_works_as_before(SECOND, before := recorded(SECOND), new_server)
    assert_undelete_restores(before, new_server)
    assert_undo_keeps_shared_rows(before, new_server, undone_first=0)


@pytest.mark.parametrize("release", [SECOND, THIRD], ids=lambda release: release.name)
@pytest.mark.both_engines
def test_the_takeout_gives_a_new_store_the_same_answers(release, server):
    assert "0 already present, 0 skipped" in server.command("import_health", release / "takeout.zip").stdout
    assert "In all: 0 added" in server.command("import_health", release / "takeout.zip").stdout
    ((user,),) = server.query("SELECT CAST(uuid AS TEXT) FROM accounts_person")
    issued = server.command("token", "issue", "--kind=read", f"--user={UUID(user)}", "--records", "--json")
    token = json.loads(issued.stdout)["token"]
    wait_for_jobs(server.start())
    # These tell when data arrived in the store.
    not_carried = ("/v1/changes", "/v1/stats", "/v1/users")
    asked = []
    for answer in corrected(release, recorded(release)["answers"]):
        is_about_them = answer["as"].startswith("third") and answer["status"] == 200
        if is_about_them and not answer["get"].startswith(not_carried):
            asked.append(answer)
    assert len(asked) >= 45
    for then in asked:
        now = fetch(server, "shared-sync" if then["as"] == "third phone" else token, then["get"])
        body = then["body"].replace(THIRD_USER, str(UUID(user)))
        if now.headers["Content-Type"] == "application/json":
            assert without_additions(now.json(), json.loads(body)) == json.loads(body), then["get"]
        else:
            assert now.text == body, then["get"]


def test_deletions_imports_and_a_viewer_outlast_the_upgrade(new_server):
    before = install_store(SECOND, new_server)
    assert_the_viewer_logs_in_again(before["viewer"], new_server.start())
    assert_undelete_restores(before, new_server)
    assert_undo_keeps_shared_rows(before, new_server, undone_first=1)


def test_alerts_rules_targets_and_cursors_outlast_the_upgrade(new_server, hook):
    before = install_store(SECOND, new_server)
    # The listener that it names is gone, and its port may be anybody's now.
    new_server.query(f"UPDATE pulshealth_channel SET url = '{hook.url}' WHERE url = '{before['channel']}'")
    # Otherwise the next message could wait to be gathered with the pinned one.
    new_server.query(
        "UPDATE pulshealth_delivery SET sent_at = '2020-01-01 00:00:00', due_at = '2020-01-01 00:00:00'"
    )
    wait_for_jobs(new_server.start())
    rules = words(new_server.log_in().get(f"{new_server.url}{THIRD_PAGES}alerts/"))
    assert "300 mg/dL" in rules and "To Carer: sent" in rules
    assert new_server.query("SELECT low, high FROM accounts_targetrange") == [(75, 165)]

    glucose = f.quantity(280, int(time.time()) * 1000, type=f"{f.Q}BloodGlucose")
    upload(new_server, before["tokens"]["third phone"], ndjson(glucose)).raise_for_status()
    assert "Glucose" in eventually(hook.subjects)[0]
    (changes,) = (
        one for one in before["answers"] if (one["as"], one["get"]) == ("third reader", "/v1/changes?")
    )
    since = read(before, new_server, "changes", cursor=json.loads(changes["body"])["nextCursor"])
    assert glucose["type"] in {change["type"] for change in since["changes"]}


def read(before, server, route, **query):
    answer = fetch(server, before["tokens"]["third reader"], f"/v1/{route}", **query)
    assert answer.status_code == 200, answer.text
    return answer.json()


def values(before, server, type, day):
    found = read(before, server, "samples", type=type, start=june(day), end=june(day + 1))
    return [sample["value"] for sample in found["samples"]]


def assert_the_viewer_logs_in_again(viewer, server):
    def status(session, path):
        return session.get(server.url + path, allow_redirects=False).status_code

    (earlier := requests.Session()).cookies["puls_session"] = viewer["session"]
    assert status(earlier, THIRD_PAGES) == 302
    new = server.log_in("viewer")
    assert status(new, THIRD_PAGES) == 302
    post_form(new, f"{server.url}/admin/login/code/", code=viewer["recovery codes"][0])
    assert (status(new, THIRD_PAGES), status(new, "/admin/people/1/")) == (200, 404)
    assert server.query("SELECT key FROM otp_totp_totpdevice") == [(b32decode(viewer["key"]).hex(),)]


def assert_undelete_restores(before, server):
    wait_for_jobs(server)
    assert values(before, server, f.STEPS, 5) == [7]
    assert (
        "Restored 3 samples"
        in server.command("undelete", "--user", THIRD_USER, "--since", "2020-01-01").stdout
    )
    assert values(before, server, f.STEPS, 5) == [500, 7]
    assert len(read(before, server, "ecg", start=june(5), end=june(6))["ecgs"]) == 1
    workout = f"workouts/{before['deleted workout']}"
    assert len(read(before, server, f"{workout}/route")["points"]) == 2
    assert len(read(before, server, f"{workout}/series")["series"][0]["points"]) == 2
    # What was replaced does not count twice, and what was deleted for good stays away.
    assert values(before, server, f.WEIGHT, 6) == [81]
    assert values(before, server, f"{f.Q}ActiveEnergyBurned", 6) == [30]
    assert values(before, server, f.WEIGHT, 3) == []


def assert_undo_keeps_shared_rows(before, server, undone_first):
    """Both imports have 22 and 33 steps, the weight and the workout. The phone has the 33 too."""

    def undo(index):
        post_form(admin, f"{server.url}{THIRD_PAGES}imports/{before['imports'][index]}/")
        wait_for_jobs(server)
        return values(before, server, f.STEPS, 1), values(before, server, f.WEIGHT, 1)

    def workouts():
        return read(before, server, "workouts", start=june(10), end=june(11))["workouts"]

    wait_for_jobs(server)
    admin = server.log_in()
    assert values(before, server, f.STEPS, 1) == [11, 22, 33, 44]
    assert undo(undone_first) == ([[22, 33, 44], [11, 22, 33]][undone_first], [80])
    (workout,) = workouts()
    assert len(read(before, server, f"workouts/{workout['uuid']}/route")["points"]) == 3
    assert undo(1 - undone_first) == ([33], [])
    assert workouts() == []


def assert_works_as_before(release, before, server):
    tokens = before["tokens"]
    wait_for_jobs(server.start())

    assert len(before["answers"]) >= 49
    for then in corrected(release, before["answers"]):
        now = fetch(server, tokens[then["as"]], then["get"])
        assert now.status_code == then["status"], then["get"]
        if now.headers["Content-Type"] == "application/json":
            expected = json.loads(then["body"])
            if then["get"].startswith("/v1/changes"):
                # A cursor is opaque, and a restore changes it.
                del expected["nextCursor"]
            assert without_additions(now.json(), expected) == expected, then["get"]
        else:
            assert now.text == then["body"], then["get"]

    replay = upload(server, tokens["phone"], before["batch"].encode()).json()
    assert (replay["accepted"], replay["deleted"]) == (0, 0)
    assert upload(server, tokens["phone"], ndjson(f.quantity(1, sourceName="New"))).json()["accepted"] == 1
    assert server.query("SELECT COUNT(*) FROM django_admin_log") == [(0,)]
    history = server.log_in().get(f"{server.url}/admin/accounts/historyentry/").text
    assert ("Made a login link." if release == FIRST else "Restored 1 deleted samples.") in history
    for login, status in {"admin": 200, "member": 404}.items():
        session = server.log_in(login)
        assert session.get(f"{server.url}/admin/people/1/", allow_redirects=False).status_code == status
        assert "37 added" in session.get(f"{server.url}/admin/people/2/import/").text


def corrected(release, answers):
    for wrong, right in CORRECTIONS.get(release, {}).items():
        own = (answer for answer in answers if release == FIRST or answer["as"] == "third reader")
        found = [answer for answer in own if re.search(wrong, answer["body"])]
        assert 1 <= len(found) <= 2, wrong
        for answer in found:
            answer["body"] = re.sub(wrong, right, answer["body"])
    return answers


def without_additions(now, then):
    """A later version may add fields to an answer."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_additions(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now
