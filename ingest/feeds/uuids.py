"""A sender's UUIDs. Each follows from what names its record, so that a record sent again finds its row.

    4 bytes: a mark | 1 byte: the feed's number | 1 byte: the form | 10 bytes: a hash (version 8)

Stored rows have these, so the layout never changes.
"""

from functools import cache
from hashlib import blake2b

from msgspec.json import encode

from ingest.feeds.forms import WITH_TRUE_TIMES, Form
from ingest.feeds.policy import Feed

PREFIX_BYTES = 6
# Copying it is quicker than making one.
_HASHER = blake2b(digest_size=10)


@cache
def prefix(feed: Feed, form: Form) -> bytes:
    mark = "5e27da7a" if form in WITH_TRUE_TIMES else "5e27b0c5"
    return bytes.fromhex(mark) + bytes([feed.number, form])


def uuid_for(feed: Feed, form: Form, key: object) -> bytes:
    hasher = _HASHER.copy()
    hasher.update(encode(key))
    uuid = bytearray(prefix(feed, form) + hasher.digest())
    # The version and the variant.
    uuid[6] = 0x80 | uuid[6] & 0x0F
    uuid[8] = 0x80 | uuid[8] & 0x3F
    return bytes(uuid)
