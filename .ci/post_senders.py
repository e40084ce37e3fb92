"""Posts other projects' recorded payloads to a real server. Expected values are read off the files."""

import os
import sys
from pathlib import Path

import requests

from tests.support.server import USER, bearer, fresh_server

ROUTES = {"health-auto-export": "health-auto-export", "hc-webhook": "health-connect"}


def main(folder: Path) -> None:
    files = [path for name in ROUTES for path in sorted((folder / name).glob("*.json"))]
    assert len(files) >= 11, f"too few payloads in {folder}"
    with fresh_server(os.environ.get("TEST_DATABASE_URL", "")) as server:
        device, read = (bearer(server.token(kind, USER)) for kind in ("device", "read"))
        server.start()

        def get(path, **params):
            return requests.get(f"{server.url}/v1/{path}", params, headers=read).json()

        for path in files:
            url = f"{server.url}/v1/senders/{ROUTES[path.parent.name]}"
            first, again = (
                requests.post(url, path.read_bytes() + end, headers=device).json() for end in (b"", b" ")
            )
            assert first["skipped"] == 0 and first["accepted"] + first["duplicates"] > 0, (path.name, first)
            assert again["accepted"] == again["replaced"] == 0, (path.name, again)
        steps = get(
            "metrics/daily", types="HKQuantityTypeIdentifierStepCount", start="2021-03-14", end="2021-03-15"
        )
        assert round(steps["metrics"][0]["days"][0]["value"], 6) == 110
        (night,) = get("sleep/daily", start="2023-01-30", end="2023-02-02")["nights"]
        assert (round(night["asleepMinutes"], 3), round(night["stages"]["deep"], 3)) == (325, 51.5)
        (walk, _) = get("workouts", start="2023-06-06", end="2023-06-08")["workouts"]
        assert (walk["activityType"], round(walk["distanceM"]), walk["durationS"]) == ("walking", 952, 725)
    print(f"{len(files)} recorded payloads posted twice and read back")


main(Path(sys.argv[1]))
