"""Large bodies of Health Auto Export, beside `json.loads` of the same bytes.

`--megabytes 199` measures the memory with a body just under the limit.
"""

import json
import random
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

from benchmarks.measure import arguments, report, sampled, seconds
from tests.support.server import USER, Server, bearer, fresh_server

ROUTE = "/v1/senders/health-auto-export"
METRICS = {
    "step_count": "count",
    "active_energy": "kJ",
    "basal_energy_burned": "kcal",
    "heart_rate": "count/min",
}
POINT_BYTES = 119


def body_of(megabytes: int) -> bytes:
    """Four made-up metrics by the minute. As in real bodies, the name may come after the points."""
    rng, start = random.Random(1), datetime(2020, 1, 1, tzinfo=UTC)

    def point(name: str, minute: int) -> dict[str, object]:
        value = rng.uniform(50, 100)
        figures = {"Min": 45, "Avg": value, "Max": 110} if name == "heart_rate" else {"qty": value}
        date = f"{start + timedelta(minutes=minute):%Y-%m-%d %H:%M:%S %z}"
        return {"date": date, **figures, "source": "Made-up Apple Watch|Made-up iPhone"}

    minutes = range(megabytes * 10**6 // POINT_BYTES // len(METRICS))
    metrics = [
        {"data": [point(name, minute) for minute in minutes], "name": name, "units": unit}
        for name, unit in METRICS.items()
    ]
    return json.dumps({"data": {"metrics": metrics}}).encode()


def deliver(server: Server, token: str, body: bytes) -> tuple[float, dict[str, int]]:
    with closing(server.connect()) as connection:
        connection.timeout, started = 900, time.perf_counter()
        connection.request("POST", ROUTE, body, bearer(token) | {"automation-aggregation": "Minutes"})
        answer = json.load(connection.getresponse())
    if answer.get("skipped") != 0:
        raise RuntimeError(answer)
    return time.perf_counter() - started, answer


def main() -> None:
    options = arguments(__doc__, megabytes=48)
    body = body_of(options.megabytes)
    baseline = min(seconds(lambda: json.loads(body)) for _ in range(3))
    report(f"json.loads of {len(body) / 1e6:.0f} MB, seconds", baseline)
    with fresh_server(options.postgres) as server:
        token = server.start().token("device", USER)
        with sampled(server.memory_mb, 0.25) as memory:
            # The space makes it another body, so that it is compared with the stored rows.
            for name, content, most in (("stored", body, 14), ("the same records again", body + b" ", 8)):
                taken, answer = deliver(server, token, content)
                report(f"{name}: {answer['accepted']:,} new samples, seconds", taken)
                report("  in times json.loads", taken / baseline, at_most=most)
        report("the whole server's memory at its highest, MB", max(memory), at_most=500)


if __name__ == "__main__":
    main()
