"""What counts where feeds, or one feed's resolutions, cover the same time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from ingest.instants import MINUTE, SECOND
from ingest.merge import rules
from ingest.merge.buckets import finest_first
from ingest.merge.intervals import Cover, Interval, stretches
from ingest.merge.rows import Row, grouped, is_close
from ingest.merge.rules import Reading

# A single reading speaks for this long before and after it. A watch takes one every five to ten minutes.
_REACH = 5 * MINUTE
# A lane's number, and one of its readings.
_Numbered = tuple[int, Reading]


def largest(lanes: Sequence[Sequence[Reading]]) -> list[Reading]:
    """The readings to add up: each lane may be incomplete and none too high, so the largest total counts.

    The finest lane comes first. Each is weighed against what the lanes before it have given.
    """
    if sum(map(bool, lanes)) < 2:
        return [reading for lane in lanes for reading in lane]
    found: list[Reading] = []
    for stretch in stretches(((n, one) for n, lane in enumerate(lanes) for one in lane), _window):
        counted: list[_Numbered] = []
        for number, lane in sorted(grouped(stretch, lambda item: item[0]).items()):
            rivals, counted = stretches(counted + lane, _window), []
            for both in rivals:
                sides = grouped(both, lambda item: item[0] == number)  # noqa: B023
                counted += max(sides.values(), key=lambda side: (_total(side), -side[0][0]))
        found += [reading for _, reading in counted]
    return found


def one_device(readings: Sequence[Reading]) -> list[Reading]:
    """Of one app's records, which may come from several devices, the largest total that has no overlap."""
    ordered = sorted(readings, key=lambda reading: (reading[1], reading))
    ends = [end for _, end, _ in ordered]
    # For the first n readings: the best total, and how many come before its last reading, if that is the nth.
    best: list[tuple[float, int | None]] = [(0, None)]
    for index, (start, end, value) in enumerate(ordered):
        before = bisect_right(ends, start + min(SECOND, (end - start) // 2), hi=index)
        total = best[before][0] + value
        best.append((total, before) if total >= best[-1][0] else (best[-1][0], None))
    chosen, count = [], len(ordered)
    while count:
        if (earlier := best[count][1]) is not None:
            chosen.append(ordered[count - 1])
        count = count - 1 if earlier is None else earlier
    return chosen


def whole(start: int, end: int, value: float) -> Reading:
    """For `largest`, a reading whose last second matters, as a bucket's does."""
    return start, end + SECOND, value


def widest(singles: Sequence[Reading], buckets: Sequence[Row], rule: str) -> list[Reading]:
    """The readings to average: a bucket counts in place of finer ones that cover under half of its time."""
    counted = sorted(singles)
    for bucket in sorted(buckets, key=finest_first):
        first, last = (bisect_left(counted, (edge,)) for edge in bucket.span)
        inside, value = counted[first:last], bucket.value or 0
        if not inside or not (_cover_half(inside, bucket) or _explain(inside, bucket, rule)):
            # Where five-minute means are averaged, it weighs as much as its time.
            step = rules.SLOT if rule == "timed" else max(bucket.length, 1)
            starts = range(bucket.start, max(bucket.end, bucket.start + 1), step)
            counted[first:last] = [(start, min(start + step, bucket.end), value) for start in starts]
    return counted


def _cover_half(inside: Sequence[Reading], bucket: Row) -> bool:
    cover = Cover((start - _REACH, max(end, start + _REACH)) for start, end, _ in inside)
    return 2 * cover.within(*bucket.span) >= bucket.length


def _explain(inside: Sequence[Reading], bucket: Row, rule: str) -> bool:
    """Whether the bucket is their mean or, for occasional readings, was so before the latest were taken."""
    sums = accumulate(value for _, _, value in inside)
    means = [total / count for count, total in enumerate(sums, 1)]
    may_be_stale = rule == "mean" and not bucket.has_spread
    return any(is_close(mean, bucket.value or 0) for mean in (means if may_be_stale else means[-1:]))


def _window(item: _Numbered) -> Interval:
    """An export has whole seconds, so an overlap of less than one is none."""
    start, end, _ = item[1]
    return start, max(end - SECOND, start + 1)


def _total(items: Sequence[_Numbered]) -> float:
    return rules.total(reading[2] for _, reading in items)
