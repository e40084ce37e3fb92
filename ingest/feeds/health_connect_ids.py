"""How a Health Connect record's own id goes into its samples' UUIDs. Its webhook and export share this."""

import secrets

from ingest import catalog
from ingest.feeds import health_connect, health_connect_export
from ingest.feeds.forms import Form
from ingest.feeds.policy import Feed
from ingest.feeds.uuids import PREFIX_BYTES, uuid_for

# All the readings of one such record have its id.
SERIES = (catalog.HEART_RATE, "HealthConnectSkinTemperatureChange")
# Starts an exported sample's UUID that has a record's key. The export's other UUIDs start with the time.
_MARK = b"\xec"


def uuid_by_id(identifier: str, record_id: str, start: int | None = None) -> bytes:
    """The UUID of the webhook's sample. Only a reading of a series needs its `start`."""
    return uuid_for(health_connect.FEED, Form.SAMPLE, (identifier, record_id, start))


def exported_uuid(identifier: str, record_id: str) -> bytes:
    """A new UUID that ends like the webhook's. Several exports may each bring a version of the record."""
    if identifier in catalog.SPORT_DISTANCES.values():
        # The webhook sends every distance as walking.
        identifier = catalog.WALKING_DISTANCE
    drawn = secrets.token_bytes(PREFIX_BYTES - len(_MARK))
    return _MARK + drawn + record_key(uuid_by_id(identifier, record_id))


def exported_record(feed: Feed, uuid: bytes) -> bytes | None:
    """The key of the record that a file's sample is a version of, if its UUID has one."""
    if feed is health_connect_export.FEED and uuid.startswith(_MARK):
        return record_key(uuid)
    return None


def record_key(uuid: bytes) -> bytes:
    """The part of those UUIDs that all versions of a record share."""
    return uuid[PREFIX_BYTES:]
