"""What time a sender's buckets stand for, and which of them are listed."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from operator import attrgetter

from ingest.feeds import Form
from ingest.instants import HOUR, SECOND, local_day, midnight, utc_day
from ingest.merge import entries, rules
from ingest.merge.intervals import Cover, Interval
from ingest.merge.rows import Facts, Row, grouped, is_close
from ingest.models import Kind

SHORTEST_DAY, LONGEST_DAY = 23 * HOUR, 25 * HOUR
_start = attrgetter("start")


def as_meant(rows: Sequence[Row], rule: str, zone: str) -> list[Row]:
    """The rows, with each bucket's times and form set to what it most likely stands for."""
    if rule == "sleep":
        return list(rows)
    # A guess is compared with the rows of its feed whose form is certain.
    certain = [row for row in rows if row.form in (Form.POINT, Form.INTERVAL)]
    certain_by_feed = grouped(sorted(certain, key=_start), attrgetter("feed"))
    meant = []
    for row in rows:
        if row.form == Form.GUESSED:
            inside = _starting_in(certain_by_feed.get(row.feed, []), row.start, row.end)
            finer = [other for other in inside if other.length < row.length]
            if finer and _is_one_of(row, finer, rule):
                row = _shaped_like(row, finer[0])
        if row.is_bucket and SHORTEST_DAY <= row.length <= LONGEST_DAY:
            day = _date(row.start, zone)
            row = row._replace(start=midnight(day, zone), end=midnight(day + 1, zone))
        meant.append(row)
    return meant


def as_single(row: Row) -> Row:
    """A bucket as one measurement at its start."""
    return row._replace(end=row.start, form=Form.POINT)


def finest_first(row: Row) -> tuple[int, int, float, int, Form]:
    """A sort key. Lengths within the same power of two are alike, so that a short day is still a day."""
    return row.length.bit_length(), row.feed.rank, -row.records, -(row.delivery or 0), row.form


def lone_readings(guesses: Sequence[Row], singles: Sequence[Row], rule: str) -> Iterator[Row]:
    """Guessed hours that cannot be the mean of the other feeds' readings in them. `singles` are by start."""
    if rule not in rules.DISCRETE:
        return
    for row in guesses:
        if row.form != Form.GUESSED or row.length > HOUR or row.has_spread:
            continue
        values = [single.value or 0 for single in _starting_in(singles, row.start, row.end)]
        if not values:
            continue
        value = row.value or 0
        nearest_possible_mean = min(max(value, min(values)), max(values))
        if not is_close(value, nearest_possible_mean):
            yield row


def repeating(
    buckets: Sequence[Row], gone: Sequence[Row], singles: Sequence[Row], facts: Facts
) -> Iterator[tuple[Row, list[Row]]]:
    """The buckets that still hold deleted or left-out readings, each with those. Both lists are by start."""
    if not gone:
        return
    # A total also holds a part of a sample that began before it.
    reach = 0
    if facts.rule == "sum":
        reach = max(0, *(row.length for row in (*gone, *singles)))
    for bucket in buckets:
        lost = _reaching_into(gone, bucket, reach)
        if lost and _still_holds(bucket, lost, _reaching_into(singles, bucket, reach), facts):
            yield bucket, lost


def of_renamed_sources(buckets: Sequence[Row], singles: Sequence[Row], facts: Facts) -> dict[int, Row]:
    """By id, the buckets that equal entries whose source they do not name, each with the first such entry.

    An app that was renamed has its old name in the samples, and its new one in a later bucket.
    `singles` are by start.
    """
    originals: dict[int, Row] = {}
    if not facts.has_entries or not singles:
        return originals
    reach = max(0, *(row.length for row in singles))
    for bucket in buckets:
        inside = _reaching_into(singles, bucket, reach)
        named = [row for row in inside if entries.may_share(bucket, row, facts)]
        unnamed = [row for row in inside if not entries.may_share(bucket, row, facts)]
        if not unnamed or is_close(_amount(named, bucket, facts), bucket.value or 0):
            continue
        by_source = grouped(unnamed, lambda row: entries.names(row, facts))
        for renamed in (*by_source.values(), unnamed):
            if is_close(_amount(named + renamed, bucket, facts), bucket.value or 0):
                originals[bucket.id] = renamed[0]
                break
    return originals


