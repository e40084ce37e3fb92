"""Tells temporary storage faults from bugs, and remembers a full disk for the health check."""

import mmap
import shutil
import time

from django.db import InterfaceError, OperationalError

from database.location import store_file

TRANSIENT = (OperationalError, InterfaceError)
MIN_FREE_BYTES = 8 * 1024 * 1024
REMEMBER_SECONDS = 10

# When a write last failed for lack of space. In shared memory, mapped before gunicorn forks, so that every
# worker sees it without using the disk.
_last_full = memoryview(mmap.mmap(-1, 8)).cast("q")


def error_code(error: Exception) -> str:
    """SQLite's name for the error, or PostgreSQL's SQLSTATE."""
    cause = error.__cause__
    return getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""


def explain(error: Exception) -> str:
    """Describe a temporary fault. The database's own message is not used, since it may quote a row."""
    if error_code(error).startswith(("SQLITE_FULL", "SQLITE_IOERR", "53100")):
        _last_full[0] = int(time.time())
        return "the server's disk is full or failing"
    return "the database is busy or unavailable"


def note_write_succeeded() -> None:
    _last_full[0] = 0


def disk_is_full() -> bool:
    if time.time() - _last_full[0] < REMEMBER_SECONDS:
        return True
    file = store_file()
    return file is not None and shutil.disk_usage(file.parent).free < MIN_FREE_BYTES
