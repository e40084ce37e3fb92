"""Garmin's export of an account: workouts, and the totals of days and nights."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(
    number=22,
    label=gettext_noop("Garmin export"),
    rank=62,
    comes_in_files=True,
    # A day's total is one record, which is weighed against a phone's steps and not added to them.
    mixes_devices=True,
)
