import gzip
import os
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests

from tests.support import factories as f
from tests.support.clients import AUTH, begin_export, begin_upload, fetch, fill_for_export, ndjson, upload
from tests.support.crashes import crash
from tests.support.engines import any_engine, only_postgres, only_sqlite
from tests.support.server import ROOT, Server, free_port
from tests.support.state import eventually

only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")


def health(server):
    return requests.get(f"{server.url}/healthz", timeout=50)


@pytest.mark.both_engines
def test_sigkill_loses_nothing_that_was_acknowledged(server):
    assert crash(server, kills=6, whole_server_every=3).acknowledged >= 4


@pytest.fixture
def own_postgres():
    """Its URL, and pg_ctl for it."""
    programs = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    if not programs:
        pytest.skip("needs Debian's PostgreSQL programs")
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*args):
            line = [programs[-1] / "pg_ctl", "-D", folder, "-l", f"{folder}/log", *args]
            subprocess.run(line, user=user, cwd="/", check=True, stdout=subprocess.DEVNULL)

        control("init", "-o", "--auth trust --no-sync --username postgres --encoding UTF8")
        control("start", "-o", f"-p {port} -k {folder}")
        yield f"postgres://postgres@127.0.0.1:{port}/postgres", control
        control("stop", "-m", "immediate")


@pytest.mark.slow
@only_postgres
@pytest.mark.both_engines
def test_postgres_stopped_and_started(own_postgres, tmp_path):
    url, control = own_postgres
    options = "-o", f"-p {url.rpartition(':')[2].partition('/')[0]} -k ''"
    with ExitStack() as stack:
        server = Server(tmp_path, url, PULS_API_TOKEN="shared-read")
        stack.callback(server.kill)
        token = server.start().token("device", "5ea4d000-0000-4000-8000-000000000001")
        assert upload(server, token, ndjson(f.quantity(1))).ok
        control("stop", "-m", "immediate")
        try:
            refused = upload(server, token, ndjson(f.quantity(1)))
            assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
            assert fetch(server, "shared-read", "/v1/profile").status_code == 503
            assert requests.get(f"{server.url}/admin/", cookies={"puls_session": "a" * 32}).status_code == 503
            eventually(lambda: health(server).json() == {"ok": False, "db": False})
        finally:
            control("start", *options)
        assert [upload(server, token, ndjson(f.quantity(1))).status_code for _ in range(8)] == [200] * 8
        assert fetch(server, token, "/v1/stats").json()[0]["rows"] == 9
        eventually(lambda: health(server).ok)


@only_sqlite
@only_linux
def test_a_full_disk(server):
    def allow_files_of(size):
        for process in server.processes():
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    server.start()
    # The master, two web workers, the job worker and the watcher. A later one would escape the limit.
    eventually(lambda: len(server.processes()) == 5)
    assert upload(server, "shared-sync", ndjson(f.quantity(1))).ok
    allow_files_of(100_000)
    batch = ndjson(*(f.quantity(1, f.T0 + n) for n in range(3000)))
    refused = upload(server, "shared-sync", batch)
    assert (refused.status_code, "disk is full" in refused.text) == (503, True)
    assert (health(server).status_code, health(server).json()) == (503, {"ok": False, "db": True})
    assert fetch(server, "shared-sync", "/v1/stats").json()[0]["rows"] == 1
    allow_files_of(resource.RLIM_INFINITY)
    assert upload(server, "shared-sync", batch).json()["accepted"] == 3000
    assert health(server).ok


@any_engine
def test_more_stalled_clients_than_threads(server):
    """With shorter limits and fewer threads than the real ones."""
    patch = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r});"
        "from pulshealth.server import master, web_worker as w;"
        "master.THREADS = 2; w.HEADER_SECONDS = w.SILENT_SENDER_SECONDS = w.SILENT_READER_SECONDS = 2;"
        "from pulshealth.__main__ import main; main()"
    )
    server.program = [sys.executable, "-c", patch]
    server.start()
    fill_for_export(server)
    big_page = f"GET /v1/samples?type={f.STEPS}&start={f.T0}&end={f.T0 + f.DAY}&limit=5000 HTTP/1.1\r\n"
    big_page += "Host: localhost\r\nAuthorization: Bearer shared-read\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(2):
            stack.callback(begin_export(server)[0].close)
        for _ in range(3):
            stack.enter_context(begin_upload(server, 1000, b"{"))
            for request in (big_page, "GET /healthz HTTP/1.1\r\nHo"):
                stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(
                    request.encode()
                )
        begin_upload(server, 1000, b"{").close()
        assert upload(server, "shared-sync", ndjson(f.quantity(1)), timeout=50).ok
        small = {"dataset": "sleep", "format": "csv", "start": 1, "end": 2}
        eventually(lambda: fetch(server, "shared-read", "/v1/export", **small).ok)


@only_linux
@any_engine
def test_bombs_are_refused_under_a_memory_cap(server):
    server.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2))
    before = {process.pid for process in server.processes()}
    header = ndjson(sampleCount=1)
    for status, body in [
        (413, gzip.compress(header) + gzip.compress(b"\n" * 10**7) * 200),
        (413, gzip.compress(header) + gzip.compress(b"x" * 10**7) * 200),
        (400, gzip.compress(ndjson(f.quantity(1, metadata="@")).replace(b'"@"', b'{"a":' * 500_000))),
        (413, gzip.compress(ndjson(sampleCount=10**15))),
    ]:
        answer = requests.post(f"{server.url}/v1/batches", body, headers=AUTH | {"Content-Encoding": "gzip"})
        assert answer.status_code == status, answer.text
    assert upload(server, "shared-sync", ndjson(f.quantity(1))).ok
    assert before <= {process.pid for process in server.processes()}


@only_sqlite
def test_syncing_goes_on_until_a_small_disk_is_really_full(new_server):
    """The server gets a 12 MB disk of its own. Each batch writes up to 2 MB to the log."""
    server = new_server
    server.data.mkdir()
    script = 'mount -t tmpfs -o size=12m none "$PULS_DATA_DIR" && exec "$@"'
    on_small_disk = ["unshare", "--mount", "--map-root-user", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*on_small_disk, "true"], env=server.env).returncode:
        pytest.skip("needs to mount a tmpfs")
    server.program = [*on_small_disk, *server.program]
    server.start()

    def send(samples):
        return upload(server, "shared-sync", ndjson(*(f.quantity(1, type="New") for _ in range(samples))))

    assert [send(1000).status_code for _ in range(30)] == [200] * 30
    too_big = [f.quantity(1, metadata={"note": "x" * 2000}) for _ in range(6000)]
    assert upload(server, "shared-sync", ndjson(*too_big)).status_code == 503
    assert [send(1000).status_code for _ in range(10)] == [200] * 10
