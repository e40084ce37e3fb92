"""Write transactions, and how long they wait for their turn."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import DEFAULT_DB_ALIAS, Error, connections, transaction

from accounts.db.sqlite.base import WAIT_SECONDS, DatabaseWrapper

log = logging.getLogger(__name__)
_writer = threading.RLock()


def sqlite_connection() -> DatabaseWrapper | None:
    connection = connections[DEFAULT_DB_ALIAS]
    return connection if isinstance(connection, DatabaseWrapper) else None


@contextmanager
def bulk_write() -> Iterator[None]:
    if sqlite := sqlite_connection():
        with sqlite.bulk(), transaction.atomic(), _writer:
            yield
    else:
        with transaction.atomic():
            yield


def yield_to_writer() -> None:
    """Pause while a thread of this process holds SQLite's write lock and needs the interpreter.

    Every other writer is waiting for that thread, so work that can be done meanwhile should not slow it.
    """
    with _writer:
        pass


@contextmanager
def _patience(seconds: float) -> Iterator[None]:
    sqlite = sqlite_connection()
    if sqlite:
        sqlite.patience = seconds
    try:
        yield
    finally:
        if sqlite:
            sqlite.patience = WAIT_SECONDS


def best_effort(write: Callable[[], object], *, wait: float) -> None:
    """Run bookkeeping that must neither hold up a request for long nor fail it."""
    try:
        with _patience(wait), transaction.atomic():
            write()
    except Error as error:
        log.debug("bookkeeping skipped: %s", type(error).__name__)
