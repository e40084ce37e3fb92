"""Batches of awkward shapes. Ten times the lines should take about ten times as long, whatever the shape."""

import json
import random
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any
from uuid import UUID

from benchmarks.measure import arguments, backfill, report, seconds
from tests.support import history
from tests.support.history import DAY_MS, TODAY_MS, Q
from tests.support.server import fresh_server

Line = dict[str, Any]
# The limit in docs/security.md.
MAX_TYPES = 2_000
rng = random.Random(1)
WORKOUT = history.new_uuid(rng)


def sample(n: int, **fields: Any) -> Line:
    times = {"start": TODAY_MS + n * 1000, "end": TODAY_MS + n * 1000 + 5000}
    own = {"uuid": history.new_uuid(rng), "type": f"{Q}StepCount", "kind": "quantity", "value": 1}
    return own | times | fields


def series(n: int, workout: str, points: int = 1) -> Line:
    own = [{"t": TODAY_MS + n + more, "value": 1} for more in range(points)]
    return {"series": {"workoutUUID": workout, "type": f"{Q}HeartRate", "points": own}}


def aggregate(n: int, **fields: Any) -> Line:
    own = {
        "type": f"{Q}StepCount",
        "func": "sum",
        "intervalValue": 1,
        "intervalUnit": "day",
        "deviceFilter": "all",
    }
    return {"aggregate": own | {"bucketStart": TODAY_MS, "bucketEnd": TODAY_MS + DAY_MS, "value": n} | fields}


SHAPES: dict[str, Callable[[int], Line]] = {
    "plain samples": sample,
    "a source each": lambda n: sample(n, sourceName=f"Source {n}"),
    "the most types": lambda n: sample(n, type=f"Type {n % MAX_TYPES}"),
    "a day each": lambda n: sample(n, start=TODAY_MS - 2 * n * DAY_MS + 1, end=None),
    "series, a point a line": lambda n: series(n, WORKOUT),
    "series, a workout each": lambda n: series(n, history.new_uuid(rng)),
    "routes, a workout each": lambda n: {
        "route": {"workoutUUID": history.new_uuid(rng), "points": [{"t": TODAY_MS, "lat": 1, "lon": 1}]}
    },
    "aggregates, an interval each": lambda n: aggregate(n, intervalValue=n + 1),
    "aggregates, the most types": lambda n: aggregate(
        n, type=f"Type {n % MAX_TYPES}", intervalValue=n // MAX_TYPES + 1
    ),
}


def main() -> None:
    options = arguments(__doc__, lines=40_000)
    with fresh_server(options.postgres) as server:
        users = count(1)
        server.start()

        def timed(*batches: list[Line]) -> float:
            """The last of the batches, which all go to one new person."""
            token = server.token("device", UUID(int=next(users)))
            for lines in batches:
                kind = "sample" if "uuid" in lines[0] else next(iter(lines[0]))
                body = history.body(rng, "shapes", **{kind: list(map(json.dumps, lines))})
                took = seconds(partial(backfill, server, token, [body], 1))
            return took

        timed([sample(0)])
        for name, line in SHAPES.items():
            small, large = (
                timed(list(map(line, range(size)))) for size in (options.lines // 10, options.lines)
            )
            report(f"{name} ({large:.2f} s) / a tenth as many", large / small, at_most=15)
        few, many = ([series(n, WORKOUT, size) for n in range(0, 5000, size)] for size in (200, 1))
        report("5,000 points in 5,000 lines / in 25", timed(many) / timed(few))
        one, many = (list(map(SHAPES[name], range(8000))) for name in ("plain samples", "a source each"))
        report(
            "a write to a day of 8,000 sources / of one", timed(many, [sample(0)]) / timed(one, [sample(0)])
        )


if __name__ == "__main__":
    main()
