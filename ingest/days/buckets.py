"""Senders' buckets (see `ingest.sent`), and how they count beside the samples that they may stand for."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from database.bulk import execute as select
from ingest import sent
from ingest.days import rules, sums
from ingest.days.rules import Interval, Reading
from ingest.instants import HOUR, MINUTE, SECOND
from ingest.metadata import join_metadata
from ingest.models import SampleType

# A condition on ingest_sample. Its parameter is sent.BUCKET_MARK.
IS_BUCKET = f"(imported_by_id IS NOT NULL AND substr(uuid, 1, {sent.MARK_BYTES}) = %s)"
_BUCKETS = f"""SELECT start_us, end_us, value, uuid, source_id, k.keys, metadata_values
    FROM ingest_sample LEFT JOIN ingest_metadatakeys k ON k.id = metadata_keys_id
    WHERE type_id = %s AND start_us >= %s AND start_us < %s AND value IS NOT NULL AND {IS_BUCKET}
    ORDER BY start_us, uuid"""
# How long a sample whose end is unknown is taken to last. A phone records steps in pieces of about this.
_POINT_LENGTH = 10 * MINUTE
_SHORTEST_DAY = 23 * HOUR


class Bucket(NamedTuple):
    start: int
    end: int
    value: float
    uuid: bytes
    source_id: int
    # The numbers in its metadata.
    figures: dict[str, float]

    @property
    def extremes(self) -> tuple[float, float]:
        return self.figures.get(sent.LOWEST, self.value), self.figures.get(sent.HIGHEST, self.value)


def starting_between(type_id: int, first: int, last: int) -> list[Bucket]:
    rows = select(_BUCKETS, [type_id, first, last, sent.BUCKET_MARK])
    return [Bucket._make((*row, _figures(keys, values) if keys else {})) for *row, keys, values in rows]


def by_interval(sample_type: SampleType, edges: Sequence[int]) -> dict[int, list[Bucket]]:
    """A bucket counts whole where its middle is, so a day's total keeps its date in a neighbouring zone.

    It is left out of much shorter intervals: a day's total says nothing about its hours.
    """
    found = defaultdict(list)
    span = edges[0] - sample_type.longest_us, edges[-1]
    for bucket in starting_between(sample_type.pk, *span) if sample_type.has_buckets else ():
        index = bisect_right(edges, (bucket.start + bucket.end) // 2) - 1
        if 0 <= index < len(edges) - 1 and bucket.end - bucket.start <= 2 * (edges[index + 1] - edges[index]):
            found[index].append(bucket)
    return found


def beside(buckets: Iterable[Bucket], starts: Sequence[int]) -> list[Reading]:
    """For a type that is averaged: the buckets in which none of these samples starts."""
    return [
        (bucket.start, bucket.end, bucket.value)
        for bucket in buckets
        if bisect_left(starts, bucket.start) == bisect_left(starts, max(bucket.end, bucket.start + SECOND))
    ]


def surplus(
    buckets: Sequence[Bucket],
    by_rank: Sequence[Sequence[Reading]],
    interval: Interval,
) -> float:
    """For a cumulative type: how much more the buckets hold than the samples of the same time.

    Either may be incomplete, and neither can be too high. So in each stretch of time that has buckets, the
    largest total counts: that of the samples, or that of one sender.
    """
    first, last = interval
    by_rank = [[one for one in own if one[1] >= first and one[0] < last] for own in by_rank]
    windows = sums.Cover(_window(bucket, interval) for bucket in buckets)
    touching = [(s, e) for own in by_rank for s, e, _ in own if windows.before(e) > windows.before(s)]
    stretches = rules.merged([*windows.intervals, *touching])
    cuts = sorted({first, last, *(edge for stretch in stretches for edge in stretch if first < edge < last)})
    of_samples = sums.daily_sums(by_rank, cuts)

    parts: dict[int, dict[tuple[bytes, int | None], list[float]]] = defaultdict(lambda: defaultdict(list))
    for bucket in buckets:
        # Unlike intervals, the points of different sources have not been merged.
        source_id = bucket.source_id if sent.has_form(bucket.uuid, sent.Form.POINT) else None
        stretch = bisect_right(cuts, (bucket.start + bucket.end) // 2) - 1
        parts[stretch][bucket.uuid[: sent.PREFIX_BYTES], source_id].append(bucket.value)
    return rules.total(
        max(max(map(rules.total, by_sender.values())) - of_samples.get(stretch, 0), 0)
        for stretch, by_sender in parts.items()
    )


def amount(buckets: Sequence[Bucket], counts_events: bool) -> float:
    """For a category. An event that goes on into the next minute has a bucket in both."""
    minute_ends = {one.end for one in buckets if counts_events and one.end - one.start == MINUTE}
    return rules.total(one.figures.get(sent.AMOUNT, 0) for one in buckets if one.start not in minute_ends)


def _window(bucket: Bucket, interval: Interval) -> Interval:
    if sent.has_form(bucket.uuid, sent.Form.POINT):
        return bucket.start - SECOND, bucket.start + _POINT_LENGTH
    if bucket.end - bucket.start >= _SHORTEST_DAY:
        return interval
    return bucket.start, max(bucket.end, bucket.start + SECOND)


def _figures(keys: str | None, values: str | None) -> dict[str, float]:
    return {key: value for key, value in join_metadata(keys, values).items() if type(value) is float}
