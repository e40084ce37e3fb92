"""The time and disk that upgrading a SQLite store of an earlier release takes."""

import time
from contextlib import suppress

from benchmarks.measure import arguments, backfill, report, sampled, seconds
from tests.support import history
from tests.support.server import USER, Server, fresh_server


def folder_mb(server: Server) -> float:
    size = 0
    for file in server.data.rglob("*"):
        with suppress(FileNotFoundError):
            size += file.stat().st_size
    return size / 1e6


def wait_for_jobs(server: Server) -> None:
    while server.query("SELECT 1 FROM ingest_job WHERE state <> 'done'"):
        time.sleep(1)


def main() -> None:
    options = arguments(__doc__, samples=6_000_000, release="8b48eaf")
    days, streams = 3650, history.at_density(options.samples / 3650 / history.PER_DAY)
    batches = [*history.sample_batches(options.samples, 1, streams), *history.other_batches(days, 1)]
    with fresh_server() as old:
        old.use_release(options.release)
        token = old.token("device", USER)
        backfill(old.start(), token, batches)
        old.stop()
        report("the store, MB", before := folder_mb(old))
        with fresh_server("", old) as new, sampled(lambda: folder_mb(new), 0.2) as sizes:
            new.launch()
            report("until it answers, seconds", seconds(lambda: new.wait_until_up(3600)))
            report("until the days are recalculated, further seconds", seconds(lambda: wait_for_jobs(new)))
            print(new.log.read_text())
        report("further disk at its highest, MB", max(sizes) - before)


if __name__ == "__main__":
    main()
