"""How a Health Connect record's own id goes into its samples' UUIDs. Its webhook and export share this."""

import secrets

from ingest import catalog
from ingest.feeds import health_connect
from ingest.feeds.forms import Form
from ingest.feeds.uuids import PREFIX_BYTES, uuid_for

# All the readings of one such record have its id.
SERIES = (catalog.HEART_RATE, "HealthConnectSkinTemperatureChange")


def uuid_by_id(identifier: str, record_id: str, start: int | None = None) -> bytes:
    """The UUID of the webhook's sample. Only a reading of a series needs its `start`."""
    return uuid_for(health_connect.FEED, Form.SAMPLE, (identifier, record_id, start))


def exported_uuid(identifier: str, record_id: str) -> bytes:
    """A new UUID that ends like the webhook's. Several exports may each bring a version of the record."""
    if identifier in catalog.SPORT_DISTANCES.values():
        # The webhook sends every distance as walking.
        identifier = catalog.WALKING_DISTANCE
    return secrets.token_bytes(PREFIX_BYTES) + record_key(uuid_by_id(identifier, record_id))


def record_key(uuid: bytes) -> bytes:
    """The part of those UUIDs that all versions of a record share."""
    return uuid[PREFIX_BYTES:]
