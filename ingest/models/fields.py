"""Compact columns. On SQLite, Django's UUIDField and DateTimeField are text and over twice the size."""

import zlib
from typing import Any

import msgspec
from django.db import models


class BytesField(models.BinaryField):
    def from_db_value(self, value: Any, expression: Any, connection: Any) -> bytes | None:
        return None if value is None else bytes(value)


class RawUUIDField(BytesField):
    """A UUID as its 16 bytes."""


class PackedField(BytesField):
    """Deflated JSON: see `pack`."""


class JSONTextField(models.TextField):
    """JSON stored as text, since PostgreSQL's jsonb refuses \\u0000 and reorders keys."""


class InstantField(models.BigIntegerField):
    """Microseconds since 1970, UTC."""


def link(to: Any, **options: Any) -> Any:
    """A foreign key with no index or constraint of its own, each of which would slow every insert.

    The write path holds the person's lock, and makes sure itself that the target exists.
    """
    defaults: dict[str, Any] = {"db_constraint": False, "db_index": False, "related_name": "+"}
    return models.ForeignKey(to, models.DO_NOTHING, **defaults | options)


def by_time(prefix: str, field: str = "start_us") -> list[models.Index]:
    """Indexes for listing a table newest first, for everyone and for one person."""
    return [
        models.Index(fields=[field], name=f"{prefix}_by_time"),
        models.Index(fields=["person", field], name=f"{prefix}_by_person"),
    ]


def uuid_text(raw: bytes | memoryview) -> str:
    digits = raw.hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"


def json_text(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def pack(value: Any) -> bytes:
    return zlib.compress(msgspec.json.encode(value), level=1)


def unpack(packed: bytes | memoryview) -> Any:
    return msgspec.json.decode(zlib.decompress(packed))
