"""The PulsHealth app. It alone sends HealthKit's own UUIDs and exact times."""

from ingest.feeds.policy import Feed

FEED = Feed(
    number=0,
    label="PulsHealth app",
    rank=0,
    is_phone_app=True,
)