def covered(buckets: Sequence[Row], singles: Sequence[Row], facts: Facts) -> Iterator[Row]:
    """The buckets in whose time something finer is listed, which they may hold."""
    if not facts.has_entries:
        yield from _with_finer_rows(buckets, singles, facts.rule)
        return
    for names, alike in grouped(buckets, lambda row: entries.names(row, facts)).items():
        related_buckets = [row for row in buckets if entries.may_share(alike[0], row, facts)]
        related_singles = [row for row in singles if entries.may_share(alike[0], row, facts)]
        for bucket in _with_finer_rows(related_buckets, related_singles, facts.rule):
            if entries.names(bucket, facts) == names:
                yield bucket


def _with_finer_rows(buckets: Sequence[Row], singles: Sequence[Row], rule: str) -> Iterator[Row]:
    """The buckets that overlap a single row, or a finer bucket that is listed."""
    listed = Cover(_time_taken(row, rule) for row in singles)
    for alike in grouped(sorted(buckets, key=finest_first), _resolution).values():
        newly_listed = []
        for row in alike:
            if listed.within(*row.span):
                yield row
            else:
                newly_listed.append(row.span)
        listed = Cover(listed.intervals + newly_listed)


def _resolution(row: Row) -> Hashable:
    return row.length.bit_length(), row.feed, row.form, row.records


def _time_taken(single: Row, rule: str) -> Interval:
    if rule in ("sum", "sleep"):
        # It is spread over its time, less the second that a file may have cut off.
        return single.start, max(single.end - SECOND, single.start + 1)
    return single.start, single.start + 1


def _still_holds(bucket: Row, lost: list[Row], kept: list[Row], facts: Facts) -> bool:
    """Whether the bucket's value is that of the lost readings, alone or with the kept ones."""
    with_value = [row for row in lost if row.value is not None]
    if not with_value:
        # An expired deletion has no value to compare. A mean of one occasional reading is taken to be it.
        return not kept and facts.rule in rules.OCCASIONAL and not bucket.has_spread
    if bucket.kind == Kind.CATEGORY:
        return not kept
    value = bucket.value or 0
    if is_close(_amount(with_value, bucket, facts), value):
        return True
    return is_close(_amount(with_value + kept, bucket, facts), value)


def _is_one_of(guess: Row, finer: list[Row], rule: str) -> bool:
    """Whether a lone point on the hour or at midnight is just one more of the finer rows after it."""
    are_points = finer[0].form == Form.POINT
    value = guess.value or 0
    together = rules.total(row.value or 0 for row in finer)
    if guess.length > HOUR:
        if rule != "sum":
            return are_points and not guess.has_spread
        # A day's total can only have grown.
        is_latest = (guess.delivery or 0) >= max(row.delivery or 0 for row in finer)
        return is_latest and value < together and not is_close(value, together)
    if are_points:
        return True
    is_their_total = rule == "sum" and len(finer) > 1 and is_close(value, together)
    return not is_their_total and finer[0].start != guess.start


def _shaped_like(guess: Row, finer: Row) -> Row:
    if finer.form == Form.POINT:
        return as_single(guess)
    return guess._replace(end=guess.start + finer.length)


def _date(start: int, zone: str) -> int:
    """The date of a day's bucket, which it keeps in whichever zone it was cut."""
    day = local_day(start, zone)
    if midnight(day, zone) == start:
        return day
    # Zones lie from 11 hours behind UTC to 13 ahead.
    return utc_day(start + 13 * HOUR)


def _starting_in(by_start: Sequence[Row], start: int, end: int) -> Sequence[Row]:
    first = bisect_left(by_start, start, key=_start)
    last = bisect_left(by_start, end, key=_start)
    return by_start[first:last]


def _reaching_into(by_start: Sequence[Row], bucket: Row, reach: int) -> list[Row]:
    """The rows that start in the bucket, or up to `reach` before it and go on into it."""
    near = _starting_in(by_start, bucket.start - reach, bucket.end)
    return [row for row in near if row.start >= bucket.start or row.end > bucket.start]


def _amount(rows: Sequence[Row], bucket: Row, facts: Facts) -> float:
    """The value that the bucket would have if it were made of these rows."""
    if facts.rule != "sum":
        return rules.average([row.value or 0 for row in rows])
    parts = []
    for row in rows:
        share = 1.0
        if row.length > 0:
            share = (min(row.end, bucket.end) - max(row.start, bucket.start)) / row.length
        parts.append((row.value or 0) * share)
    return rules.total(parts)
