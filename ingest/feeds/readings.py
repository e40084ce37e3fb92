"""Plain readings that a shortcut, a scale or a script posts. Each is somebody's own act."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(number=3, label=gettext_noop("Shortcut or script"), rank=40)
