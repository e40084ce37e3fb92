"""Every read that a release also serves, on the working tree and on that release, in one run."""

from collections.abc import Callable
from functools import partial

from benchmarks import history, pages, turns
from benchmarks.measure import USER, arguments, backfill, median_ms, report
from benchmarks.server import Server, fresh_server

Pair = tuple[Server, Server]
# The machine's own noise.
NO_SLOWER = 1.1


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
    options = arguments(__doc__, samples=200_000, release=turns.RELEASE)
    batches = [
        *history.sample_batches(options.samples, seed=1),
        *history.other_batches(options.samples, seed=1),
    ]
    with fresh_server(options.postgres) as then, fresh_server(options.postgres) as now:
        then.use_release(options.release)
        for server in (then, now):
            backfill(server.start(), server.token("device", USER), batches)
        compare_reads((then, now))


if __name__ == "__main__":
    main()
