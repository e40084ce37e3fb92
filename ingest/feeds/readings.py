"""Plain readings that a shortcut, a scale or a script posts. Each is somebody's own act."""

from ingest.feeds.policy import Feed

FEED = Feed(number=3, label="Shortcut or script", rank=40)
