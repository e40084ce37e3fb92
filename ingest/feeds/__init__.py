"""The ways in which rows arrive, and how a row's UUID says which one brought it.

Only the phone sends UUIDs. Those of an export count up from a start that is the import's own. Those of the
other feeds, the senders, follow from what names the record, so that a record sent again finds its row:

    4 bytes: SAMPLE_MARK or BUCKET_MARK | 1 byte: Feed | 1 byte: Form | 10 bytes: a hash (version 8)

So a row's feed needs no column in the largest table, and survives a takeout.
"""

from enum import IntEnum
from functools import cache, lru_cache
from hashlib import blake2b

from django.db.models import IntegerChoices
from msgspec.json import encode

from ingest.verdicts import Verdict

SAMPLE_MARK, BUCKET_MARK = bytes.fromhex("5e27da7a"), bytes.fromhex("5e27b0c5")
MARK_BYTES, SENDER_LANE_BYTES, IMPORT_LANE_BYTES = 4, 6, 11
PHONE_LANE = b""

# Keys in a bucket's metadata, for the figures that its value cannot hold.
LOWEST, HIGHEST = "Minimum", "Maximum"
# How many records it was made of. A window can come again with only the late ones in it.
COUNT = "Records"
# Of a category type, in the unit of its daily values.
AMOUNT = "Amount"
# In a sample's metadata: the id of the record that it is one part of.
RECORD_ID = "Record ID"
# In the order of the sleep stages' values.
SLEEP_MINUTES = tuple(
    f"{stage} minutes" for stage in ("In bed", "Unspecified", "Awake", "Core", "Deep", "REM")
)


class Feed(IntegerChoices):
    """Best first: of a reading that several feeds have, the first one's copy is shown."""

    PHONE = 0, "PulsHealth app"
    EXPORT = 5, "Apple Health export"
    AUTO_EXPORT = 1, "Health Auto Export"
    HEALTH_CONNECT = 2, "Health Connect"
    READINGS = 3, "Shortcut or script"
    BY_HAND = 4, "Added by hand"


RANK = {feed: rank for rank, feed in enumerate(Feed)}
SENDERS = (Feed.AUTO_EXPORT, Feed.HEALTH_CONNECT, Feed.READINGS, Feed.BY_HAND)
# These pass on what a phone holds. A reading from the others is somebody's own act.
MIRRORS = (Feed.EXPORT, Feed.AUTO_EXPORT, Feed.HEALTH_CONNECT)


class Form(IntEnum):
    # One measurement with its true times, like a synced sample.
    SAMPLE = 0
    # A sample that is part of a night or is a workout, which the app may revise.
    SESSION = 1
    # One measurement whose end is unknown.
    POINT = 2
    # A bucket: the total or mean of an interval, over all sources.
    INTERVAL = 3
    # Probably a bucket, but the sender did not say so. It may be shorter, or a single measurement.
    GUESSED = 4
    # A bucket that is the phone's own total of a day.
    DAY_TOTAL = 5


@cache
def sender_lane(feed: Feed, form: Form) -> bytes:
    return (BUCKET_MARK if form >= Form.POINT else SAMPLE_MARK) + bytes([feed, form])


def uuid_for(feed: Feed, form: Form, key: object) -> bytes:
    hashed = blake2b(encode(key), digest_size=10).digest()
    versioned = 0x80 | hashed[0] & 0x0F, hashed[1], 0x80 | hashed[2] & 0x3F
    return sender_lane(feed, form) + bytes(versioned) + hashed[3:]


def with_sender(uuid: bytes, feed: Feed) -> bytes:
    """A sender's UUID, as if this other sender had sent the record."""
    return uuid[:MARK_BYTES] + bytes([feed]) + uuid[MARK_BYTES + 1 :]


_SENDER_LANES = {sender_lane(feed, form): (feed, form) for feed in SENDERS for form in Form}


def lane_of(uuid: bytes) -> bytes:
    """What a row that was not synced shares with the others of its import, or of its sender and form.

    Rows of one lane are never copies of each other.
    """
    short = uuid[:SENDER_LANE_BYTES]
    return short if short in _SENDER_LANES else uuid[:IMPORT_LANE_BYTES]


@lru_cache(maxsize=256)
def feed_and_form(lane: bytes) -> tuple[Feed, Form]:
    return _SENDER_LANES.get(lane) or (Feed.EXPORT if lane else Feed.PHONE, Form.SAMPLE)


def feed_of(uuid: bytes) -> Feed:
    """Of a sample that was not synced."""
    return feed_and_form(lane_of(uuid))[0]


def is_bucket(uuid: bytes, verdict: int = Verdict.SHOWN) -> bool:
    """Whether a sample that was not synced stands for an interval."""
    return verdict != Verdict.SINGLE and feed_and_form(lane_of(uuid))[1] >= Form.INTERVAL
