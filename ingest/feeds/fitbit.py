"""Fitbit's part of a Google Takeout."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(number=30, label=gettext_noop("Fitbit export"), rank=38, comes_in_files=True, rounds_values=True)
