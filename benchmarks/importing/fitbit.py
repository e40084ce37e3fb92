"""Importing a made-up Fitbit Takeout, with a heart rate every two or three seconds."""

import random
import zipfile
from argparse import Namespace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.importing.timing import timed_import
from benchmarks.measure import Figures, report_rounds
from tests.support import fitbit
from tests.support.server import Server

FIRST_DAY = date(2020, 1, 1)
RATES_IN_A_DAY = 37_000
# In the made-up files of one day, these stand for its date.
US_DATE, ISO_DATE = "06/10/24", "2024-06-10"


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def one_day() -> dict[str, bytes]:
    rng = random.Random(1)
    seconds = [index * 86_400 // RATES_IN_A_DAY for index in range(RATES_IN_A_DAY)]
    levels = []
    for index in range(30):
        start = f"{ISO_DATE}T{clock(index * 900)}"
        levels.append({"dateTime": start, "level": ("light", "deep", "rem")[index % 3], "seconds": 900})
    night = {
        "logId": 0,
        "startTime": f"{ISO_DATE}T00:00:00",
        "duration": 27_000_000,
        "levels": {"data": levels},
    }
    minutes = range(0, 86_400, 60)
    files = {
        "heart_rate": [fitbit.beat(f"{US_DATE} {clock(second)}", rng.randint(55, 120)) for second in seconds],
        "steps": [fitbit.steps(f"{US_DATE} {clock(at)}", max(rng.randint(-300, 100), 0)) for at in minutes],
        "resting_heart_rate": [{"dateTime": f"{US_DATE} 00:00:00", "value": {"value": 55.5}}],
        "weight": [fitbit.weight(176.4, US_DATE)],
        "sleep": [night],
    }
    return {subject: fitbit.as_bytes(entries) for subject, entries in files.items()}


def write_takeout(path: Path, days: int) -> None:
    files = one_day()
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(fitbit.PROFILE, fitbit.profile("UTC"))
        for number in range(days):
            day = FIRST_DAY + timedelta(number)
            changes = {US_DATE: f"{day:%m/%d/%y}", ISO_DATE: str(day), '"logId": 0': f'"logId": {number}'}
            for subject, content in files.items():
                for old, new in changes.items():
                    content = content.replace(old.encode(), new.encode())
                archive.writestr(f"{fitbit.FOLDER}{subject}-{day}.json", content)


def import_once(path: Path, server: Server) -> Figures:
    server.command("token", "list")
    # The profile is the one file that is reported as skipped.
    taken, peak = timed_import(server, path, " added, 0 already present, 1 skipped")
    return {"Fitbit, seconds": taken, "Fitbit, peak MB": peak}


def measure(options: Namespace) -> None:
    with TemporaryDirectory() as folder:
        write_takeout(path := Path(folder, "takeout.zip"), options.fitbit)
        report_rounds(partial(import_once, path), options, {"Fitbit, peak MB": {"at_most": 250}})
