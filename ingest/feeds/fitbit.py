"""Fitbit's part of a Google Takeout."""

from ingest.feeds.policy import Feed

FEED = Feed(number=30, label="Fitbit export", rank=38, comes_in_files=True, rounds_values=True)
