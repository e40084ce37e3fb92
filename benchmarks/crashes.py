"""SIGKILL at random moments of a backfill. Each acknowledged batch must be whole, and nothing there twice."""

from benchmarks.measure import arguments, report
from tests.support.crashes import crash
from tests.support.server import fresh_server


def main() -> None:
    options = arguments(__doc__, kills=1000)
    with fresh_server(options.postgres) as server:
        outcome = crash(server, options.kills, whole_server_every=20)
    report(f"acknowledged batches, each whole and once after {options.kills} kills", outcome.acknowledged)
    report("batches stored whole whose answer was lost", outcome.unanswered)
    report("kills between the start of a merge and its commit", outcome.kills_in_a_merge)


if __name__ == "__main__":
    main()
