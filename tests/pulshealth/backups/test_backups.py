import json
import sqlite3
import stat
import threading
from contextlib import closing

import pytest

from pulshealth.backups import file
from tests.support import factories as f
from tests.support.clients import begin_export, fetch, fill_for_export, ndjson, upload
from tests.support.commands import refusal
from tests.support.engines import POSTGRES, any_engine, only_sqlite
from tests.support.routes import every_route
from tests.support.server import USER, Server, fresh_server
from tests.support.state import eventually

LINES = f.one_of_everything("Zoë\t\\N")


def api(server):
    routes = every_route(LINES)
    del routes["/v1/summary"], routes["/v1/users"], routes["/v1/changes"], routes["/v1/fhir"]
    return {path: fetch(server, "shared-read", path, **params).text for path, params in routes.items()}


@pytest.mark.both_engines
def test_a_backup_during_a_sync_moves_to_sqlite_and_back(server, tmp_path):
    """On PostgreSQL, that is to the other engine and back."""
    admin = server.start().admin_session()
    token = server.token("device", USER)
    assert upload(server, token, ndjson(*LINES)).ok
    before, first, second, done = api(server), tmp_path / "first", tmp_path / "second", threading.Event()

    def keep_syncing():
        while not done.wait(0.05):
            upload(server, "shared-sync", ndjson(*(f.quantity(1, type="Busy") for _ in range(50))))

    del before["/v1/catalog/types"]
    (phone := threading.Thread(target=keep_syncing)).start()
    server.command("backup", first)
    done.set()
    phone.join()
    assert stat.S_IMODE(first.stat().st_mode) == 0o600
    assert "in use" in refusal(server, "restore", first, "--force")
    assert upload(server, token, ndjson(f.quantity(1, type="Later"))).ok
    server.command("token", "revoke", 1)
    server.stop()

    with fresh_server(PULS_API_TOKEN="shared-read") as elsewhere:
        said = elsewhere.command("restore", first).stdout
        assert "sync again" in said and token[:8] in said
        ((busy, counted),) = elsewhere.query(
            "SELECT COUNT(*), (SELECT SUM(synced_rows) - 1 FROM ingest_sampletype) FROM ingest_sample"
            " WHERE deletion_id IS NULL"
        )
        assert busy == counted and (busy - 8) % 50 == 0
        elsewhere.command("backup", second)
        assert api(elsewhere.start()).items() >= before.items()
        assert upload(elsewhere, token, ndjson(f.quantity(1))).ok

    assert "--force" in refusal(server, "restore", second)
    assert "is kept in" in server.command("restore", second, "--force").stdout
    (aside,) = server.data.glob("before-restore-*")
    file.verify(aside)
    assert api(server.start()).items() >= before.items()
    assert "Later" not in fetch(server, "shared-sync", "/v1/stats").text
    assert upload(server, token, ndjson()).status_code == 401
    assert upload(server, "shared-sync", ndjson(f.quantity(1, type="New", sourceName="New"))).ok
    assert "/login/" in admin.get(f"{server.url}/admin/").url
    assert "restored from a backup" in server.log_in().get(f"{server.url}/admin/").text


