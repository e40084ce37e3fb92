"""Django's SQLite backend, with a fair queue for the write lock and a cap on the write-ahead log.

SQLite's own busy handler backs off to 100 ms between tries, so under a backfill a waiting writer can
lose every race. Here a writer first takes a file lock, the gate, and holds it until its transaction has
begun. So no later writer can overtake it.

Checkpoints run only behind the gate, with no writer active. SQLite up to 3.51.2 can corrupt the database if
a checkpoint races a write on another connection (its "WAL-reset" bug).
"""

import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, OperationalError
from django.db.backends.sqlite3 import base, features

from database.faults import error_code
from database.waiting import FileLock, wait_until

MIB = 1024 * 1024
# A large log saves writes: a checkpoint then copies each index page once for many batches.
CHECKPOINT_BYTES = 128 * MIB
LOG_CAP_BYTES = 512 * MIB
# About what the largest batch writes. With less free space than this, the log is emptied before every batch.
RESERVE_BYTES = 256 * MIB
LOG_IDLE_SECONDS = 3
WAIT_SECONDS = 20.0
READER_WAIT_SECONDS = 0.2
READ_CACHE_KIB = 2_000
BULK_CACHE_KIB = 8_000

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


class DatabaseFeatures(features.DatabaseFeatures):
    # Older versions cut the result of group_concat at a zero byte. Django checks this when it first connects.
    minimum_database_version = (3, 37)


class Cursor(base.SQLiteCursorWrapper):
    def convert_query(self, query: str, *, param_names: list[str] | None = None) -> str:
        """Django's regular expression takes a millisecond for a batch's statements, which need no change."""
        return super().convert_query(query, param_names=param_names) if "%" in query else query


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures
    lock_wait_seconds = WAIT_SECONDS
    in_bulk = False

    def __init__(self, settings_dict: dict[str, Any], alias: str = DEFAULT_DB_ALIAS) -> None:
        super().__init__(settings_dict, alias)
        self.execute_wrappers.append(self._gate_lone_write)

    def get_new_connection(self, conn_params: dict[str, Any]) -> sqlite3.Connection:
        connection = super().get_new_connection({**conn_params, "timeout": WAIT_SECONDS})
        for pragma in PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    def create_cursor(self, name: str | None = None) -> "Cursor":
        return self.connection.cursor(factory=Cursor)

    @contextmanager
    def bulk(self) -> Iterator[None]:
        """Give one transaction a large page cache, and have it checkpoint the log if that is too large."""
        self._pragma(f"cache_size = -{BULK_CACHE_KIB}")
        self.in_bulk = True
        try:
            yield
        except OperationalError as error:
            # What a failed transaction wrote stays in the log, where it would keep the disk full.
            if error_code(error).startswith(("SQLITE_FULL", "SQLITE_IOERR")) and not self.in_atomic_block:
                self._empty_log()
            raise
        finally:
            self.in_bulk = False
            self._pragma(f"cache_size = -{READ_CACHE_KIB}")

    def empty_idle_log(self) -> None:
        log = self._beside("-wal")
        if self._log_bytes() and time.time() - log.stat().st_mtime > LOG_IDLE_SECONDS:
            self._empty_log()

    def _empty_log(self) -> None:
        """If the store is busy, or there is no room to move the log into it, a later call will do it."""
        deadline = time.monotonic() + self.lock_wait_seconds
        with suppress(OperationalError), self.wrap_database_errors, self._gate(deadline):
            self._checkpoint("TRUNCATE", deadline)

    @contextmanager
    def sorting_on_disk(self) -> Iterator[None]:
        """For building indexes of whole tables, which would not fit in memory."""
        self._pragma("temp_store = FILE")
        try:
            yield
        finally:
            self._pragma("temp_store = MEMORY")

    def _start_transaction_under_autocommit(self) -> None:
        deadline = time.monotonic() + self.lock_wait_seconds
        with self.wrap_database_errors, self._gate(deadline):
            if self.in_bulk:
                self._limit_log(deadline)
            self._begin(deadline)

    def _limit_log(self, deadline: float) -> None:
        """A checkpoint can need as much free space as the log takes, so free space limits the log too."""
        free = shutil.disk_usage(self._beside("").parent).free
        limit = min(CHECKPOINT_BYTES, max(free - RESERVE_BYTES, 0))
        if self._log_bytes() > limit:
            # RESTART keeps the file for reuse, which is quicker but frees no space.
            emptied = self._checkpoint("RESTART" if limit == CHECKPOINT_BYTES else "TRUNCATE", deadline)
            if not emptied and self._log_bytes() > min(LOG_CAP_BYTES, free // 2):
                raise OperationalError("a backup or other long read is holding the write-ahead log")

    def _gate_lone_write(self, run: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        """A write outside any transaction goes through the gate too."""
        if self.connection.in_transaction or not sql.startswith(("INSERT", "UPDATE", "DELETE")):
            return run(sql, *arguments)
        with self._gate(time.monotonic() + self.lock_wait_seconds):
            return run(sql, *arguments)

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

    def _checkpoint(self, mode: str, deadline: float) -> bool:
        """The caller holds the gate. Returns False if a reader is still using the log."""
        # Wait for the writer that passed the gate before us.
        self._begin(deadline)
        self.connection.execute("ROLLBACK")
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
