"""Decides which recordings are of one session, and which of them counts.

The result depends on what the recordings say, and never on the order in which they arrived.
"""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple, Protocol

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
TRIATHLON = "triathlon"
# Twins share this much of the longer one's time. It also serves for "nearly all" of a distance.
NEARLY_ALL = 0.8
# Two recordings that start this close together were started for the same session. Likewise their ends.
TOGETHER = 5 * MINUTE
_ON_FOOT = {"running", "walking", "hiking"}
_LEGS = {"swimming", "cycling", "running", "transition"}
# What an app says when it does not know the sport.
_GUESSES = ("other", "walking")

_start = attrgetter("start_us")


class Timed(Protocol):
    @property
    def start_us(self) -> int: ...
    @property
    def end_us(self) -> int: ...


class Recording(NamedTuple):
    """One stored workout."""

    start_us: int
    end_us: int
    id: int
    uuid: bytes
    activity_type: str
    duration_s: float
    distance_m: float | None
    energy_kcal: float | None
    # False for a hidden copy, which never counts but may lend its route.
    is_shown: bool
    # A device noticed it, or somebody typed it afterwards. Its times and sport are then rough.
    is_estimate: bool
    has_device: bool
    feed_rank: int
    route_id: int | None
    # By the identifier of their type.
    series_ids: dict[str, int]


def by_session(recordings: Iterable[Recording]) -> list[list[Recording]]:
    """Return the recordings of each session, oldest session first. The one that counts leads its list."""
    twins = _twins(recordings)
    best = [alike[0] for alike in twins.values()]
    neighbours = _overlapping(best)
    split = {row.id for row in best if _is_recorded_in_parts(row, neighbours[row.id])}

    def precedence(row: Recording) -> tuple[object, ...]:
        gives_way = row.id in split or any(_gives_way(row, other) for other in neighbours[row.id])
        return gives_way, -_length(row), _best_first(row)

    sessions: dict[int, list[Recording]] = {}
    for row in sorted(best, key=precedence):
        matches = []
        for other in neighbours[row.id]:
            if other.id in sessions and (_is_the_same(row, other) or row.id in split):
                matches.append(other)
        if matches:
            closest = min(matches, key=lambda other: (-shared(row, other), _best_first(other)))
            sessions[closest.id] += twins[row.id]
        else:
            sessions[row.id] = twins[row.id]
    return sorted(sessions.values(), key=lambda rows: (rows[0].start_us, rows[0].uuid))


def shared(first: Timed, second: Timed) -> int:
    """The microseconds that both cover. Negative if there is a gap between them."""
    return min(_end(first), _end(second)) - max(first.start_us, second.start_us)


def are_twins(first: Timed, second: Timed) -> bool:
    """Whether the two cover nearly the same time."""
    return shared(first, second) >= NEARLY_ALL * max(_length(first), _length(second))


def _end(row: Timed) -> int:
    return max(row.end_us, row.start_us + SECOND)


def _length(row: Timed) -> int:
    return _end(row) - row.start_us


def _best_first(row: Recording) -> tuple[object, ...]:
    """A sort key. An import draws the UUIDs of a file's rows, so those decide last."""
    return (
        not row.is_shown,
        row.is_estimate,
        row.route_id is None,
        not row.series_ids,
        not row.distance_m,
        row.activity_type in _GUESSES,
        not row.has_device,
        not row.energy_kcal,
        row.feed_rank,
        -row.duration_s,
        -(row.distance_m or 0),
        -(row.energy_kcal or 0),
        (row.start_us, row.end_us, row.activity_type, row.uuid),
    )


def _twins(recordings: Iterable[Recording]) -> dict[int, list[Recording]]:
    """Group the recordings that cover nearly the same time, best first, by the id of the best."""
    groups: dict[int, list[Recording]] = {}
    leaders: list[Recording] = []
    for row in sorted(recordings, key=_best_first):
        reach = _length(row) // 2
        first = bisect_left(leaders, row.start_us - reach, key=_start)
        last = bisect_left(leaders, row.start_us + reach, key=_start)
        matches = [leader for leader in leaders[first:last] if are_twins(leader, row)]
        if matches:
            groups[min(matches, key=_best_first).id].append(row)
        elif row.is_shown:
            groups[row.id] = [row]
            insort(leaders, row, key=_start)
    return groups


