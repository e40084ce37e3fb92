"""Finds the readings that were typed into the console. They are in no phone's figures."""

from ingest import feeds
from ingest.instants import DAY
from ingest.models import DayCount, SampleType

FEEDS = [number for number, feed in feeds.numbered().items() if feed.is_only_here]
# A condition on the table of samples.
IS_TYPED = f"feed IN ({', '.join(map(str, FEEDS))})"


def utc_days(sample_type: SampleType, start: int, end: int) -> list[int]:
    """The starts of the UTC days in this time that have a typed reading. It reads no samples."""
    if not sample_type.is_mixed:
        return []
    counts = DayCount.objects.filter(
        type=sample_type, feed__in=FEEDS, start_us__gt=start - DAY, start_us__lt=end
    )
    return list(counts.values_list("start_us", flat=True))
