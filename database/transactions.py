"""Write transactions, and how long they wait for their turn."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, Error, connections, transaction

from database.sqlite.base import WAIT_SECONDS, DatabaseWrapper

log = logging.getLogger(__name__)
_writers: set[object] = set()
_writer_left = threading.Condition()
YIELD_SECONDS = 0.1


def sqlite_connection() -> DatabaseWrapper | None:
    connection = connections[DEFAULT_DB_ALIAS]
    return connection if isinstance(connection, DatabaseWrapper) else None


@contextmanager
def bulk_write() -> Iterator[None]:
    if sqlite := sqlite_connection():
        with sqlite.bulk(), transaction.atomic():
            yield
    else:
        with transaction.atomic():
            yield


@contextmanager
def writer_priority() -> Iterator[None]:
    """Mark this thread as holding a write lock, so that threads which decode uploads pause for it.

    They would otherwise compete with it for the interpreter while other writers wait.
    """
    _writers.add(me := object())
    try:
        yield
    finally:
        with _writer_left:
            _writers.remove(me)
            _writer_left.notify_all()


def yield_to_writer() -> None:
    """Pause briefly if another thread of this process is inside `writer_priority`."""
    with _writer_left:
        _writer_left.wait_for(lambda: not _writers, YIELD_SECONDS)


@contextmanager
def _lock_wait(seconds: float) -> Iterator[None]:
    sqlite = sqlite_connection()
    if sqlite:
        sqlite.lock_wait_seconds = seconds
    try:
        yield
    finally:
        if sqlite:
            sqlite.lock_wait_seconds = WAIT_SECONDS


def best_effort(write: Callable[[], object], *, wait: float) -> None:
    """Run a minor write, such as "last seen". It is skipped if it fails or waits over `wait` seconds."""
    try:
        with _lock_wait(wait), transaction.atomic():
            write()
    except Error as error:
        log.debug("bookkeeping skipped: %s", type(error).__name__)
