"""A time limit on reads, which cancels the query in the database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, OperationalError, connection

from database.bulk import execute

_STEPS_BETWEEN_CHECKS = 200_000


class TookTooLong(Exception):
    pass


@contextmanager
def read_deadline() -> Iterator[None]:
    seconds = settings.READ_DEADLINE_SECONDS
    deadline = time.monotonic() + seconds
    limit = _progress_handler(deadline) if connection.vendor == "sqlite" else _statement_timeout(seconds)
    try:
        with limit:
            yield
    except OperationalError as error:
        if time.monotonic() >= deadline:
            raise TookTooLong from error
        raise


@contextmanager
def _progress_handler(deadline: float) -> Iterator[None]:
    connection.ensure_connection()
    sqlite = connection.connection
    sqlite.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
    try:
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
