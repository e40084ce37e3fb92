"""A phone deletes 100,000 samples in batches of 1,000: the working tree and a release take turns."""

import gzip
import random
import statistics
from functools import partial

from benchmarks import history
from benchmarks.against_release import both_servers
from benchmarks.measure import USER, arguments, backfill, report, seconds


def deleting(rng: random.Random, batch: bytes) -> bytes:
    uuids = (line[9:45].decode() for line in gzip.decompress(batch).splitlines()[1:])
    return history.body(
        rng, "any", deletion=[f'{{"deleted":{{"uuid":"{uuid}","type":"any"}}}}' for uuid in uuids]
    )


def main() -> None:
    options = arguments(__doc__, samples=100_000, rounds=3, release="691e0b7")
    batches, rng = history.sample_batches(options.samples, seed=1), random.Random(2)
    deletions = [deleting(rng, batch) for batch in batches]
    times: tuple[list[float], list[float]] = [], []
    restoring = []
    for number in range(options.rounds):
        with both_servers(options.postgres, options.release) as servers:
            for side in (0, 1) if number % 2 else (1, 0):
                send = partial(backfill, servers[side], servers[side].token("device", USER))
                servers[side].start()
                send(batches)
                times[side].append(seconds(partial(send, deletions, 1)))
                assert servers[side].query("SELECT COUNT(*) FROM ingest_sample") == [(0,)]
            restoring.append(seconds(partial(servers[1].command, "undelete", "--since", "2000-01-01")))
            assert servers[1].query("SELECT COUNT(*) FROM ingest_sample") == [(options.samples,)]
    before, after = map(statistics.median, times)
    report(f"deleting: now ({after:.1f} s) / release ({before:.1f} s)", after / before, at_most=2)
    report("restoring them, seconds", statistics.median(restoring))


if __name__ == "__main__":
    main()
