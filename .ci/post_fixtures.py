"""Posts the protocol's public batches to a real server, replays them, and finds them in the admin."""

import gzip
import json
import os
import sys
from pathlib import Path

import requests

from tests.support.server import USER, bearer, fresh_server

ZERO = dict.fromkeys(
    [
        "accepted",
        "deleted",
        "duplicates",
        "routePoints",
        "seriesPoints",
        "aggregateSamples",
        "activitySummaries",
    ],
    0,
)


def main(folder: Path) -> None:
    batches = sorted(folder.glob("*.ndjson"))
    assert batches, f"no batches in {folder}"
    with fresh_server(os.environ.get("TEST_DATABASE_URL", "")) as server:
        server.start()
        headers = bearer(server.token("device", USER)) | {"Content-Encoding": "gzip"}
        for batch in batches:
            samples = json.loads(batch.read_text().splitlines()[0])["sampleCount"]
            counts = batch.with_suffix(".expected.json")
            first = (
                json.loads(counts.read_text())["response"]
                if counts.exists()
                else ZERO | {"accepted": samples}
            )
            for expected in (first, ZERO | {"duplicates": samples}):
                answer = requests.post(
                    f"{server.url}/v1/batches", gzip.compress(batch.read_bytes()), headers=headers
                )
                assert answer.json() == expected, (batch.name, answer.text)
        admin = server.admin_session()
        # The sample that was deleted keeps its row, with a mark.
        for table, rows in {"sample": 9, "workout": 1, "routepoint": 2, "aggregate": 2, "ringday": 2}.items():
            assert admin.get(f"{server.url}/admin/ingest/{table}/").text.count("/change/") == rows, table
        assert "<td>–</td><td>650 kcal</td>" in admin.get(f"{server.url}/admin/ingest/ringday/").text
    print(f"{len(batches)} public batches posted, replayed and seen in the admin")


main(Path(sys.argv[1]))
