"""Writes a batch as the app would."""

import time
from collections.abc import Iterable
from typing import Any
from uuid import uuid4

from msgspec.json import Encoder

from ingest.wire.errors import PROTOCOL_VERSION
from ingest.wire.reader import MARKS

Line = dict[str, Any]


def write_batch(lines: Iterable[Line], **header: Any) -> bytes:
    """The lines may come in any order. `header` needs deviceID and type."""
    lines = list(lines)
    sections = {count: [line for line in lines if mark in line] for count, mark in MARKS.items()}
    first = {
        "schemaVersion": PROTOCOL_VERSION,
        "batchID": str(uuid4()),
        "reason": "backfill",
        "exportedAt": int(time.time() * 1000),
        **header,
        **{count: len(section) for count, section in sections.items()},
    }
    return Encoder().encode_lines([first, *(line for section in sections.values() for line in section)])
