"""Progress reporting for jobs and commands."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

# Called with the part that is done, from 0 to 1.
Progress = Callable[[float], None]


def ignore_progress(done: float) -> None:
    pass


def part(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one step, which covers `start` to `end` of the whole."""
    return lambda done: progress(start + done * (end - start))


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    # Redraw rarely outside a terminal, since a log or a mail from cron keeps every redraw.
    pause = 0.1 if sys.stderr.isatty() else 10
    with tqdm(
        total=1000, desc=title, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", mininterval=pause
    ) as bar:

        def advance(done: float) -> None:
            bar.update(round(min(done, 1) * 1000) - bar.n)

        yield advance
        advance(1)
