"""Importing a made-up export, against merely walking the same zip with ElementTree's iterparse."""

import random
import time
import zipfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import iterparse

from benchmarks.importing.timing import timed_import
from benchmarks.measure import Figures, report_rounds, seconds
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


def measure(options: Namespace) -> None:
    targets: dict[str, Figures] = {
        "import / walking": {"at_most": 2.5},
        "again / first": {"at_most": 0.7},
        "peak MB": {"at_most": 200},
    }
    with TemporaryDirectory() as folder:
        write_export(path := Path(folder, "export.zip"), options.records)
        report_rounds(partial(import_twice, path, options.records), options, targets)
