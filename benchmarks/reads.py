"""The API against its own profile route, and the console against its token list, for one person."""

from benchmarks import pages
from benchmarks.measure import arguments, backfill, median_ms, parse_only_rate, report
from tests.support import history
from tests.support.server import USER, fresh_server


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

        times = median_ms(pages.console_calls(server, all_time=True), rounds=9)
        report(
            "a spreadsheet / CSV for programs",
            times.pop("download, spreadsheet") / times.pop("download, csv"),
            at_most=2,
        )
        report("token list, ms", times["token list"])
        for name, ms in times.items():
            most = pages.TIMES_THE_TOKEN_LIST.get(name, 5)
            report(f"{name} ({ms:.0f} ms) / token list", ms / times["token list"], at_most=most)


if __name__ == "__main__":
    main()
