"""A file lock, and polling with a deadline, since flock has no timeout of its own."""

import fcntl
import os
import time
from collections.abc import Callable
from pathlib import Path


def wait_until(attempt: Callable[[], bool], deadline: float, pause: float = 0.0005) -> bool:
    while not attempt():
        if time.monotonic() >= deadline:
            return False
        time.sleep(pause)
    return True


class FileLock:
    def __init__(self, path: Path, shared: bool = False) -> None:
        self.descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
        self.mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX

    def take(self) -> bool:
        try:
            fcntl.flock(self.descriptor, self.mode | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def close(self) -> None:
        os.close(self.descriptor)
