"""The web workers' memory over rounds of a small sync and the pages whose answers they keep."""

import json
import random
import statistics
from collections.abc import Iterator
from contextlib import closing
from functools import partial

from benchmarks.measure import arguments, backfill, get, report, seconds
from tests.support import history
from tests.support.history import DAY_MS, TODAY_MS, Q, body, new_uuid
from tests.support.server import USER, Server, fresh_server

DOSE = "HKMedicationDoseEventTypeIdentifierMedicationDoseEvent"
WORKOUT = "HKWorkoutTypeIdentifier"
HOUR_MS = 3_600_000
TABS = ["", "today/", "medicines/", "workouts/", "report/", "report/?language=de"]
PAGES = ["/admin/", *(f"/admin/people/1/{tab}" for tab in TABS)]


def dose_batches(rng: random.Random, days: int) -> Iterator[bytes]:
    """Five medicines, each taken twice a day."""
    for number in range(5):
        lines = []
        for start in range(TODAY_MS - days * DAY_MS + 8 * HOUR_MS, TODAY_MS, 12 * HOUR_MS):
            dose = {"medication": f"Medicine {number}", "status": "taken", "scheduledAt": start}
            sample = {"uuid": new_uuid(rng), "type": DOSE, "kind": "medicationDose", "start": start}
            lines.append(json.dumps(sample | {"medicationDose": dose}))
        yield body(rng, DOSE, sample=lines)


def workout_batches(rng: random.Random, count: int) -> Iterator[bytes]:
    """Two runs a day, each with a pulse every 15 seconds."""
    starts = range(TODAY_MS - count * 12 * HOUR_MS, TODAY_MS, 12 * HOUR_MS)
    for first in range(0, count, 100):
        runs, pulses = [], []
        for start in starts[first : first + 100]:
            uuid, end = new_uuid(rng), start + HOUR_MS // 2
            run = {"activityType": "running", "duration": 1800, "totalDistanceMeters": 5000}
            sample = {"uuid": uuid, "type": WORKOUT, "kind": "workout", "start": start, "end": end}
            runs.append(json.dumps(sample | {"workout": run}))
            points = [{"t": time, "value": rng.randint(100, 180)} for time in range(start, end, 15_000)]
            series = {"workoutUUID": uuid, "type": f"{Q}HeartRate", "points": points}
            pulses.append(json.dumps({"series": series}))
        yield body(rng, WORKOUT, sample=runs, series=pulses)


def largest_process_mb(server: Server) -> float:
    return max(process.memory_info().rss for process in server.processes()) / 1e6


def open_pages(server: Server, cookie: str) -> None:
    with closing(server.connect()) as connection:
        for path in PAGES:
            get(connection, path, {"Cookie": cookie})


def main() -> None:
    options = arguments(__doc__, rounds=120, days=3 * 365, workouts=2000)
    rng = random.Random(1)
    # With one worker, every round reaches the same process.
    with fresh_server(options.postgres, PULS_WORKERS="1") as server:
        token = server.token("device", USER)
        server.start()
        backfill(server, token, [*dose_batches(rng, options.days), *workout_batches(rng, options.workouts)])
        cookie = f"puls_session={server.admin_session().cookies['puls_session']}"
        read = partial(open_pages, server, cookie)
        read()
        first = largest_process_mb(server)

        times, sizes = [], []
        for number in range(options.rounds):
            pulse = history.sample_line(rng, history.STREAMS[0], TODAY_MS - HOUR_MS + number * 1000)
            backfill(server, token, [body(rng, f"{Q}HeartRate", sample=[pulse])], connections=1)
            times.append(seconds(read))
            sizes.append(largest_process_mb(server))
        last = sizes[-1]

        report("the worker's memory after the first pages, MB", first)
        report("halfway, MB", sizes[len(sizes) // 2])
        report(f"after {options.rounds} rounds, MB", last)
        report("growth, MB", last - first, at_most=64)
        report("the pages after a sync, ms", 1000 * statistics.median(times))
        report("the pages again, ms", 1000 * statistics.median(seconds(read) for _ in range(5)))


if __name__ == "__main__":
    main()
