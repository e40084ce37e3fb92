"""Apple Health's export.zip. It has whole seconds, rounded values, and each source's present name."""

from django.utils.translation import gettext_noop

from ingest.feeds.policy import Feed

FEED = Feed(
    number=5,
    label=gettext_noop("Apple Health export"),
    rank=10,
    comes_in_files=True,
    mirrors_a_phone=True,
)
