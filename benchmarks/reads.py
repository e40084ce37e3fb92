"""The API against its own profile route, and the console against its token list, for one person."""

import random

from benchmarks import pages
from benchmarks.measure import arguments, backfill, median_ms, parse_only_rate, report
from tests.support import history
from tests.support.server import USER, Server, fresh_server

REPORT = "report, 30 days"


def report_after_a_sync(server: Server, token: str, calls: pages.Calls) -> None:
    """Times the report on its first request after a sync, when the server has no kept answer to use."""
    rng = random.Random(2)

    def sync() -> None:
        pulse = history.sample_line(rng, history.STREAMS[0], history.TODAY_MS - rng.randint(1, 3_600_000))
        backfill(server, token, [history.body(rng, pages.PULSE, sample=[pulse])], connections=1)

    times = median_ms({"sync": sync, REPORT: calls[REPORT], "token list": calls["token list"]}, rounds=9)
    report(
        f"{REPORT}, first after a sync ({times[REPORT]:.0f} ms) / token list",
        times[REPORT] / times["token list"],
        at_most=pages.TIMES_THE_TOKEN_LIST[REPORT],
    )


def main() -> None:
    options = arguments(__doc__, samples=3_300_000)
    batches = history.sample_batches(options.samples, seed=1)
    with fresh_server(options.postgres) as server:
        token = server.token("device", USER)
        backfill(
            server.start(),
            token,
            [*batches, *history.other_batches(options.samples // history.PER_DAY, seed=1)],
        )

        calls = pages.api_calls(server)
        rows = calls["export, jsonl"]().count(b"\n")
        times, baseline = median_ms(calls), parse_only_rate(batches[:300])
        report("profile, ms", times["profile"])
        for name, ms in times.items():
            if name.startswith("export"):
                report(
                    f"{name} ({ms:.0f} ms), rows a second / parse-only baseline",
                    rows / ms * 1000 / baseline,
                    at_least=1,
                )
            else:
                report(
                    f"{name} ({ms:.1f} ms) / profile",
                    ms / times["profile"],
                    at_most=pages.TIMES_THE_PROFILE.get(name),
                )

        calls = pages.console_calls(server, all_time=True)
        times = median_ms(calls, rounds=9)
        report(
            "a spreadsheet / CSV for programs",
            times.pop("download, spreadsheet") / times.pop("download, csv"),
            at_most=2,
        )
        report("token list, ms", times["token list"])
        for name, ms in times.items():
            most = pages.TIMES_THE_TOKEN_LIST.get(name, 5)
            report(f"{name} ({ms:.0f} ms) / token list", ms / times["token list"], at_most=most)
        report_after_a_sync(server, token, calls)


if __name__ == "__main__":
    main()
