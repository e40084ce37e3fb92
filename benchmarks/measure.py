"""Posting, timing and reporting."""

import argparse
import gzip
import json
import statistics
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from queue import Empty, SimpleQueue
from threading import Event
from typing import Any

from tests.support.server import Server, fresh_server, post

Figures = Mapping[str, float]


def arguments(description: str | None, **defaults: int | str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--postgres", default="", metavar="URL", help="a login that may create databases")
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default, help=f"default: {default}")
    return parser.parse_args()


def backfill(
    server: Server,
    token: str,
    batches: Iterable[bytes],
    connections: int = 4,
    waits: list[float] | None = None,
) -> int:
    """The number of samples accepted. Any refusal is an error. `waits` gets the seconds of each batch."""
    waiting: SimpleQueue[bytes] = SimpleQueue()
    for batch in batches:
        waiting.put(batch)

    def upload(_: int) -> int:
        accepted = 0
        with closing(server.connect()) as connection:
            while True:
                started = time.perf_counter()
                try:
                    status, answer = post(connection, token, waiting.get_nowait())
                except Empty:
                    return accepted
                if waits is not None:
                    waits.append(time.perf_counter() - started)
                if status != 200:
                    raise RuntimeError(f"{status}: {answer!r}")
                accepted += json.loads(answer)["accepted"]

    with ThreadPoolExecutor(connections) as pool:
        return sum(pool.map(upload, range(connections)))


def parse_only_rate(batches: list[bytes]) -> float:
    """The baseline, in samples a second: gzip and json.loads on one thread, nothing stored."""
    started, samples = time.perf_counter(), 0
    for batch in batches:
        lines = gzip.decompress(batch).splitlines()
        for line in lines:
            json.loads(line)
        samples += len(lines) - 1
    return samples / (time.perf_counter() - started)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@contextmanager
def sampled(measure: Callable[[], float], pause: float) -> Iterator[list[float]]:
    """Measures again and again while the block runs."""
    values: list[float] = []
    done = Event()

    def watch() -> None:
        while not done.wait(pause):
            values.append(measure())

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield values
        finally:
            done.set()
        watching.result()


def get(connection: HTTPConnection, path: str, headers: Mapping[str, str]) -> bytes:
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise RuntimeError(f"{path}: {response.status} {content[:200]!r}")
    return content


def median_ms(calls: Mapping[Any, Callable[[], object]], rounds: int = 25) -> dict[Any, float]:
    """Each call in turn, round after round, so that a slow spell of the machine hits all alike."""
    times = [{name: seconds(call) for name, call in calls.items()} for _ in range(rounds + 3)][3:]
    return {name: 1000 * statistics.median(one[name] for one in times) for name in calls}


def report_rounds(
    measure: Callable[[Server], Figures], options: argparse.Namespace, targets: Mapping[str, Figures]
) -> None:
    """Measure on a fresh server in each round, and report the median of each figure."""
    rounds = []
    for _ in range(options.rounds):
        with fresh_server(options.postgres) as server:
            rounds.append(measure(server))
    for name in rounds[0]:
        report(name, statistics.median(figures[name] for figures in rounds), **targets.get(name, {}))


def report(name: str, value: float, *, at_most: float | None = None, at_least: float | None = None) -> None:
    target = ""
    if at_most is not None:
        target = f"at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        target = f"at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    print(f"{name:<66}{value:>12,.{0 if value >= 100 else 2}f}  {target}".rstrip(), flush=True)
