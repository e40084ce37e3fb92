"""Runs the import command, and measures it."""

import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.server import Server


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
