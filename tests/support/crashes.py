"""Kills a server while a phone syncs. Each acknowledged batch must be whole, and nothing there twice."""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPException
from itertools import chain, count
from threading import Event
from typing import NamedTuple

import psutil

from tests.support import history
from tests.support.server import ROOT, USER, Server, post

SAMPLES = 300
CONNECTIONS = 4
_DERIVED = (
    "SELECT type_id, date, value FROM ingest_dailyvalue",
    "SELECT type_id, start_us, source_id, samples FROM ingest_daycount",
    "SELECT id, synced_rows, synced_first, synced_last FROM ingest_sampletype",
)


class Outcome(NamedTuple):
    acknowledged: int
    # Stored, though their answer was lost.
    unanswered: int
    kills_in_a_merge: int


def numbered_batch(number: int) -> bytes:
    """Each sample's value is the number, and batches share their days. A repeat has a new batch ID."""
    rng, stream = random.Random(number), history.STREAMS[number % 5]._replace(low=number, high=number)
    starts = (history.TODAY_MS - (number // 20 + rng.random() * 3) * history.DAY_MS for _ in range(SAMPLES))
    lines = [history.sample_line(rng, stream, start) for start in starts]
    return history.body(random.Random(), stream.type, sample=lines)


class Phone:
    def __init__(self, server: Server) -> None:
        self.server, self.token, self.numbers = server, server.token("device", USER), count()
        self.sent: list[int] = []
        self.acknowledged: set[int] = set()

    @contextmanager
    def syncing(self, rng: random.Random) -> Iterator[None]:
        """It first repeats one of its last batches, answered or not, and one of any age."""
        repeats = [rng.choice(self.sent[-8:]), rng.choice(self.sent)] if self.sent else []
        numbers, flowing, ended = chain(repeats, self.numbers), Event(), Event()

        def upload() -> None:
            with closing(self.server.connect()) as connection, suppress(OSError, HTTPException):
                while not ended.is_set():
                    self.sent.append(number := next(numbers))
                    if post(connection, self.token, numbered_batch(number))[0] == 200:
                        self.acknowledged.add(number)
                        flowing.set()

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            uploads = [pool.submit(upload) for _ in range(CONNECTIONS)]
            try:
                assert flowing.wait(60), "no batch was accepted after a kill"
                yield
            finally:
                ended.set()
        for done in uploads:
            done.result()


def kill_web_workers(server: Server) -> None:
    """These are the processes that store batches. The server starts new ones."""
    master, *others = server.processes()
    for process in others:
        with suppress(psutil.NoSuchProcess):
            if process.cmdline() == master.cmdline():
                process.kill()


def crash(server: Server, kills: int, whole_server_every: int) -> Outcome:
    server.program = [sys.executable, "-m", "tests.support.merging_often"]
    server.env["PYTHONPATH"] = str(ROOT)
    phone, rng = Phone(server), random.Random(1)
    for number in range(kills, 0, -1):
        if not server.process:
            server.start()
        with phone.syncing(rng):
            time.sleep(rng.uniform(0, 0.2))
            if (number - 1) % whole_server_every:
                kill_web_workers(server)
            else:
                server.kill()

    stored = Counter(dict(server.query("SELECT value, COUNT(*) FROM ingest_sample GROUP BY value")))
    assert phone.acknowledged <= stored.keys(), "an acknowledged batch is missing"
    assert set(stored.values()) == {SAMPLES}, "a batch is half there, or there twice"
    assert server.query("SELECT SUM(accepted) FROM ingest_batch") == [(stored.total(),)]
    before = [sorted(server.query(sql)) for sql in _DERIVED]
    server.command("rebuild_days")
    assert before == [sorted(server.query(sql)) for sql in _DERIVED], "daily values differ from a rebuild"
    in_a_merge = len(list(server.folder.glob("merging-*")))
    return Outcome(len(phone.acknowledged), len(stored) - len(phone.acknowledged), in_a_merge)
