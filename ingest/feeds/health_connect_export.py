"""The file that Android's Health Connect exports. It has the records that its webhook sends."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(
    number=31,
    label=gettext_noop("Health Connect export"),
    # After the webhook, which also passes on edits and deletions.
    rank=31,
    comes_in_files=True,
    has_edits=True,
    mirrors_a_phone=True,
    mixes_devices=True,
    has_one_distance=True,
)
