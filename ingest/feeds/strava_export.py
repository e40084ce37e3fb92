"""Strava's export of an account. Its workouts were mostly recorded by something else first."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(number=21, label=gettext_noop("Strava export"), rank=64, comes_in_files=True)
