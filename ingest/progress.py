"""How long work says how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

# Called with the part that is done, from 0 to 1.
Progress = Callable[[float], None]


def unwatched(done: float) -> None:
    pass


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    with tqdm(total=1000, desc=title, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:

        def advance(done: float) -> None:
            bar.update(round(min(done, 1) * 1000) - bar.n)

        yield advance
        advance(1)