@any_engine
def test_a_bad_file_is_refused_and_changes_nothing(server, tmp_path):
    server.token("device", USER)
    server.command("backup", good := tmp_path / "good")
    whole = good.read_bytes()
    kept = json.loads(server.command("token", "issue", "--kind", "read", "--household", "--json").stdout)[
        "id"
    ]
    for content, words in [
        (whole[:9000] + b"?" + whole[9001:], "damaged"),
        (whole[:-4096], "damaged"),
        (whole[:63] + b"\x02" + whole[64:], "newer version"),
        (b"notes", "not a backup"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        assert words in refusal(server, "restore", tmp_path / "bad", "--force")
    assert "is not a backup, so it is left alone" in refusal(server, "backup", tmp_path / "bad")
    assert server.query("SELECT MAX(id) FROM accounts_token") == [(kept,)]
    assert not list(server.folder.rglob(".puls-*")) + list(tmp_path.glob(".puls-*"))


@only_sqlite
def test_a_wrecked_store_can_be_replaced_and_a_newer_schema_cannot_come_in(server, tmp_path):
    server.token("device", USER)
    server.command("backup", tmp_path / "good")
    server.query(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('ingest', '9999_future', '2099-01-01')"
    )
    server.command("backup", tmp_path / "newer")
    (server.data / "pulshealth.sqlite3").write_bytes(b"wrecked" * 1000)
    assert "newer version (ingest.9999_future)" in refusal(server, "restore", tmp_path / "newer", "--force")
    assert "could not be read" in server.command("restore", tmp_path / "good", "--force").stdout
    assert USER in server.command("token", "list").stdout
    assert next(server.data.glob("before-restore-*.sqlite3")).read_bytes() == b"wrecked" * 1000


def test_an_older_store_is_backed_up_before_its_upgrade_and_that_backup_restores(new_server):
    server = new_server
    server.token("device", USER)
    server.command("migrate", "sessions", "zero")
    server.start().stop()
    assert "Applying sessions.0001_initial... OK" in server.log.read_text()
    (backup,) = (server.data / "backups").glob("before-upgrade-*")
    with closing(sqlite3.connect(backup)) as old:
        assert not old.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall()
    server.command("restore", backup, "--force")
    assert server.query("SELECT COUNT(*) FROM django_session") == [(0,)]


@pytest.mark.both_engines
def test_two_servers_on_one_database_behave_as_one(server, tmp_path):
    server.env["PULS_BACKUP_KEEP"] = "3"
    shared = {name: server.env[name] for name in ("PULS_TOKEN", "PULS_API_TOKEN", "PULS_BACKUP_KEEP")}
    # On PostgreSQL they share nothing else, as two hosts would.
    twin = Server(tmp_path if POSTGRES else server.folder, server.env["DATABASE_URL"], **shared)
    try:
        both = [server.start(), twin.start()]
        token = server.token("device", USER)
        assert upload(twin, token, ndjson()).ok
        twin.command("token", "revoke", 1)
        assert upload(server, token, ndjson()).status_code == 401

        fill_for_export(server)
        downloads = [begin_export(one) for one in both]
        small = {"dataset": "sleep", "format": "csv", "start": 1, "end": 2}
        assert [fetch(one, "shared-read", "/v1/export", **small).status_code for one in both] == [503, 503]
        for connection, _ in downloads:
            connection.close()

        eventually(lambda: server.query("SELECT 1 FROM pulshealth_backupevent"))
        statuses = [fetch(one, "wrong", "/v1/profile").status_code for _ in range(8) for one in both]
        assert statuses[:8] == [401] * 8 and statuses.count(401) <= 11
        assert len({path for one in both for path in one.data.glob("backups/daily-*")}) == 1
    finally:
        twin.kill()


def test_a_command_does_not_upgrade_a_store_that_is_being_served(new_server):
    server = new_server
    server.token("device", USER)
    server.start().query("DELETE FROM django_migrations WHERE app = 'sessions'")
    server.query("ALTER TABLE django_session RENAME TO elsewhere")
    for command in (["token", "list"], ["migrate"]):
        assert "restart the server" in refusal(server, *command)
    assert not server.query("SELECT 1 FROM django_migrations WHERE app = 'sessions'")
    server.stop()
    server.query("DROP TABLE elsewhere")
    assert USER in server.command("token", "list").stdout
    assert len(list(server.data.glob("backups/before-upgrade-*"))) == 1


@any_engine
def test_a_restore_ends_links_that_may_have_been_used_since(server, tmp_path):
    server.start().stop()
    server.command("backup", tmp_path / "backup")
    assert server.query("SELECT COUNT(*) FROM accounts_invitation") == [(1,)]
    server.command("restore", tmp_path / "backup")
    assert server.query("SELECT COUNT(*) FROM accounts_invitation") == [(0,)]


def test_a_cursor_from_before_a_restore_gets_410(server, tmp_path):
    assert upload(server.start(), "shared-sync", ndjson(f.quantity(1))).ok
    cursor = fetch(server, "shared-read", "/v1/changes").json()["nextCursor"]
    server.command("backup", tmp_path / "backup")
    assert fetch(server, "shared-read", "/v1/changes", cursor=cursor).ok
    server.stop()
    server.command("restore", tmp_path / "backup", "--force")
    assert fetch(server.start(), "shared-read", "/v1/changes", cursor=cursor).status_code == 410
    assert len(fetch(server, "shared-read", "/v1/changes").json()["changes"]) == 1


def test_a_restored_store_does_not_give_a_deleted_samples_id_again(server, tmp_path):
    """Or it would miss that the phone has written them anew, and they would count twice."""
    old, new = ([f.quantity(value, f.T0 + value * f.HOUR) for value in (1, 2)] for _ in range(2))
    server.start()
    for lines in (old, map(f.deletion, old)):
        assert upload(server, "shared-sync", ndjson(*lines)).ok
    server.command("backup", tmp_path / "backup")
    server.stop()
    server.command("restore", tmp_path / "backup", "--force")
    assert upload(server.start(), "shared-sync", ndjson(*new)).ok
    assert server.query("SELECT missing FROM ingest_deletion") == [(0,)]
