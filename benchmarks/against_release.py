"""The working tree against a release, taking turns in one run. Each figure is a median of the rounds."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import history, pages
from benchmarks.importing import timed_import, write_export
from benchmarks.measure import USER, arguments, backfill, median_ms, report, seconds
from benchmarks.server import Server, fresh_server

Pair = tuple[Server, Server]
# The machine's own noise.
NO_SLOWER = 1.1


@contextmanager
def both_servers(postgres: str, release: str) -> Iterator[Pair]:
    with fresh_server(postgres) as then, fresh_server(postgres) as now:
        then.use_release(release)
        yield then, now


def compare(name: str, then: float, now: float, unit: str) -> None:
    report(f"{name}: now ({now:.1f} {unit}) / release ({then:.1f} {unit})", now / then, at_most=NO_SLOWER)


def _is_served(call: Callable[[], object]) -> bool:
    try:
        call()
    except RuntimeError:
        return False
    return True


def compare_reads(servers: Pair) -> None:
    for server in servers:
        # Or PostgreSQL's plans would depend on when it last got round to this.
        if server.env["DATABASE_URL"]:
            server.query("ANALYZE")
    for calls_of in (pages.api_calls, partial(pages.console_calls, all_time=False)):
        calls = [calls_of(server) for server in servers]
        names = [name for name in calls[0] if _is_served(calls[0][name])]
        times = median_ms({(name, side): calls[side][name] for name in names for side in (0, 1)}, rounds=15)
        for name in names:
            compare(name, times[name, 0], times[name, 1], "ms")


def main() -> None:
    options = arguments(__doc__, samples=400_000, rounds=3, release="691e0b7")
    batches = history.sample_batches(options.samples, seed=1)
    times: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with TemporaryDirectory() as folder:
        write_export(export := Path(folder, "export.zip"), options.samples)
        for number in range(options.rounds):
            order = (0, 1) if number % 2 else (1, 0)
            with both_servers(options.postgres, options.release) as servers:
                for side in order:
                    servers[side].command("token", "list")
                    for name, expected in (("import", ", 0 already"), ("import again", " 0 added")):
                        times[name][side].append(timed_import(servers[side], export, expected)[0])
            with both_servers(options.postgres, options.release) as servers:
                for side in order:
                    send = partial(backfill, servers[side], servers[side].token("device", USER))
                    servers[side].start()
                    times["sync"][side].append(seconds(partial(send, batches)))
                    send(history.other_batches(options.samples, seed=1))
                if number == options.rounds - 1:
                    compare_reads(servers)
    for name, (then, now) in times.items():
        compare(name, statistics.median(then), statistics.median(now), "s")


if __name__ == "__main__":
    main()
