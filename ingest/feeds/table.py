"""Tables of readings from cuffs, scales, monitors and people's own sheets. Many have no seconds."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed
from ingest.instants import MINUTE

FEED = Feed(
    number=10,
    label=gettext_noop("Imported table"),
    rank=35,
    comes_in_files=True,
    precision=MINUTE,
    rounds_values=True,
)