def _overlapping(rows: Sequence[Recording]) -> dict[int, list[Recording]]:
    """By id, the other recordings that share some of its time."""
    neighbours = defaultdict(list)
    running: list[Recording] = []
    for row in sorted(rows, key=_start):
        running = [earlier for earlier in running if _end(earlier) > row.start_us]
        for earlier in running:
            neighbours[row.id].append(earlier)
            neighbours[earlier.id].append(row)
        running.append(row)
    return neighbours


def _is_the_same(row: Recording, counted: Recording) -> bool:
    """Whether a recording belongs to the session of one that counts, though their times differ."""
    shorter, longer = sorted([row, counted], key=_length)
    if not _lies_in(shorter, longer):
        return False
    if 2 * shared(shorter, longer) >= _length(longer):
        return True
    if not _may_be_part(shorter, longer):
        return False
    if _was_left_running(longer, shorter):
        return _start_together(longer, shorter) or abs(longer.end_us - shorter.end_us) <= TOGETHER
    return True


def _lies_in(shorter: Recording, longer: Recording) -> bool:
    """Whether half of the shorter one is inside. Workouts done back to back overlap by less."""
    return _length(shorter) <= _length(longer) and 2 * shared(shorter, longer) >= _length(shorter)


def _start_together(first: Recording, second: Recording) -> bool:
    return abs(first.start_us - second.start_us) <= TOGETHER


def _may_be_part(shorter: Recording, longer: Recording) -> bool:
    """Whether the shorter one's sport can be a part of the longer one's."""
    if longer.activity_type == TRIATHLON and shorter.activity_type in _LEGS:
        return True
    if shorter.is_estimate and shorter.activity_type in _GUESSES and not longer.is_estimate:
        return True
    sports = {shorter.activity_type, longer.activity_type}
    return len(sports) == 1 or (sports <= _ON_FOOT and "hiking" in sports)


def _was_left_running(longer: Recording, shorter: Recording) -> bool:
    """Whether the longer one hardly moved in its other time or, without distances, went on for hours."""
    rest = _length(longer) - _length(shorter)
    if longer.distance_m and shorter.distance_m and longer.activity_type != TRIATHLON:
        expected = shorter.distance_m * rest / _length(shorter)
        return longer.distance_m - shorter.distance_m < expected / 4
    return longer.activity_type != TRIATHLON and rest > max(3 * HOUR, 3 * _length(shorter))


def _gives_way(row: Recording, other: Recording) -> bool:
    """Whether the other one is the truer record, even if it is the shorter."""
    if other.is_estimate:
        return False
    if row.is_estimate and 2 * shared(row, other) >= _length(row):
        return True
    return _ran_on_after(row, other)


def _ran_on_after(row: Recording, other: Recording) -> bool:
    """Whether the other one has the same session, and was stopped when that ended."""
    if other.activity_type != row.activity_type:
        return False
    if not (_lies_in(other, row) and _start_together(row, other)):
        return False
    return _was_left_running(row, other) and (other.distance_m or 0) >= NEARLY_ALL * (row.distance_m or 0)


def _is_recorded_in_parts(row: Recording, neighbours: Sequence[Recording]) -> bool:
    """Whether shorter recordings, such as a triathlon's legs, together cover nearly all of this one."""
    parts = [other for other in neighbours if _lies_in(other, row) and not other.is_estimate]
    if len(parts) < 2:
        return False
    covered, reached = 0, row.start_us
    for part in sorted(parts, key=_start):
        end = min(_end(part), _end(row))
        covered += max(end - max(part.start_us, reached), 0)
        reached = max(reached, end)
    return covered >= NEARLY_ALL * _length(row)
