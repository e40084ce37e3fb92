"""A sender's UUIDs. Each follows from what names its record, so that a record sent again finds its row.

    4 bytes: a mark | 1 byte: the feed's number | 1 byte: the form | 10 bytes: a hash (version 8)

Stored rows have these, so the layout never changes.
"""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from struct import iter_unpack

from msgspec.json import encode

from ingest.feeds.forms import WITH_TRUE_TIMES, Form
from ingest.feeds.policy import Feed

PREFIX_BYTES = 6
# Copying it is quicker than making one.
_HASHER = blake2b(digest_size=10)
_WITH_VERSION = bytes(0x80 | byte & 0x0F for byte in range(256))
_WITH_VARIANT = bytes(0x80 | byte & 0x3F for byte in range(256))


@cache
def prefix(feed: Feed, form: Form) -> bytes:
    mark = "5e27da7a" if form in WITH_TRUE_TIMES else "5e27b0c5"
    return bytes.fromhex(mark) + bytes([feed.number, form])


def uuid_for(feed: Feed, form: Form, key: object) -> bytes:
    return uuids_for(feed, form, [key])[0]


def uuids_for(feed: Feed, form: Form, keys: Iterable[object]) -> list[bytes]:
    start, joined = prefix(feed, form), bytearray()
    for key in keys:
        hasher = _HASHER.copy()
        hasher.update(encode(key))
        joined += start
        joined += hasher.digest()
    joined[6::16] = joined[6::16].translate(_WITH_VERSION)
    joined[8::16] = joined[8::16].translate(_WITH_VARIANT)
    return [uuid for (uuid,) in iter_unpack("16s", joined)]
