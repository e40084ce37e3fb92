"""What other apps and people send, apart from the sync protocol. It has no UUIDs, so it gets made-up ones.

Such a UUID follows from what identifies the record, so that a record sent again finds its stored row. It also
says who sent the row and what the row means, which therefore survives a takeout:

    4 bytes: SAMPLE_MARK or BUCKET_MARK | 1 byte: Sender | 1 byte: Form | 10 bytes: a hash (version 8)
"""

from enum import IntEnum
from hashlib import blake2b

from django.db.models import IntegerChoices
from msgspec.json import encode

SAMPLE_MARK, BUCKET_MARK = bytes.fromhex("5e27da7a"), bytes.fromhex("5e27b0c5")
MARK_BYTES, PREFIX_BYTES = 4, 5

# Keys in a bucket's metadata, for the figures that its value cannot hold.
LOWEST, HIGHEST = "Minimum", "Maximum"
# Of a category type, in the unit of its daily values.
AMOUNT = "Amount"
# In the order of the sleep stages' values.
SLEEP_MINUTES = tuple(
    f"{stage} minutes" for stage in ("In bed", "Unspecified", "Awake", "Core", "Deep", "REM")
)


class Sender(IntegerChoices):
    AUTO_EXPORT = 1, "Health Auto Export"
    HEALTH_CONNECT = 2, "Health Connect"
    READINGS = 3, "Shortcut or script"
    BY_HAND = 4, "Added by hand"


class Form(IntEnum):
    # One measurement with its true times, like a synced sample.
    SAMPLE = 0
    # A sample that is part of a night or is a workout. A later session at the same time replaces it.
    SESSION = 1
    # The remaining forms are buckets: each stands for samples that may also arrive in another way.
    # One sample whose end is unknown.
    POINT = 2
    # The total or mean of an interval, over all sources.
    INTERVAL = 3
    # The same, but the sender did not say how long the interval is. It may be shorter.
    GUESSED = 4


def prefix(sender: Sender, form: Form) -> bytes:
    return (BUCKET_MARK if form >= Form.POINT else SAMPLE_MARK) + bytes([sender])


# What was typed into the console is in no app's buckets.
TYPED_HERE = prefix(Sender.BY_HAND, Form.SAMPLE)


def uuid_for(sender: Sender, form: Form, key: object) -> bytes:
    hashed = blake2b(encode(key), digest_size=10).digest()
    versioned = sender, form, 0x80 | hashed[0] & 0x0F, hashed[1], 0x80 | hashed[2] & 0x3F
    return (BUCKET_MARK if form >= Form.POINT else SAMPLE_MARK) + bytes(versioned) + hashed[3:]


# The functions below are for rows that were not synced. A phone's random UUID may start with anything.


def is_sent(uuid: bytes) -> bool:
    return uuid.startswith((SAMPLE_MARK, BUCKET_MARK))


def is_bucket(uuid: bytes) -> bool:
    return uuid.startswith(BUCKET_MARK)


def sender_of(uuid: bytes) -> Sender | None:
    return Sender(uuid[MARK_BYTES]) if is_sent(uuid) and uuid[MARK_BYTES] in Sender.values else None


def has_form(uuid: bytes, form: Form) -> bool:
    return uuid[PREFIX_BYTES] == form
