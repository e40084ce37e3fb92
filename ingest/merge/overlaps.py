"""What counts where feeds, or one feed's resolutions, cover the same time."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from operator import itemgetter

from ingest.instants import MINUTE, SECOND
from ingest.merge import rules
from ingest.merge.buckets import finest_first
from ingest.merge.intervals import Cover, Interval, stretches
from ingest.merge.rows import Row, grouped, is_close
from ingest.merge.rules import Reading

# A single reading speaks for this long before and after it. A watch takes one every five to ten minutes.
_REACH = 5 * MINUTE
# A version's number, and one of its readings.
_Numbered = tuple[int, Reading]


def largest(versions: Sequence[Sequence[Reading]]) -> list[Reading]:
    """The readings to add up, given several versions of the same time, with the finest version first.

    Any version may be incomplete and none is too high, so where they overlap the largest total counts.
    """
    filled = [version for version in versions if version]
    if not filled:
        return []
    if len(filled) == 1:
        return list(filled[0])
    numbered: list[_Numbered] = []
    for number, version in enumerate(filled):
        numbered += [(number, reading) for reading in version]

    readings: list[Reading] = []
    for stretch in stretches(numbered, _window):
        counted: list[_Numbered] = []
        for number, challengers in sorted(grouped(stretch, itemgetter(0)).items()):
            counted = _larger_sides(counted + challengers, number)
        readings += [reading for _, reading in counted]
    return readings


def _larger_sides(items: list[_Numbered], challenger: int) -> list[_Numbered]:
    """Weigh one version against what the finer ones have given, wherever they overlap. They win a tie."""
    counted: list[_Numbered] = []
    for overlapping in stretches(items, _window):
        sides = grouped(overlapping, lambda item: item[0] == challenger)
        counted += max(sides.values(), key=_weight)
    return counted


def one_device(readings: Sequence[Reading]) -> list[Reading]:
    """Of one app's records, which may come from several devices, the largest total that has no overlap."""
    by_end = sorted(readings, key=lambda reading: (reading[1], reading))
    ends = [end for _, end, _ in by_end]
    # At n, the best total that the first n readings can give.
    best_totals: list[float] = [0]
    # For each reading that improves on that, how many readings end before it starts.
    fitting_before: dict[int, int] = {}
    for index, (start, end, value) in enumerate(by_end):
        before = bisect_right(ends, start + min(SECOND, (end - start) // 2), hi=index)
        total = best_totals[before] + value
        if total >= best_totals[-1]:
            fitting_before[index] = before
            best_totals.append(total)
        else:
            best_totals.append(best_totals[-1])

    # Walk back from the last reading, and collect those that made the best total.
    chosen = []
    index = len(by_end) - 1
    while index >= 0:
        if index in fitting_before:
            chosen.append(by_end[index])
            index = fitting_before[index]
        index -= 1
    return chosen


def whole(start: int, end: int, value: float) -> Reading:
    """For `largest`, a reading whose last second matters, as a bucket's does."""
    return start, end + SECOND, value


def widest(singles: Sequence[Reading], buckets: Sequence[Row], rule: str) -> list[Reading]:
    """The readings to average: a bucket counts in place of finer ones that cover under half of its time."""
    counted = sorted(singles)
    for bucket in sorted(buckets, key=finest_first):
        first = bisect_left(counted, (bucket.start,))
        last = bisect_left(counted, (bucket.end,))
        inside = counted[first:last]
        if inside and (_cover_half(inside, bucket) or _explain(inside, bucket, rule)):
            continue
        counted[first:last] = readings_for_mean(bucket.start, bucket.end, bucket.value or 0, rule)
    return counted


def readings_for_mean(start: int, end: int, mean: float, rule: str) -> list[Reading]:
    """The readings that stand for a mean over this time: one, or one for each five minutes."""
    if rule != "timed" or end <= start:
        return [(start, end, mean)]
    return [(slot, min(slot + rules.SLOT, end), mean) for slot in range(start, end, rules.SLOT)]


def _cover_half(inside: Sequence[Reading], bucket: Row) -> bool:
    cover = Cover((start - _REACH, max(end, start + _REACH)) for start, end, _ in inside)
    return 2 * cover.within(*bucket.span) >= bucket.length


def _explain(inside: Sequence[Reading], bucket: Row, rule: str) -> bool:
    """Whether the bucket is their mean or, for occasional readings, was so before the latest were taken."""
    running_totals = accumulate(value for _, _, value in inside)
    means = [total / count for count, total in enumerate(running_totals, 1)]
    may_be_stale = rule in rules.OCCASIONAL and not bucket.has_spread
    if not may_be_stale:
        means = means[-1:]
    return any(is_close(mean, bucket.value or 0) for mean in means)


def _window(item: _Numbered) -> Interval:
    """The time in which a reading overlaps others. A file has whole seconds, so less than one is none."""
    start, end, _ = item[1]
    return start, max(end - SECOND, start + 1)


def _weight(side: Sequence[_Numbered]) -> tuple[float, int]:
    """Sorts the larger total last and, of equal ones, the finer version."""
    number, _ = side[0]
    return rules.total(reading[2] for _, reading in side), -number
