"""Where a line that a takeout marks as imported came from."""

from typing import NamedTuple

from ingest import feeds
from ingest.feeds import Feed, Form, uuids
from ingest.models.imports import file_key
from ingest.wire import lines

# More than anybody imports of one sample.
MAX_FILES = 1_000
# The feeds of takeouts before version 1.3, apart from Apple's exports.
_FIRST_SENDERS = (feeds.AUTO_EXPORT, feeds.HEALTH_CONNECT, feeds.READINGS, feeds.BY_HAND)
_BY_PREFIX = {uuids.prefix(feed, form): (feed, form) for feed in _FIRST_SENDERS for form in Form}


class Origin(NamedTuple):
    feed: Feed
    form: Form = Form.SAMPLE
    # The keys of the imported files that have the sample.
    files: tuple[int, ...] = ()


SYNCED = Origin(feeds.PHONE)


def of_imported(line: lines.Sample, uuid: bytes) -> Origin:
    """What the line says, or else what its UUID says. Another program may send any value."""
    feed = feeds.numbered().get(line.feed) if type(line.feed) is int else None
    if feed is None or feed is feeds.PHONE:
        return _before_version_1_3(uuid)
    form = Form(line.form) if line.form in list(Form) else Form.SAMPLE
    if not feed.comes_in_files:
        return Origin(feed, form)
    listed = line.files[:MAX_FILES] if type(line.files) is list else []
    files = tuple(key for key in listed if type(key) is int and abs(key) < 2**63)
    return Origin(feed, form, files or (0,))


def _before_version_1_3(uuid: bytes) -> Origin:
    """A sender's UUID starts with its feed and form, and an export's with the millisecond of its import."""
    if sender := _BY_PREFIX.get(uuid[: uuids.PREFIX_BYTES]):
        return Origin(*sender)
    imported_us, drawn = int.from_bytes(uuid[:6]) * 1000, int.from_bytes(uuid[6:11])
    return Origin(feeds.APPLE_EXPORT, files=(file_key(imported_us, drawn),))
