"""Our CSV writer against the csv module, which is given less to do: it does not guard against formulas."""

import csv
import io
import random

from benchmarks import history
from benchmarks.measure import median_ms, report
from productapi.formats.tables import as_csv


def main() -> None:
    rng, stream = random.Random(1), history.STREAMS[0]
    rows = [
        (stream.type, stream.unit, history.new_uuid(rng), time, time, round(rng.random(), 3), None, "Watch")
        for time in range(history.TODAY_MS, history.TODAY_MS + 5_000)
    ]
    times = median_ms(
        {
            "ours": lambda: list(as_csv(list("abcdefgh"), [rows])),
            "csv": lambda: csv.writer(io.StringIO()).writerows(rows),
        }
    )
    report(
        f"5,000 samples: csv module ({times['csv']:.1f} ms) / ours", times["csv"] / times["ours"], at_least=1
    )


if __name__ == "__main__":
    main()
