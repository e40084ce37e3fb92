"""Apple Health's export.zip. It has whole seconds, rounded values, and each source's present name."""

from ingest.feeds.policy import Feed

FEED = Feed(
    number=5,
    label="Apple Health export",
    rank=10,
    comes_in_files=True,
    mirrors_a_phone=True,
)
