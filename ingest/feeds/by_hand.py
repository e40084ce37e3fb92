"""Readings that are typed into the console."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(number=4, label=gettext_noop("Added by hand"), rank=50, is_only_here=True)
