"""Importing a made-up LibreView table, against as many records of Apple's export."""

import random
from argparse import Namespace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.importing.apple import write_export
from benchmarks.importing.timing import timed_import
from benchmarks.measure import Figures, fresh_server, report_rounds
from tests.support import tables
from tests.support.server import Server

LAST_READING = datetime(2024, 12, 31, tzinfo=UTC)


def write_table(path: Path, rows: int) -> None:
    rng = random.Random(1)
    with path.open("w", encoding="utf-8") as table:
        table.write(tables.LIBRE_HEADER.removesuffix("\n") + ",Other" * 13 + "\n")
        for remaining in range(rows, 0, -1):
            when = LAST_READING - timedelta(minutes=5 * remaining)
            device = "FreeStyle Libre 3,00000000-0000-4000-8000-000000000001"
            table.write(f"{device},{when:%m-%d-%Y %I:%M %p},0,{rng.randint(60, 250)}{',' * 14}\n")


def import_both(folder: Path, rows: int, postgres: str, server: Server) -> Figures:
    expected = f"{rows:,} added, 0 already present"
    server.command("token", "list")
    seconds, peak = timed_import(server, folder / "table.csv", expected)
    with fresh_server(postgres) as other:
        other.command("token", "list")
        apple_seconds, _ = timed_import(other, folder / "export.zip", expected)
    return {"table, seconds": seconds, "table / Apple's export": seconds / apple_seconds, "peak MB": peak}


def measure(options: Namespace) -> None:
    targets: dict[str, Figures] = {"table / Apple's export": {"at_most": 1}, "peak MB": {"at_most": 250}}
    with TemporaryDirectory() as folder:
        write_table(Path(folder, "table.csv"), options.table)
        write_export(Path(folder, "export.zip"), options.table)
        report_rounds(partial(import_both, Path(folder), options.table, options.postgres), options, targets)
