"""A time limit for each query, which cancels it in the database."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error, OperationalError, connection

from database.bulk import execute
from database.faults import error_code

T = TypeVar("T")
_STEPS_BETWEEN_CHECKS = 200_000
_CANCELLED = ("SQLITE_INTERRUPT", "57014")


class TookTooLong(Exception):
    pass


@contextmanager
def read_deadline() -> Iterator[None]:
    """Limit each query in the block to READ_DEADLINE_SECONDS. Such blocks must not be nested."""
    seconds = settings.READ_DEADLINE_SECONDS
    try:
        with _progress_handler(seconds) if connection.vendor == "sqlite" else _statement_timeout(seconds):
            yield
    except OperationalError as error:
        if error_code(error) in _CANCELLED:
            raise TookTooLong from error
        raise


def with_read_deadline(chunks: Iterable[T]) -> Iterator[T]:
    """For a streamed response, whose queries run after its view has returned."""
    remaining = iter(chunks)
    while True:
        with read_deadline():
            chunk = next(remaining, None)
        if chunk is None:
            return
        yield chunk


@contextmanager
def _progress_handler(seconds: float) -> Iterator[None]:
    deadline = time.monotonic() + seconds

    def restart_clock(run: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal deadline
        deadline = time.monotonic() + seconds
        return run(*arguments)

    connection.ensure_connection()
    sqlite = connection.connection
    sqlite.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    try:
        with connection.execute_wrapper(restart_clock):
            yield
    finally:
        sqlite.set_progress_handler(None, 0)


@contextmanager
def _statement_timeout(seconds: float) -> Iterator[None]:
    execute(f"SET statement_timeout = {seconds * 1000:.0f}")
    try:
        yield
    finally:
        # If this fails the session is gone, and its setting with it.
        with suppress(Error):
            execute("RESET statement_timeout")
