import re
import stat
import sys
from contextlib import suppress

import psutil
import pytest
import requests

from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.engines import any_engine, only_sqlite
from tests.support.server import PASSWORD, ROOT, Server
from tests.support.state import eventually


@any_engine
def test_first_start_leads_to_an_admin_who_sees_the_rows(new_server):
    server = new_server
    server.start()
    banner, link = server.log.read_text(), server.setup_link()
    for words in (f"{server.url}/admin/", str(server.data), "PULS_BIND=0.0.0.0:8080"):
        assert words in banner
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    assert all(not path.stat().st_mode & 0o077 for path in server.data.rglob("*"))

    session, sample = server.admin_session(), f.quantity(987654)
    assert requests.get(link).status_code == 404
    assert upload(server, "shared-sync", ndjson(sample)).ok
    assert sample["uuid"].lower() in session.get(f"{server.url}/admin/ingest/sample/").text
    assert "--color-primary" in requests.get(f"{server.url}/static/unfold/css/styles.css").text

    server.stop()
    log = server.log.read_text().replace(link, "")
    assert len(re.findall(r"POST /v1/batches 200", log)) == len(re.findall(r" batch \S+ user=", log)) == 1
    assert not re.search(f"987654|shared-sync|{link[-64:]}|Traceback", log)


@any_engine
def test_createsuperuser_works_before_the_first_start(new_server):
    server = new_server
    server.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    server.command("createsuperuser", "--noinput", "--username", "root", "--email", "")
    server.start()
    assert "/welcome/" not in server.log.read_text()


def test_two_first_starts_at_once_both_come_up(new_server):
    server = new_server
    twin = Server(server.folder, server.env["DATABASE_URL"])
    try:
        server.launch()
        twin.launch()
        server.wait_until_up()
        twin.wait_until_up()
        assert "Traceback" not in server.log.read_text() + twin.log.read_text()
    finally:
        twin.kill()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PULS_TIME_ZONE", "Mars/Base"),
        ("PULS_MULTI_USER", "perhaps"),
        ("PULS_USER_ID", "me"),
        ("PULS_BIND", "8080"),
        ("PULS_PUBLIC_URL", "health.example.net"),
        ("PULS_DATA_DIR", "/dev/null/data"),
        ("DATABASE_URL", "mysql://user:hunter2@localhost/x"),
    ],
)
def test_bad_setting_stops_start_up_with_one_line(tmp_path, name, value):
    done = Server(tmp_path, **{name: value}).command("serve", check=False)
    assert done.returncode == 1
    assert done.stderr.startswith(name)
    assert done.stderr.count("\n") == 1
    assert "hunter2" not in done.stderr


def test_env_file_is_read_as_editors_save_it(tmp_path):
    server = Server(tmp_path)
    del server.env["PULS_TIME_ZONE"], server.env["PULS_TOKEN"]
    (tmp_path / ".env").write_bytes(
        b'\xef\xbb\xbfPULS_TIME_ZONE = "Asia/Tokyo"  # home\r\nexport PULS_TOKEN=$a#b\r\n'
    )
    script = "from django.conf import settings as s; print(s.PULS_TIME_ZONE, s.PULS_TOKEN)"
    assert server.command("shell", "--no-imports", "-c", script).stdout == "Asia/Tokyo $a#b\n"


@pytest.mark.parametrize("victim", [0, 1], ids=["job worker", "alert watcher"])
def test_background_processes_are_restarted_and_end_with_the_server(server, victim):
    def both(others_than=()):
        # One may end while it is being looked at.
        with suppress(psutil.Error):
            found = [p for p in server.processes() if p.status() != "zombie" and "run_jobs" in p.cmdline()]
            return len(found) == 2 and not set(found) & set(others_than) and found

    server.start()
    first = eventually(both)
    first[victim].kill()
    worker, watcher = eventually(lambda: both(others_than=first))
    server.process.terminate()
    assert server.process.wait(60) == 0
    assert not worker.is_running()
    for process in (*first, watcher):
        with suppress(psutil.NoSuchProcess):
            eventually(lambda process=process: process.status() == "zombie")


@only_sqlite
def test_an_old_sqlite_is_refused_at_start(new_server):
    server = new_server
    patch = (
        f"import sys, sqlite3; sys.path.insert(0, {str(ROOT)!r});"
        "sqlite3.dbapi2.sqlite_version_info = (3, 36, 0);"
        "from pulshealth.__main__ import main; main()"
    )
    server.program = [sys.executable, "-c", patch]
    done = server.command("serve", check=False)
    assert (done.returncode, "SQLite 3.37 or later is required (found 3.36.0)" in done.stderr) == (1, True)
