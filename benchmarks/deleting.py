"""A phone deletes 100,000 samples in batches of 1,000, and `undelete` restores them, against storing them."""

import gzip
import random
from functools import partial

from benchmarks.measure import Figures, arguments, backfill, report_rounds, seconds
from tests.support import history
from tests.support.server import USER, Server

COUNT = "SELECT COUNT(*) FROM ingest_sample WHERE deletion_id IS NULL OR restored"


def deleting(rng: random.Random, batch: bytes) -> bytes:
    uuids = (line[9:45].decode() for line in gzip.decompress(batch).splitlines()[1:])
    return history.body(
        rng, "any", deletion=[f'{{"deleted":{{"uuid":"{uuid}","type":"any"}}}}' for uuid in uuids]
    )


def delete_all(batches: list[bytes], server: Server) -> Figures:
    rng, send = random.Random(2), partial(backfill, server, server.token("device", USER))
    deletions = [deleting(rng, batch) for batch in batches]
    server.start()
    storing = seconds(partial(send, batches, 1))
    stored = server.query(COUNT)
    deleting_all = seconds(partial(send, deletions, 1))
    assert server.query(COUNT) == [(0,)]
    restoring = seconds(partial(server.command, "undelete", "--since", "2000-01-01"))
    assert server.query(COUNT) == stored
    return {
        "storing, seconds": storing,
        "deleting / storing": deleting_all / storing,
        "restoring / storing": restoring / storing,
    }


def main() -> None:
    options = arguments(__doc__, samples=100_000, rounds=3)
    batches = history.sample_batches(options.samples, seed=1)
    report_rounds(partial(delete_all, batches), options, {"deleting / storing": {"at_most": 3}})


if __name__ == "__main__":
    main()
