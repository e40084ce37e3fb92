"""The usual time of day of something. Times are minutes since midnight."""

from collections.abc import Iterable
from statistics import median
from typing import NamedTuple

MINUTES_A_DAY = 24 * 60


class UsualTime(NamedTuple):
    median: int
    # At least half of the times lie from `early` to `late`.
    early: int
    late: int


def usual_time(times: Iterable[int]) -> UsualTime:
    """The clock is cut where the times leave their widest gap, so that 23:50 and 00:10 are neighbours."""
    ordered = sorted(times)
    gaps = [(ordered[index] - ordered[index - 1]) % MINUTES_A_DAY for index in range(len(ordered))]
    earliest = ordered[gaps.index(max(gaps))]
    offsets = sorted((time - earliest) % MINUTES_A_DAY for time in ordered)
    quarter = len(offsets) // 4
    chosen = round(median(offsets)), offsets[quarter], offsets[-1 - quarter]
    return UsualTime(*((earliest + offset) % MINUTES_A_DAY for offset in chosen))
