"""A sample's metadata is stored as two JSON arrays: the keys, which repeat, and the values."""

from typing import Any

from msgspec.json import decode

# Only on a workout that a device noticed by itself, and that nobody started.
DETECTED = "AutomaticallyRecorded"
# The key in a sample's metadata that says "low" or "high", where its value is only the monitor's limit.
OUT_OF_RANGE = "OutOfRange"


def entered_by_hand(metadata: dict[str, Any]) -> bool:
    return metadata.get("HKWasUserEntered") in (1, "1", "true")


def join_metadata(keys: str | None, values: str | None) -> dict[str, Any]:
    return dict(zip(decode(keys), decode(values), strict=True)) if keys and values else {}
