"""The working tree and a release take turns in one run. Each figure is a median of the rounds."""

import statistics
from argparse import Namespace
from collections.abc import Callable, Mapping

from benchmarks.measure import report
from benchmarks.server import Server, fresh_server

RELEASE = "691e0b7"
Figures = Mapping[str, float]


def take_turns(measure: Callable[[bool], Figures], rounds: int) -> tuple[Figures, Figures]:
    """`measure` is told whether it is the release's turn. Returns the figures of now, and the release's."""
    found: dict[bool, list[Figures]] = {False: [], True: []}
    for number in range(rounds):
        for released in (False, True) if number % 2 else (True, False):
            found[released].append(measure(released))
    now, then = (
        {name: statistics.median(one[name] for one in side) for name in side[0]} for side in found.values()
    )
    return now, then


def on_fresh_servers(measure: Callable[[Server], Figures], options: Namespace) -> tuple[Figures, Figures]:
    def turn(released: bool) -> Figures:
        with fresh_server(options.postgres) as server:
            if released:
                server.use_release(options.release)
            return measure(server)

    return take_turns(turn, options.rounds)


def report_both(now: Figures, then: Figures, targets: Mapping[str, Mapping[str, float]]) -> None:
    for name, value in now.items():
        report(
            f"{name} (release: {then[name]:,.{0 if then[name] >= 100 else 2}f})",
            value,
            **targets.get(name, {}),
        )
