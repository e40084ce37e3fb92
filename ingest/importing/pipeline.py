"""Runs a generator in a second process, so that reading an export and storing it use a core each."""

import gc
import multiprocessing
import signal
from collections.abc import Generator, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from django.utils.translation import gettext

from ingest.files.errors import BadExport

T = TypeVar("T")


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """Yield the items, which a second process produces at most one item ahead.

    They must not use the database.
    """
    # Both processes make millions of short-lived objects without cycles.
    gc.set_threshold(50_000)
    receiving, sending = multiprocessing.Pipe(duplex=False)
    producer = multiprocessing.get_context("fork").Process(target=_produce, args=[items, sending, receiving])
    producer.start()
    sending.close()
    try:
        while (item := receiving.recv()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item
    except EOFError:
        message = gettext("The process that read the file was ended, perhaps for lack of memory.")
        raise BadExport(message) from None
    finally:
        receiving.close()
        producer.kill()
        producer.join()


def _produce(items: Iterator[object], sending: Connection, other_end: Connection) -> None:
    # Close our copy of the reading end, so that sending fails and we exit if the parent is killed.
    other_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.freeze()
    with suppress(BrokenPipeError):
        try:
            for item in items:
                sending.send(item)
            sending.send(None)
        except Exception as error:
            sending.send(error)
