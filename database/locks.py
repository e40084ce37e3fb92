"""Named locks that all processes and hosts share. A lock is released when its process ends."""

import os
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg
from django.db import connection

from database.waiting import FileLock, wait_until


class AdvisoryLock:
    """A PostgreSQL lock. It has its own connection, so that it can outlive a request."""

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
        # A forked worker runs its parent's `with` blocks to their end when it exits. It must not close the
        # connection, which the parent still uses.
        if os.getpid() == self.process:
            # Closing alone would release it only a moment later, when the server notices.
            with closing(self.session), suppress(psycopg.Error):
                self.session.execute("SELECT pg_advisory_unlock_all()")


Lock = FileLock | AdvisoryLock


def named_lock(name: str, shared: bool = False) -> Lock:
    """Create a lock without taking it. Closing it releases it."""
    if connection.vendor == "postgresql":
        return AdvisoryLock(name, shared)
    folder = Path(f"{connection.settings_dict['NAME']}-locks")
    folder.mkdir(exist_ok=True)
    return FileLock(folder / name, shared)


@contextmanager
def holding(name: str, *, shared: bool = False, wait: float = 0) -> Iterator[bool]:
    """Try for `wait` seconds to take the lock, and yield whether that succeeded."""
    with closing(named_lock(name, shared)) as lock:
        yield wait_until(lock.take, time.monotonic() + wait, pause=0.1)
