"""Health Auto Export, on iOS. It mostly sends buckets, and seldom says how long they are."""

from ingest.feeds.policy import Feed

FEED = Feed(
    number=1,
    label="Health Auto Export",
    rank=20,
    is_phone_app=True,
    mirrors_a_phone=True,
    # It labels a bucket as in "Watch|iPhone".
    merges_sources=True,
    # It sends the stages of a night one by one.
    sends_time_in_bed_alone=True,
)
