"""Django's SQLite backend, with a fair queue for the write lock and a cap on the write-ahead log.

SQLite's own busy handler backs off to 100 ms between tries, so under a backfill a waiting writer can
lose every race. Here a writer first takes a file lock, the gate, and holds it until its transaction has
begun. So no later writer can overtake it.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

from database.waiting import FileLock, wait_until

MIB = 1024 * 1024
# A large log saves writes: a checkpoint then copies each index page once for many batches.
CHECKPOINT_BYTES = 128 * MIB
LOG_CAP_BYTES = 512 * MIB
LOG_IDLE_SECONDS = 3
WAIT_SECONDS = 20.0
READER_WAIT_SECONDS = 0.2
READ_CACHE_KIB = 2_000
BULK_CACHE_KIB = 32_000

PRAGMAS = (
    "journal_mode = WAL",
    # The phone never resends an acknowledged batch, so a commit must survive a power cut.
    "synchronous = FULL",
    "fullfsync = ON",
    # An automatic checkpoint runs after a commit, when the next writer has already begun. The log would then
    # never restart from its beginning.
    "wal_autocheckpoint = 0",
    f"journal_size_limit = {CHECKPOINT_BYTES}",
    f"cache_size = -{READ_CACHE_KIB}",
    # Overwrite deleted rows, or a deleted person's data would stay in free pages and in backups.
    "secure_delete = ON",
    "temp_store = MEMORY",
)

_threads = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    lock_wait_seconds = WAIT_SECONDS
    in_bulk = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection = super().get_new_connection({**conn_params, "timeout": WAIT_SECONDS})
        for pragma in PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    @contextmanager
    def bulk(self) -> Iterator[None]:
        """Give one transaction a large page cache, and have it checkpoint the log if that is too large."""
        self._pragma(f"cache_size = -{BULK_CACHE_KIB}")
        self.in_bulk = True
        try:
            yield
        finally:
            self.in_bulk = False
            self._pragma(f"cache_size = -{READ_CACHE_KIB}")

    def empty_idle_log(self) -> None:
        log = self._beside("-wal")
        if self._log_bytes() and time.time() - log.stat().st_mtime > LOG_IDLE_SECONDS:
            self._checkpoint("TRUNCATE")

    def _start_transaction_under_autocommit(self) -> None:
        deadline = time.monotonic() + self.lock_wait_seconds
        with self.wrap_database_errors, self._gate(deadline):
            self._begin(deadline)
            if self.in_bulk and self._log_bytes() > CHECKPOINT_BYTES:
                self.connection.execute("ROLLBACK")
                if not self._checkpoint("RESTART") and self._log_bytes() > LOG_CAP_BYTES:
                    raise OperationalError("a backup or other long read is holding the write-ahead log")
                self._begin(deadline)

    @contextmanager
    def _gate(self, deadline: float) -> Iterator[None]:
        with ExitStack() as stack:
            if not _threads.acquire(timeout=self.lock_wait_seconds):
                raise OperationalError("database is locked")
            stack.callback(_threads.release)
            gate = FileLock(self._beside("-gate"))
            stack.callback(gate.close)
            if not wait_until(gate.take, deadline):
                raise OperationalError("database is locked")
            yield

    def _begin(self, deadline: float) -> None:
        with self._busy_timeout(0):
            if not wait_until(self._try_begin, deadline):
                raise OperationalError("database is locked")

    def _try_begin(self) -> bool:
        try:
            self.connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                return False
            raise
        return True

    def _checkpoint(self, mode: str) -> bool:
        with self._busy_timeout(READER_WAIT_SECONDS):
            busy, _, _ = self._pragma(f"wal_checkpoint({mode})")
        return not busy

    @contextmanager
    def _busy_timeout(self, seconds: float) -> Iterator[None]:
        self._pragma(f"busy_timeout = {seconds * 1000:.0f}")
        try:
            yield
        finally:
            self._pragma(f"busy_timeout = {WAIT_SECONDS * 1000:.0f}")

    def _pragma(self, text: str) -> Any:
        self.ensure_connection()
        with self.wrap_database_errors:
            return self.connection.execute(f"PRAGMA {text}").fetchone()

    def _log_bytes(self) -> int:
        log = self._beside("-wal")
        return log.stat().st_size if log.exists() else 0

    def _beside(self, suffix: str) -> Path:
        return Path(f"{self.settings_dict['NAME']}{suffix}")
