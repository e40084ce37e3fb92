"""Importing a zip of made-up FIT files, against merely reading them with fitdecode."""

import zipfile
from argparse import Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import fitdecode

from benchmarks.importing.timing import timed_import
from benchmarks.measure import Figures, report_rounds, seconds
from tests.support import workout_files
from tests.support.server import Server


def write_zip(path: Path, files: int, points: int) -> None:
    """A run on each day, with a route, heart rate, power and cadence."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for day in range(files):
            start = workout_files.START - day * 86_400
            records = workout_files.records(range(points), start)
            session = workout_files.session(points, points, 3 * points, start=start)
            archive.writestr(f"{day}.fit", workout_files.fit(records, session))


def decode(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            for _ in fitdecode.FitReader(archive.read(name), check_crc=fitdecode.CrcCheck.DISABLED):
                pass


def import_once(path: Path, files: int, server: Server) -> Figures:
    server.command("token", "list")
    # Each has a workout, a route and three series.
    importing, peak = timed_import(server, path, f"{5 * files:,} added, 0 already present")
    decoding = seconds(partial(decode, path))
    return {"import, seconds": importing, "import / fitdecode": importing / decoding, "peak MB": peak}


def measure(options: Namespace) -> None:
    targets: dict[str, Figures] = {"import / fitdecode": {"at_most": 2}, "peak MB": {"at_most": 250}}
    with TemporaryDirectory() as folder:
        write_zip(path := Path(folder, "workouts.zip"), options.fit, options.points)
        report_rounds(partial(import_once, path, options.fit), options, targets)
