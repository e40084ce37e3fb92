"""A backfill over HTTP on four connections, against parsing the same bytes and storing nothing."""

import gzip
import time

from benchmarks import history
from benchmarks.measure import USER, arguments, backfill, parse_only_rate, report
from benchmarks.server import Server, fresh_server


def stored_bytes(server: Server) -> int:
    if server.env["DATABASE_URL"]:
        return server.query("SELECT pg_database_size(current_database())")[0][0]
    log = server.data / "pulshealth.sqlite3-wal"
    while log.exists() and log.stat().st_size:
        time.sleep(0.5)
    return (server.data / "pulshealth.sqlite3").stat().st_size


def main() -> None:
    options = arguments(__doc__, samples=1_000_000)
    batches = history.sample_batches(options.samples, seed=1)
    report("bytes a line", sum(len(gzip.decompress(batch)) for batch in batches) / options.samples)
    with fresh_server(options.postgres) as server:
        token = server.token("device", USER)
        server.start()
        before = parse_only_rate(batches)
        started = time.perf_counter()
        accepted = backfill(server, token, batches)
        rate = accepted / (time.perf_counter() - started)
        size = stored_bytes(server)
        baseline = (before + parse_only_rate(batches)) / 2
    assert accepted == options.samples
    report("baseline, samples a second", baseline)
    report("ingest, samples a second", rate)
    report("ingest / baseline", rate / baseline, at_least=0.33)
    report("bytes a sample, indexes included", size / accepted, at_most=None if options.postgres else 150)


if __name__ == "__main__":
    main()
