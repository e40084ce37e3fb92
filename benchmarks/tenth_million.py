"""On SQLite: syncing the last tenth of ten million samples, and upgrading a release's store of that size."""

import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from uuid import UUID

from benchmarks import history, turns
from benchmarks.ingest import SLOWEST, STORED, WRITTEN, stored_bytes, sync
from benchmarks.measure import arguments, backfill, report, sampled, seconds
from benchmarks.server import Server, fresh_server


def sync_into_a_copy(server: Server, batches: list[bytes]) -> turns.Figures:
    with fresh_server("", server) as copy:
        copy.program, copy.env["PYTHONPATH"] = server.program, server.env.get("PYTHONPATH", "")
        return sync(batches, copy)


def upgrade(released: Server) -> None:
    server = Server(released.folder)
    size, free = stored_bytes(server), shutil.disk_usage(server.data).free
    with sampled(lambda: free - shutil.disk_usage(server.data).free, 0.1) as used:
        report("upgrading, with its backup, seconds", seconds(partial(server.command, "migrate")))
    report(f"free disk that this needs, MB (the store: {size / 1e6:,.0f})", max(used) / 1e6)
    report("the store afterwards, MB", stored_bytes(server) / 1e6)


def main() -> None:
    options = arguments(__doc__, samples=10_000_000, rounds=3, release=turns.RELEASE)
    with ProcessPoolExecutor() as pool:
        *earlier, last = pool.map(partial(history.sample_batches, options.samples // 10), range(1, 11))
    with fresh_server() as now, fresh_server() as then:
        then.use_release(options.release)
        for server in (now, then):
            server.start()
            for number, batches in enumerate(earlier):
                backfill(server, server.token("device", UUID(int=number + 2)), batches)
            stored_bytes(server)
            server.stop()
        figures = turns.take_turns(
            lambda released: sync_into_a_copy(then if released else now, last), options.rounds
        )
        targets = {WRITTEN: {"at_most": 2000}, STORED: {"at_most": 115}, SLOWEST: {"at_most": 3}}
        turns.report_both(*figures, targets)
        backfill(then.start(), then.token("device", UUID(int=1)), last)
        stored_bytes(then)
        then.stop()
        upgrade(then)


if __name__ == "__main__":
    main()
