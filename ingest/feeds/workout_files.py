"""FIT, TCX and GPX files, alone or many in a zip."""

from ingest.feeds.policy import Feed

FEED = Feed(number=20, label="Workout files", rank=63, comes_in_files=True)
