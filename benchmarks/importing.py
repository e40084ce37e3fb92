"""Importing a made-up export, against merely walking the same zip with ElementTree's iterparse."""

import random
import subprocess
import time
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import iterparse

import psutil

from benchmarks import fitbit_takeout
from benchmarks.measure import Figures, arguments, report_rounds, seconds
from tests.support import history
from tests.support.server import Server

MAIN = "apple_health_export/export.xml"
_DISPLAY_UNITS = {"m": "km", "kcal": "Cal"}
_DEVICE = "&lt;&lt;HKDevice: 0x{:x}&gt;, name:{}, manufacturer:Apple Inc., "
_DEVICE += "model:Watch, hardware:Watch6,2, software:11.2&gt;"


def stamp(milliseconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S +0100", time.gmtime(milliseconds / 1000))


def records(total: int) -> Iterator[str]:
    """Type after type, as Apple writes them."""
    rng = random.Random(1)
    for stream, count in zip(history.STREAMS, history.counts(total), strict=True):
        for index in range(count):
            start = end = history.start_of(rng, stream, count - index)
            unit = _DISPLAY_UNITS.get(stream.unit, stream.unit)
            reading, source = (
                f'unit="{unit}" value="{rng.uniform(stream.low, stream.high):.3f}"',
                "Apple\xa0Watch",
            )
            if stream.type == history.SLEEP:
                reading, end = 'value="HKCategoryValueSleepAnalysisAsleepCore"', start + 1_200_000
            elif stream.cumulative:
                end, source = start + rng.uniform(30_000, 400_000), "iPhone" if rng.random() < 0.3 else source
            rest = "/>"
            if stream.type.endswith("IdentifierHeartRate"):
                entry = f'<MetadataEntry key="HKMetadataKeyHeartRateMotionContext" value="{index % 3}"/>'
                rest = f">\n  {entry}\n </Record>"
            yield (
                f' <Record type="{stream.type}" sourceName="{source}" sourceVersion="11.2" '
                f'device="{_DEVICE.format(rng.getrandbits(36), source)}" creationDate="{stamp(end + 9000)}" '
                f'startDate="{stamp(start)}" endDate="{stamp(end)}" {reading}{rest}\n'
            )


def write_export(path: Path, total: int) -> None:
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3)
    with archive, TextIOWrapper(archive.open(MAIN, "w", force_zip64=True), "utf-8") as main:
        main.write('<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_GB">\n')
        main.writelines(records(total))
        main.write("</HealthData>\n")


def walk(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        starts = iterparse(archive.open(MAIN), ["start"])
        _, root = next(starts)
        for _ in starts:
            root.clear()


def timed_import(server: Server, path: Path, expected: str) -> tuple[float, float]:
    """Seconds, start-up included, and the peak of its processes' resident MB."""
    started, line = time.perf_counter(), [*server.program, "import_health", str(path)]
    with psutil.Popen(
        line, env=server.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as run:
        peak = 0.0
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in [run, *run.children()]) / 1e6)
            with suppress(psutil.TimeoutExpired):
                run.wait(0.2)
        assert expected in run.stdout.read()
    return time.perf_counter() - started, peak


def import_twice(path: Path, total: int, server: Server) -> Figures:
    server.command("token", "list")
    first, first_peak = timed_import(server, path, f"{total:,} added, 0 already present")
    baseline = seconds(partial(walk, path))
    again, again_peak = timed_import(server, path, f" 0 added, {total:,} already present")
    return {
        "import, seconds": first,
        "import / walking": first / baseline,
        "again / first": again / first,
        "peak MB": max(first_peak, again_peak),
    }


def import_fitbit(path: Path, server: Server) -> Figures:
    server.command("token", "list")
    # The profile is the one file that is reported as skipped.
    taken, peak = timed_import(server, path, " added, 0 already present, 1 skipped")
    return {"Fitbit, seconds": taken, "Fitbit, peak MB": peak}


def measure_fitbit(options: Namespace) -> None:
    with TemporaryDirectory() as folder:
        fitbit_takeout.write_takeout(path := Path(folder, "takeout.zip"), options.fitbit)
        report_rounds(partial(import_fitbit, path), options, {"Fitbit, peak MB": {"at_most": 250}})


def main() -> None:
    # `--fitbit 1826` measures that many days of a Fitbit Takeout instead.
    options = arguments(__doc__, records=1_000_000, rounds=3, fitbit=0)
    if options.fitbit:
        measure_fitbit(options)
        return
    targets: dict[str, Figures] = {
        "import / walking": {"at_most": 1.7},
        "again / first": {"at_most": 0.7},
        "peak MB": {"at_most": 200},
    }
    with TemporaryDirectory() as folder:
        write_export(path := Path(folder, "export.zip"), options.records)
        report_rounds(partial(import_twice, path, options.records), options, targets)


if __name__ == "__main__":
    main()
