"""The PulsHealth app. It alone sends HealthKit's own UUIDs and exact times."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(
    number=0,
    label=gettext_noop("PulsHealth app"),
    rank=0,
    is_phone_app=True,
)
