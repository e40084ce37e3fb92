"""Readings that are typed into the console."""

from ingest.feeds.policy import Feed

FEED = Feed(number=4, label="Added by hand", rank=50, is_only_here=True)
