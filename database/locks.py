"""Named locks that hold across every process of a deployment and end with their holder."""

import os
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from database.waiting import FileLock, wait_until


class AdvisoryLock:
    """Has a connection of its own, so that it outlives the request's."""

    def __init__(self, name: str, shared: bool) -> None:
        self.process = os.getpid()
        self.key = zlib.crc32(f"pulshealth:{name}".encode())
        self.function = "pg_try_advisory_lock_shared" if shared else "pg_try_advisory_lock"
        with connection.wrap_database_errors:
            self.session = connection.Database.connect(  # type: ignore[attr-defined]
                **connection.get_connection_params(), autocommit=True
            )

    def take(self) -> bool:
        with connection.wrap_database_errors:
            return bool(self.session.execute(f"SELECT {self.function}(%s)", [self.key]).fetchone()[0])

    def close(self) -> None:
        # A forked worker unwinds its parent's stack when it exits, and must leave the session alone.
        if os.getpid() == self.process:
            self.session.close()


Lock = FileLock | AdvisoryLock


def named_lock(name: str, shared: bool = False) -> Lock:
    """A lock that is not taken yet. Closing it lets go."""
    if connection.vendor == "postgresql":
        return AdvisoryLock(name, shared)
    folder = Path(f"{connection.settings_dict['NAME']}-locks")
    folder.mkdir(exist_ok=True)
    return FileLock(folder / name, shared)


@contextmanager
def holding(name: str, *, shared: bool = False, wait: float = 0) -> Iterator[bool]:
    """Yield whether the lock was had within `wait` seconds."""
    with closing(named_lock(name, shared)) as lock:
        yield wait_until(lock.take, time.monotonic() + wait, pause=0.1)
