"""Checks and conversions for single fields."""

import re
from typing import Any, overload

from ingest.batch import Context
from ingest.instants import from_ms
from ingest.wire import lines
from ingest.wire.errors import BadField

MAX_METADATA_DEPTH = 32
# A surrogate pair, half of one, or any other escape. That last case keeps "\\ud83d" from matching as a half.
_ESCAPE = re.compile(
    rb"\\(?:ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?P<half>ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE
)


def uuid_bytes(text: str, field: str) -> bytes:
    try:
        raw = bytes.fromhex(text.replace("-", ""))
    except ValueError:
        raw = b""
    if len(raw) != 16 or len(text) != 36 or text[8:24:5] != "----":
        raise BadField(field, "not a UUID in 8-4-4-4-12 form")
    return raw


def required_time(milliseconds: float, field: str) -> int:
    if not milliseconds:
        raise BadField(field, "missing (0 counts as absent)")
    return from_ms(milliseconds)


def optional_time(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else from_ms(milliseconds)


@overload
def storable(text: str) -> str: ...
@overload
def storable(text: None) -> None: ...
def storable(text: str | None) -> str | None:
    """PostgreSQL refuses NUL in text, and a refusal would stall the phone for good."""
    return text and text.replace("\0", "\ufffd")


def without_half_characters(json: bytes) -> bytes:
    """Half an emoji is valid JSON, but no parser here can return it. It becomes U+FFFD."""
    return _ESCAPE.sub(lambda escape: rb"\ufffd" if escape["half"] else escape[0], json)


def context(line: lines.Context | None) -> Context | None:
    if line is None:
        return None
    zone, source, confidence = storable(line.time_zone_id), storable(line.source), storable(line.confidence)
    return Context(zone, line.utc_offset_seconds, source, confidence, storable(line.tzdb_version) or None)


def check_depth(metadata: dict[str, Any] | None, field: str) -> None:
    """The app sends scalars only. Other senders may nest, but not so deep that it cannot be read back."""
    level: list[Any] = [metadata or {}]
    for _ in range(MAX_METADATA_DEPTH):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
        if not level:
            return
    raise BadField(field, f"nested deeper than {MAX_METADATA_DEPTH} levels")
