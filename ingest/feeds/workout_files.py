"""FIT, TCX and GPX files, alone or many in a zip."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(number=20, label=gettext_noop("Workout files"), rank=63, comes_in_files=True)
