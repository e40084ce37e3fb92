"""One person with 25 million samples in ten years and two small ones, beside a tenth of that density."""

import gzip
import json
import random
import statistics
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from uuid import UUID

from benchmarks import pages
from benchmarks.ingest import STORED, WRITTEN, stored_bytes, written_bytes
from benchmarks.measure import arguments, backfill, get, median_ms, report, sampled, seconds
from tests.support import history
from tests.support.server import USER, Server, bearer, fresh_server, post

SMALL_PEOPLE = [UUID(int=2), UUID(int=3)]
DAYS, SMALL_DAYS = 3650, 200


def fill(server: Server, samples: int) -> tuple[float, float, int]:
    """Seconds for the first tenth and for the last, and the bytes written during the last."""
    batches = history.sample_batches(samples, 1, history.at_density(samples / DAYS / history.PER_DAY))
    send, tenth = partial(backfill, server, server.token("device", USER)), len(batches) // 10
    first = seconds(partial(send, batches[:tenth]))
    for seed, user in enumerate(SMALL_PEOPLE, 2):
        own = history.sample_batches(SMALL_DAYS * history.PER_DAY, seed)
        backfill(server, server.token("device", user), [*own, *history.other_batches(SMALL_DAYS, seed)])
    send([*batches[tenth:-tenth], *history.other_batches(DAYS, 1)])
    written = written_bytes(server)
    last = seconds(partial(send, batches[-tenth:]))
    return first, last, written_bytes(server) - written


def compare_reads(small: Server, big: Server) -> None:
    for calls_of in (pages.api_calls, pages.tool_calls, partial(pages.console_calls, all_time=True)):
        of_small, of_big = calls_of(small), calls_of(big)
        # Both connections stay busy, since the server closes an idle one.
        calls = {(name, size): of[name] for name in of_small for size, of in enumerate((of_small, of_big))}
        # These hold every sample of a month, so they are compared by the byte.
        longer = {
            name: len(of_big[name]()) / len(of_small[name]())
            for name in of_small
            if name.startswith(("export,", "download,"))
        }
        times = median_ms(calls, rounds=11)
        for name in of_small:
            before, now = times[name, 0], times[name, 1]
            ratio = now / before / longer.get(name, 1)
            report(f"{name}: big ({now:.0f} ms) / small ({before:.0f} ms)", ratio, at_most=1.5)


def time_digest(server: Server) -> None:
    path = f"/v1/digest?type={pages.PULSE}&from=0&to={history.TODAY_MS}"
    digest = partial(get, server.connect(), path, bearer(server.token("device", USER)))
    rows = sum(month["rows"] for month in json.loads(digest()))
    taken = statistics.median(seconds(digest) for _ in range(3))
    report(
        f"digest of {rows:,} samples ({taken:.1f} s), seconds for six million",
        taken / rows * 6e6,
        at_most=3.2,
    )


def compare_deletions(server: Server) -> None:
    token, rng, ratios = server.token("device", USER), random.Random(7), []
    for stream in history.STREAMS[:5] * 2:
        starts = (history.TODAY_MS - (200 + 10 * rng.random()) * history.DAY_MS for _ in range(1000))
        lines = [history.sample_line(rng, stream, start) for start in starts]
        gone = [f'{{"deleted":{{"uuid":"{line[9:45]}","type":"{stream.type}"}}}}' for line in lines]
        bodies = history.body(rng, stream.type, sample=lines), history.body(rng, stream.type, deletion=gone)
        inserting, deleting = (seconds(partial(backfill, server, token, [body], 1)) for body in bodies)
        ratios.append(deleting / inserting)
    report("1,000 deletions / 1,000 inserts", statistics.median(ratios), at_most=3)


def read_during_backfill(server: Server, samples: int) -> None:
    batches, token = history.sample_batches(samples, seed=4), server.token("device", UUID(int=4))
    path = f"/v1/metrics/latest?types={pages.PULSE}"
    read = partial(seconds, partial(get, server.connect(), path, bearer(server.token("read", USER))))
    with sampled(read, 0.02) as idle:
        time.sleep(8)
    with sampled(read, 0.02) as busy:
        backfill(server, token, batches, connections=8)
    at_rest, under_load = (1000 * statistics.quantiles(times, n=20)[-1] for times in (idle, busy))
    report(
        f"small reads, 95th percentile, 8 uploads / idle ({at_rest:.1f} ms)", under_load / at_rest, at_most=10
    )


def largest_batch(seed: int) -> bytes:
    """All but 128 MiB, with the most samples and the most lines that the protocol allows."""
    rng, stream = random.Random(100 + seed), history.STREAMS[3]
    padding = f',"metadata":{{"note":"{"x" * 560}"}}}}'
    starts = (history.TODAY_MS - n * 60_000 for n in range(100_000))
    lines = [history.sample_line(rng, stream, start)[:-1] + padding for start in starts]
    gone = [f'{{"deleted":{{"uuid":"{history.new_uuid(rng)}","type":"{stream.type}"}}}}' for _ in lines]
    return history.body(rng, stream.type, sample=lines, deletion=gone)


def largest_batches_at_once(server: Server) -> None:
    with ProcessPoolExecutor() as makers:
        batches = list(makers.map(largest_batch, range(8)))
    token = server.token("device", UUID(int=5))

    def send(batch: bytes) -> int:
        with closing(server.connect()) as connection:
            return post(connection, token, batch)[0]

    with sampled(server.memory_mb, 0.2) as memory, ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(send, batches))
    assert set(statuses) <= {200, 503}, statuses
    size = len(gzip.decompress(batches[0])) / 2**20
    report(
        f"MB with 8 batches of {size:.0f} MiB at once ({statuses.count(503)} got 503)",
        max(memory),
        at_most=1000,
    )


def back_up(server: Server) -> None:
    taken = seconds(partial(server.command, "backup", server.folder / "backup"))
    report("backup, seconds", taken)
    if url := server.env["DATABASE_URL"]:
        dump = ["pg_dump", "-Fc", "-f", str(server.folder / "dump"), url]
        baseline = seconds(partial(subprocess.run, dump, check=True))
        report(f"backup / pg_dump -Fc ({baseline:.0f} s)", taken / baseline, at_most=3)


def main() -> None:
    options = arguments(__doc__, samples=25_000_000)
    with fresh_server(options.postgres) as small, fresh_server(options.postgres) as big:
        big.start()
        time.sleep(5)
        report("MB after start", big.memory_mb(), at_most=250)
        log = big.data / "pulshealth.sqlite3-wal"
        with (
            sampled(lambda: log.stat().st_size if log.exists() else 0, 0.5) as log_sizes,
            sampled(big.memory_mb, 2) as memory,
        ):
            first, last, written = fill(big, options.samples)
        report("first tenth, samples a second", options.samples / 10 / first)
        report("last tenth's rate / first tenth's", first / last, at_least=0.7)
        report("MB at most during the backfill", max(memory), at_most=350)
        ((samples,),) = big.query("SELECT COUNT(*) FROM ingest_sample")
        report(STORED, stored_bytes(big) / samples)
        if not options.postgres:
            report(f"{WRITTEN}, in the last tenth", written / (options.samples / 10), at_most=2000)
            report("largest write-ahead log, MiB", max(log_sizes) / 2**20, at_most=512)
        fill(small.start(), options.samples // 10)
        compare_reads(small, big)
        small.stop()
        time_digest(big)
        compare_deletions(big)
        read_during_backfill(big, 300_000)
        largest_batches_at_once(big)
        back_up(big)


if __name__ == "__main__":
    main()
