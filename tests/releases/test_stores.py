"""What a release stored opens whole, and gives the answers that it gave then."""

import json
import signal
import sys

import pytest

from tests.support import factories as f
from tests.support.clients import fetch, ndjson, upload
from tests.support.engines import only_sqlite
from tests.support.pinned import FIRST, RELEASES, install_store, recorded, unpacked
from tests.support.server import ROOT
from tests.support.state import eventually

# Wrong results of a release, as text in its answers, and what the upgrade must make of them.
CORRECTIONS = {
    FIRST: {
        '"date":"2024-06-10","value":600.0': '"date":"2024-06-10","value":300.0',
        '"downhill_skiing"': '"snow_sports"',
        '"end":1718022600000,"durationS":1800.0,"distanceM":null': (
            '"end":1718022600000,"durationS":1800.0,"distanceM":1500.0'
        ),
        '"unrecognized"': '"inconclusiveLowHeartRate"',
    }
}
KILLED_AFTER_COPYING_THE_SAMPLES = """
import django, os, signal
django.setup()
from ingest.store import identity
from pulshealth.__main__ import main
identity.rebuild = lambda database: os.kill(os.getpid(), signal.SIGKILL)
main()
"""
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def test_the_first_release_is_pinned():
    assert FIRST in RELEASES


@each_release
def test_the_store_is_upgraded(release, new_server):
    install_store(release, new_server)
    assert_works_as_before(release, new_server)


@only_sqlite
def test_an_upgrade_that_is_killed_starts_again(new_server):
    install_store(FIRST, new_server)
    program, new_server.program = new_server.program, [sys.executable, "-c", KILLED_AFTER_COPYING_THE_SAMPLES]
    new_server.env["PYTHONPATH"] = str(ROOT)
    assert new_server.command("migrate", check=False).returncode == -signal.SIGKILL
    new_server.program = program
    assert_works_as_before(FIRST, new_server)


@each_release
def test_the_backup_is_restored(release, new_server, tmp_path):
    (backup := tmp_path / "store.backup").write_bytes(unpacked(release, "store.backup"))
    new_server.command("restore", backup)
    assert_works_as_before(release, new_server)


def assert_works_as_before(release, server):
    before = recorded(release)
    tokens = before["tokens"]
    server.start()
    eventually(lambda: not server.query("SELECT 1 FROM ingest_job WHERE state <> 'done'"))

    assert len(before["answers"]) >= 49
    for then in corrected(release, before["answers"]):
        now = fetch(server, tokens[then["as"]], then["get"])
        assert now.status_code == then["status"], then["get"]
        if now.headers["Content-Type"] == "application/json":
            expected = json.loads(then["body"])
            assert without_additions(now.json(), expected) == expected, then["get"]
        else:
            assert now.text == then["body"], then["get"]

    replay = upload(server, tokens["phone"], before["batch"].encode()).json()
    assert (replay["accepted"], replay["deleted"]) == (0, 0)
    assert upload(server, tokens["phone"], ndjson(f.quantity(1, sourceName="New"))).json()["accepted"] == 1
    assert server.query("SELECT COUNT(*) FROM django_admin_log") == [(0,)]
    assert "Made a login link." in server.log_in().get(f"{server.url}/admin/admin/logentry/").text
    for login, status in {"admin": 200, "member": 404}.items():
        session = server.log_in(login)
        assert session.get(f"{server.url}/admin/people/1/", allow_redirects=False).status_code == status
        assert "37 added" in session.get(f"{server.url}/admin/people/2/import/").text


def corrected(release, answers):
    for wrong, right in CORRECTIONS.get(release, {}).items():
        (answer,) = [answer for answer in answers if wrong in answer["body"]]
        answer["body"] = answer["body"].replace(wrong, right)
    return answers


def without_additions(now, then):
    """A later version may add fields to an answer."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_additions(value, then[name]) for name, value in now.items() if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now
