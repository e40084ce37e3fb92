"""Android's Health Connect, as HC Webhook and Life Dashboard send it."""

from ingest.feeds.policy import Feed

FEED = Feed(
    number=2,
    label="Health Connect",
    rank=30,
    is_phone_app=True,
    mirrors_a_phone=True,
    has_growing_totals=True,
    # Its sources are apps, and one app writes for both a watch and the phone.
    mixes_devices=True,
    # Health Connect has a single kind of record for distance.
    has_one_distance=True,
)
