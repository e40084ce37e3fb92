"""What docs/connect.md tells people to do, against a real server."""

import asyncio
import sqlite3
import sys
from contextlib import chdir, closing

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.commands import example, run
from tests.support.engines import any_engine
from tests.support.factories import DAY, HOUR, T0

pytestmark = any_engine


@pytest.mark.parametrize(("mode", "has_handshake"), [("auto", False), ("legacy", True)])
def test_the_official_mcp_client(server, mode, has_handshake):
    upload(
        server.start(), "shared-sync", ndjson(f.quantity(1234), f.quantity(1, T0 + DAY))
    ).raise_for_status()

    async def ask():
        async with (
            httpx2.AsyncClient(headers={"Authorization": "Bearer shared-read"}) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), mode=mode) as client,
        ):
            arguments = {
                "types": ["steps"],
                "start_date": "2024-01-01",
                "end_date": "2024-12-31",
                "every": "month",
            }
            return (
                client.protocol_version,
                await client.list_tools(),
                await client.call_tool("get_metrics", arguments),
            )

    version, listed, answer = asyncio.run(ask())
    assert (version < "2026-07-28") is has_handshake
    assert len(listed.tools) == 20
    assert answer.structured_content["metrics"][0]["buckets"][0]["value"] == 1235
    assert "1235" not in server.log.read_text()


def test_the_mirror_script(server):
    def mirrored(*lines):
        upload(server, "shared-sync", ndjson(*lines)).raise_for_status()
        run(server, sys.executable, "-c", example("/v1/changes"))
        with closing(sqlite3.connect(server.folder / "mirror.db")) as copy:
            return sorted(value for (value,) in copy.execute("SELECT value FROM sample"))

    server.start()
    assert mirrored(first := f.quantity(1), f.quantity(2, T0 + 90 * DAY), f.workout()) == [1, 2]
    assert mirrored(f.quantity(3, T0 - 900 * DAY), f.deletion(first)) == [2, 3]
    server.query("UPDATE accounts_person SET epoch = 1")
    server.query("DELETE FROM ingest_sample WHERE value = 2")
    assert mirrored() == [3]


def test_pandas_and_duckdb_read_all_samples(server):
    """More whole numbers come first than DuckDB looks at to guess a column's type."""
    lines = [f.quantity(60, T0 + n, type=f.PULSE) for n in range(25_000)]
    lines += [
        f.quantity(0.965, T0 + 400 * DAY, type=f"{f.Q}OxygenSaturation", sourceName='Zoë\'s "watch", new')
    ]
    lines += [f.sleep(4, T0 + 180 * DAY, T0 + 180 * DAY + HOUR), f.workout()]
    upload(server.start(), "shared-sync", ndjson(*lines, timeZoneID="Europe/Paris")).raise_for_status()
    run(server, "sh", "-c", example("dataset=all_samples"))
    with chdir(server.folder):
        for library in ("pandas", "duckdb"):
            exec(example(f"import {library}"), names := {})
            table = names["samples"] if library == "pandas" else names["samples"].df()
            assert (len(table), table["value"].sum()) == (25_002, pytest.approx(1_500_004.965, abs=1e-6))
            assert table["source"].iloc[-1] == 'Zoë\'s "watch", new'
        first = (server.folder / "samples.csv").read_text().splitlines()[1]
    assert first.endswith(",4,Asleep Deep,Wrist,2024-12-07T01:00:00+01:00")
