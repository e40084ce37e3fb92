"""SIGKILL at random moments of a backfill. Each acknowledged batch must be whole, no other half there."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPException
from itertools import count

from benchmarks import history
from benchmarks.measure import USER, arguments, post, report
from benchmarks.server import Server, fresh_server

SAMPLES = 300
CONNECTIONS = 4
_DERIVED = (
    "SELECT type_id, date, value FROM ingest_dailyvalue",
    "SELECT type_id, start_us, source_id, samples FROM ingest_daycount",
    "SELECT id, synced_rows, synced_first, synced_last FROM ingest_sampletype",
)


def numbered_batch(number: int) -> bytes:
    """Each sample's value is the batch's number, and batches share their days."""
    rng, stream = random.Random(number), history.STREAMS[number % 5]
    starts = (history.TODAY_MS - (number // 20 + rng.random() * 3) * history.DAY_MS for _ in range(SAMPLES))
    lines = [json.loads(history.sample_line(rng, stream, start)) | {"value": number} for start in starts]
    return history.body(rng, stream.type, sample=list(map(json.dumps, lines)))


def crash(server: Server, kills: int) -> tuple[int, int]:
    """How many batches were acknowledged, and how many more were stored without an answer."""
    token, rng, numbers = server.token("device", USER), random.Random(1), count()
    acknowledged: set[int] = set()

    def upload(flowing: threading.Event) -> None:
        with closing(server.connect()) as connection, suppress(OSError, HTTPException):
            for number in numbers:
                if post(connection, token, numbered_batch(number))[0] == 200:
                    acknowledged.add(number)
                    flowing.set()

    for _ in range(kills):
        server.start()
        flowing = threading.Event()
        phones = [threading.Thread(target=upload, args=[flowing]) for _ in range(CONNECTIONS)]
        for phone in phones:
            phone.start()
        assert flowing.wait(60), "no batch was accepted after a restart"
        time.sleep(rng.uniform(0, 0.6))
        server.kill()
        for phone in phones:
            phone.join()

    stored = Counter(dict(server.query("SELECT value, COUNT(*) FROM ingest_sample GROUP BY value")))
    assert acknowledged <= stored.keys(), "an acknowledged batch is missing"
    assert set(stored.values()) == {SAMPLES}, "a batch is half there"
    assert server.query("SELECT COUNT(*) FROM ingest_batch") == [(len(stored),)]
    before = [sorted(server.query(sql)) for sql in _DERIVED]
    server.command("rebuild_days")
    assert before == [sorted(server.query(sql)) for sql in _DERIVED], "daily values differ from a rebuild"
    return len(acknowledged), len(stored) - len(acknowledged)


def main() -> None:
    options = arguments(__doc__, kills=100)
    with fresh_server(options.postgres) as server:
        acknowledged, unanswered = crash(server, options.kills)
    report(f"acknowledged batches, all whole after {options.kills} kills", acknowledged)
    report("batches stored whole whose answer was lost", unanswered)


if __name__ == "__main__":
    main()
