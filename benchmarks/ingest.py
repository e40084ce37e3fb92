"""A backfill over HTTP on four connections, against parsing the same bytes and storing nothing."""

import time
from functools import partial

from benchmarks.measure import Figures, arguments, backfill, parse_only_rate, report_rounds, seconds
from tests.support import history
from tests.support.server import USER, Server

SHARE, WRITTEN, STORED = "rate / baseline", "bytes written a sample", "bytes stored a sample"
SLOWEST = "slowest batch, seconds"


def stored_bytes(server: Server) -> int:
    """On SQLite it waits until the write-ahead log has been moved into the file."""
    if server.env["DATABASE_URL"]:
        return server.query("SELECT pg_database_size(current_database())")[0][0]
    log = server.data / "pulshealth.sqlite3-wal"
    while log.exists() and log.stat().st_size:
        time.sleep(0.5)
    return (server.data / "pulshealth.sqlite3").stat().st_size


def written_bytes(server: Server) -> int:
    """All that its processes have passed to `write`."""
    return sum(process.io_counters().write_chars for process in server.processes())


def sync(batches: list[bytes], server: Server) -> Figures:
    token = server.token("device", USER)
    waits: list[float] = []
    server.start()
    baseline, written = parse_only_rate(batches[::4]), written_bytes(server)
    ((before,),) = server.query("SELECT COUNT(*) FROM ingest_sample")
    taken = seconds(partial(backfill, server, token, batches, waits=waits))
    baseline, stored = (baseline + parse_only_rate(batches[1::4])) / 2, stored_bytes(server)
    ((after,),) = server.query("SELECT COUNT(*) FROM ingest_sample")
    rate = (after - before) / taken
    figures = {"samples a second": rate, SHARE: rate / baseline, SLOWEST: max(waits), STORED: stored / after}
    if not server.env["DATABASE_URL"]:
        figures[WRITTEN] = (written_bytes(server) - written) / (after - before)
    return figures


def main() -> None:
    options = arguments(__doc__, samples=1_000_000, rounds=3)
    batches = history.sample_batches(options.samples, seed=1)
    targets = {SHARE: {"at_least": 0.28 if options.postgres else 0.35}, SLOWEST: {"at_most": 3.0}}
    if not options.postgres:
        targets |= {WRITTEN: {"at_most": 700}, STORED: {"at_most": 115}}
    report_rounds(partial(sync, batches), options, targets)


if __name__ == "__main__":
    main()
