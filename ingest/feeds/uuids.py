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


@cache
def prefix(feed: Feed, form: Form) -> bytes:
    mark = "5e27da7a" if form in WITH_TRUE_TIMES else "5e27b0c5"
    return bytes.fromhex(mark) + bytes([feed.number, form])


def uuid_for(feed: Feed, form: Form, key: object) -> bytes:
    hashed = blake2b(encode(key), digest_size=10).digest()
    versioned = 0x80 | hashed[0] & 0x0F, hashed[1], 0x80 | hashed[2] & 0x3F
    return prefix(feed, form) + bytes(versioned) + hashed[3:]
