"""The harder cases for the recipes in docs/connect.md, against a real server."""

import sqlite3
import sys
from contextlib import chdir, closing

from tests.support import factories as f
from tests.support.clients import ndjson, upload
from tests.support.commands import example, run
from tests.support.engines import any_engine

pytestmark = any_engine


def test_the_mirror_keeps_types_of_any_name_until_their_last_sample_is_deleted(server):
    def mirrored(*lines):
        upload(server, "shared-sync", ndjson(*lines)).raise_for_status()
        run(server, sys.executable, "-c", example("/v1/changes"))
        with closing(sqlite3.connect(server.folder / "mirror.db")) as copy:
            return sorted(copy.execute("SELECT type, value FROM sample"))

    server.start()
    lines = [f.quantity(1, type="HKFooBar"), f.quantity(2, type="Made, up"), f.workout(), f.rings(moveKcal=9)]
    assert mirrored(*lines) == [("HKFooBar", 1), ("Made, up", 2)]
    assert mirrored(f.deletion(lines[0])) == [("Made, up", 2)]


def test_pandas_and_duckdb_give_local_times_in_winter_and_summer(server):
    zone, times = "Europe/Paris", ["2024-01-15 00:30:00", "2024-07-15 00:30:00"]
    lines = [f.quantity(1, f.ms(time, zone)) for time in times]
    upload(server.start(), "shared-sync", ndjson(*lines, timeZoneID=zone)).raise_for_status()
    run(server, "sh", "-c", example("dataset=all_samples"))
    with chdir(server.folder):
        for library in ("pandas", "duckdb"):
            exec(example(f"import {library}"), names := {})
            table = names["samples"] if library == "pandas" else names["samples"].df()
            assert list(table["local_time"].dt.strftime("%F %T")) == times
