"""Log lines that hold no tokens and no health values."""

import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")

    def formatException(self, ei: Any) -> str:
        """The frames and the exception's class. Its message may quote a row, so that is left out."""
        kind, _, trace = ei
        return f"Traceback (most recent call last):\n{''.join(traceback.format_tb(trace))}{kind.__name__}"


class CrashesOnly(logging.Filter):
    """Django also logs every 4xx and 5xx, which already has its request line."""

    def filter(self, record: logging.LogRecord) -> bool:
        return bool(record.exc_info) and record.levelno >= logging.ERROR
