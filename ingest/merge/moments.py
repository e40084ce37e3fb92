"""The time that each glucose reading stands for, so that each moment counts once. In microseconds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from ingest.instants import MINUTE, SECOND

# Readings closer than this are of one moment. The fastest sensors report once a minute.
SAME_MOMENT = 45 * SECOND
# The slowest sensors report every 15 minutes, and not on the dot.
LONGEST_INTERVAL = 20 * MINUTE
# Fewer readings in a row may be a meter's, such as the checks after a low.
SHORTEST_SERIES = 6
# What a meter's reading stands for. It is short, so that a meter's readings weigh the same.
SINGLE_LENGTH = 5 * MINUTE
# How many intervals on each side tell a sensor's pace.
_NEIGHBOURS = 6


@dataclass(slots=True)
class Moment:
    start: int
    end: int
    # The different values that were written for it. They share its time.
    values: list[float]
    # Whether it is in a series, such as a monitor writes.
    is_continuous: bool = False


def of(readings: Iterable[tuple[int, int, float]]) -> list[Moment]:
    """Turn readings of a start, an end and a value into moments that do not overlap, oldest first.

    In a series, a moment lasts until the next, unless a reading is missing in between.
    """
    moments = _joined(readings)
    for series in _series(moments):
        if len(series) >= SHORTEST_SERIES:
            _extend_to_the_next(series)
        else:
            for moment in series:
                moment.end = moment.start + SINGLE_LENGTH
    for moment, following in pairwise(moments):
        if moment.end > following.start:
            moment.end = following.start
    return moments


def weighted(moments: Iterable[Moment]) -> list[tuple[float, float]]:
    """Each value, and the time that it stands for."""
    pairs = []
    for moment in moments:
        length = (moment.end - moment.start) / len(moment.values)
        for value in moment.values:
            pairs.append((value, length))
    return pairs


def covered(readings: Iterable[tuple[int, int, float]]) -> int:
    """How much time these readings stand for."""
    return sum(moment.end - moment.start for moment in of(readings))


def _joined(readings: Iterable[tuple[int, int, float]]) -> list[Moment]:
    """One moment for the readings of about the same time, with their own start and end."""
    moments: list[Moment] = []
    for start, end, value in sorted(readings):
        if not moments or start - moments[-1].start >= SAME_MOMENT:
            moments.append(Moment(start, max(start, end), [value]))
            continue
        moment = moments[-1]
        moment.end = max(moment.end, end)
        if value not in moment.values:
            moment.values.append(value)
    return moments


def _series(moments: list[Moment]) -> Iterator[list[Moment]]:
    """Split the moments wherever more time passes than a sensor leaves between two readings."""
    first = 0
    for index in range(1, len(moments)):
        if moments[index].start - moments[index - 1].end > LONGEST_INTERVAL:
            yield moments[first:index]
            first = index
    yield moments[first:]


def _extend_to_the_next(series: list[Moment]) -> None:
    """Let each moment last until the next. Before a missing reading, and at the end, it lasts as usual."""
    intervals = [later.start - moment.start for moment, later in pairwise(series)]
    usual = _usual_interval(intervals, 0)
    for index, moment in enumerate(series):
        is_last = index == len(intervals)
        if is_last or not usual / 1.5 <= intervals[index] <= usual * 1.5:
            usual = _usual_interval(intervals, index)
        if is_last or intervals[index] > usual * 1.5:
            length = min(usual, LONGEST_INTERVAL)
        else:
            length = intervals[index]
        # An app's mean of an hour has a length of its own.
        moment.end = max(moment.end, moment.start + length)
        moment.is_continuous = True


def _usual_interval(intervals: list[int], index: int) -> int:
    """The upper quartile of the nearby intervals. Two apps in turns make short and long ones alike."""
    nearby = sorted(intervals[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1])
    return nearby[3 * (len(nearby) - 1) // 4]
