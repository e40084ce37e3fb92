"""A phone deletes 100,000 samples in batches of 1,000: the working tree and a release take turns."""

import gzip
import random
from functools import partial

from benchmarks import history, turns
from benchmarks.measure import USER, arguments, backfill, report, seconds
from benchmarks.server import Server


def deleting(rng: random.Random, batch: bytes) -> bytes:
    uuids = (line[9:45].decode() for line in gzip.decompress(batch).splitlines()[1:])
    return history.body(
        rng, "any", deletion=[f'{{"deleted":{{"uuid":"{uuid}","type":"any"}}}}' for uuid in uuids]
    )


def delete_all(batches: list[bytes], server: Server) -> turns.Figures:
    rng, send = random.Random(2), partial(backfill, server, server.token("device", USER))
    deletions = [deleting(rng, batch) for batch in batches]
    server.start()
    samples = send(batches)
    figures = {"deleting": seconds(partial(send, deletions, 1))}
    assert server.query("SELECT COUNT(*) FROM ingest_sample") == [(0,)]
    if "undelete" in server.command("help").stdout:
        figures["restoring"] = seconds(partial(server.command, "undelete", "--since", "2000-01-01"))
        assert server.query("SELECT COUNT(*) FROM ingest_sample") == [(samples,)]
    return figures


def main() -> None:
    options = arguments(__doc__, samples=100_000, rounds=3, release=turns.RELEASE)
    batches = history.sample_batches(options.samples, seed=1)
    now, then = turns.on_fresh_servers(partial(delete_all, batches), options)
    after, before = now["deleting"], then["deleting"]
    report(f"deleting: now ({after:.1f} s) / release ({before:.1f} s)", after / before, at_most=2)
    report("restoring them, seconds", now["restoring"])


if __name__ == "__main__":
    main()
