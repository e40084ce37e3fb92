"""A real server on a throw-away store, for the benchmarks and the end-to-end tests."""

import json
import os
import re
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
import psycopg
import requests

ROOT = Path(__file__).resolve().parents[2]
SETTING_NAMES = re.findall(r'setting\(\s*"(\w+)"', (ROOT / "pulshealth/settings.py").read_text())
PASSWORD = "made-up pass phrase"
USER = "5ea4d000-0000-4000-8000-000000000001"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, folder: Path, database_url: str = "", **settings: str) -> None:
        self.folder, self.data = folder, folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"server-{self.port}.log"
        self.program = [sys.executable, str(ROOT / "manage.py")]
        self.env = {
            **os.environ,
            **dict.fromkeys(SETTING_NAMES, ""),
            "DJANGO_SETTINGS_MODULE": "pulshealth.settings",
            "PULS_DATA_DIR": str(self.data),
            "PULS_BIND": f"127.0.0.1:{self.port}",
            "PYTHONDONTWRITEBYTECODE": "",
            "PULS_BACKUP_KEEP": "0",
            "DATABASE_URL": database_url,
            **settings,
        }
        self.process: subprocess.Popen[bytes] | None = None

    def use_release(self, commit: str) -> Path:
        """Run that commit's code instead of the working tree's. Returns the folder it is unpacked in."""
        source = self.folder / f"release-{commit}"
        source.mkdir()
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x"], cwd=source, input=archive.stdout, check=True)
        self.program = [sys.executable, str(source / "manage.py")]
        self.env["PYTHONPATH"] = str(source)
        return source

    def command(self, *args: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        line = [*self.program, *map(str, args)]
        done = subprocess.run(
            line, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=900
        )
        if check and done.returncode:
            raise RuntimeError(f"{args} failed: {done.stderr}")
        return done

    def token(self, kind: str, user: object) -> str:
        issued = self.command("token", "issue", "--kind", kind, "--user", user, "--json")
        return json.loads(issued.stdout)["token"]

    def launch(self, **options: Any) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.program, "serve"],
                env=self.env,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **options,
            )

    def wait_until_up(self, seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while self.process and self.process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.ConnectionError):
                if requests.get(f"{self.url}/healthz", timeout=60).ok:
                    return
            time.sleep(0.05)
        raise RuntimeError(f"the server did not start:\n{self.log.read_text()}")

    def start(self, **options: Any) -> "Server":
        self.launch(**options)
        self.wait_until_up()
        return self

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(70)
            self.kill()

    def kill(self) -> None:
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def processes(self) -> list[psutil.Process]:
        assert self.process
        master = psutil.Process(self.process.pid)
        return [master, *master.children(recursive=True)]

    def memory_mb(self) -> float:
        """Proportional set size of all its processes. Linux only."""
        return sum(process.memory_full_info().pss for process in self.processes()) / 1e6

    def connect(self) -> HTTPConnection:
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def setup_link(self) -> str:
        return re.findall(r"http\S+/welcome/\S+", self.log.read_text())[-1]

    def admin_session(self) -> requests.Session:
        """Create the first admin, and stay logged in."""
        return submit(self.setup_link(), username="admin", password1=PASSWORD, password2=PASSWORD)

    def log_in(self, username: str = "admin") -> requests.Session:
        return submit(f"{self.url}/admin/login/", username=username, password=PASSWORD)

    def query(self, sql: str) -> list[Any]:
        """Straight on its database."""
        url = self.env["DATABASE_URL"]
        database: Any = psycopg.connect(url) if url else sqlite3.connect(self.data / "pulshealth.sqlite3")
        with closing(database):
            cursor = database.execute(sql)
            rows = cursor.fetchall() if cursor.description else []
            database.commit()
        return rows


def bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def post(connection: HTTPConnection, token: str, batch: bytes) -> tuple[int, bytes]:
    connection.request("POST", "/v1/batches", batch, bearer(token) | {"Content-Encoding": "gzip"})
    response = connection.getresponse()
    return response.status, response.read()


def submit(url: str, **form: str) -> requests.Session:
    """Post the form at `url` in a new browser session."""
    session = requests.Session()
    session.get(url)
    session.post(url, {**form, "csrfmiddlewaretoken": session.cookies["csrftoken"]}).raise_for_status()
    return session


def post_form(session: requests.Session, url: str, files: Any = None, **form: object) -> requests.Response:
    """Post a form in a session that has opened a page before."""
    page = session.post(url, {**form, "csrfmiddlewaretoken": session.cookies["csrftoken"]}, files=files)
    page.raise_for_status()
    return page


@contextmanager
def fresh_database(postgres_url: str, template_url: str = "") -> Iterator[str]:
    """The URL of a new database beside the one named, or "" for SQLite."""
    if not postgres_url:
        yield ""
        return
    name = f"puls_{secrets.token_hex(6)}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {urlsplit(template_url).path[1:] or 'template1'}")
    try:
        yield urlsplit(postgres_url)._replace(path=f"/{name}").geturl()
    finally:
        with psycopg.connect(postgres_url, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def fresh_server(
    postgres_url: str = "", copy_of: Server | None = None, /, **settings: str
) -> Iterator[Server]:
    """Not started yet. The server whose store is copied must not be running."""
    with (
        tempfile.TemporaryDirectory(prefix="puls-") as folder,
        fresh_database(postgres_url, copy_of.env["DATABASE_URL"] if copy_of else "") as url,
    ):
        server = Server(Path(folder), url, **settings)
        if copy_of:
            shutil.copytree(copy_of.data, server.data)
        try:
            yield server
        finally:
            server.kill()
