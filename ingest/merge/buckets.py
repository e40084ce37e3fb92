"""What time a sender's buckets stand for, and which of them are listed."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter

from ingest.feeds import Form
from ingest.instants import HOUR, SECOND, local_day, midnight, utc_day
from ingest.merge import rules
from ingest.merge.intervals import Cover, Interval
from ingest.merge.rows import Facts, Row, grouped, is_close
from ingest.models import Kind

SHORTEST_DAY, LONGEST_DAY = 23 * HOUR, 25 * HOUR
_start = attrgetter("start")


def as_meant(rows: Sequence[Row], rule: str, zone: str) -> list[Row]:
    """The rows, with each bucket's times and form set to what it most likely stands for."""
    if rule == "sleep":
        return list(rows)
    # What a guess is compared with: the other rows of its feed.
    known = grouped((row for row in rows if row.form in (Form.POINT, Form.INTERVAL)), attrgetter("feed"))
    for own in known.values():
        own.sort(key=_start)
    found = []
    for row in rows:
        if row.form == Form.GUESSED:
            finer = [one for one in _starting_in(known.get(row.feed, []), row) if one.length < row.length]
            row = _narrowed(row, finer, rule) if finer else row
        if row.is_bucket and SHORTEST_DAY <= row.length <= LONGEST_DAY:
            day = _date(row.start, zone)
            row = row._replace(start=midnight(day, zone), end=midnight(day + 1, zone))
        found.append(row)
    return found


def as_single(row: Row) -> Row:
    return row._replace(end=row.start, form=Form.POINT)


def finest_first(row: Row) -> tuple[int, int, float, int, Form]:
    return row.length.bit_length(), row.feed.rank, -row.records, -(row.delivery or 0), row.form


def lone_readings(guesses: Sequence[Row], singles: Sequence[Row], rule: str) -> Iterator[Row]:
    """Guessed hours that cannot be the mean of the other feeds' readings in them. `singles` are by start."""
    for row in guesses if rule in rules.DISCRETE else ():
        if row.form == Form.GUESSED and row.length <= HOUR and not row.has_spread:
            values, value = [one.value or 0 for one in _starting_in(singles, row)], row.value or 0
            if values and not is_close(value, min(max(value, min(values)), max(values))):
                yield row


def repeating(
    buckets: Sequence[Row], gone: Sequence[Row], singles: Sequence[Row], facts: Facts
) -> Iterator[tuple[Row, list[Row]]]:
    """The buckets that still hold deleted or left-out readings, each with those. Both lists are by start."""
    longest = max((row.length for row in (*gone, *singles)), default=0) if facts.rule == "sum" else 0

    def inside(rows: Sequence[Row], bucket: Row) -> list[Row]:
        near = _starting_in(rows, bucket._replace(start=bucket.start - max(longest, 0)))
        return [row for row in near if row.start >= bucket.start or row.end > bucket.start]

    for bucket in buckets if gone else ():
        if not (lost := inside(gone, bucket)):
            continue
        kept, known = inside(singles, bucket), [row for row in lost if row.value is not None]
        if bucket.kind == Kind.CATEGORY or not known:
            # There is no value to compare.
            repeats = not kept and (bool(known) or (facts.rule == "mean" and not bucket.has_spread))
        else:
            repeats = any(
                is_close(_amount(rows, bucket, facts), bucket.value or 0) for rows in (known, known + kept)
            )
        if repeats:
            yield bucket, lost


def covered(buckets: Sequence[Row], singles: Sequence[Row], rule: str) -> Iterator[Row]:
    """The buckets in whose time something finer is listed."""

    def taken(row: Row) -> Interval:
        """A total is spread over its time, less the second that an export may have cut off."""
        return row.start, max(row.end - SECOND if rule in ("sum", "sleep") else row.start, row.start + 1)

    listed = Cover(map(taken, singles))
    ordered = sorted(buckets, key=finest_first)
    for alike in grouped(
        ordered, lambda row: (row.length.bit_length(), row.feed, row.form, row.records)
    ).values():
        free = []
        for row in alike:
            if listed.within(*row.span):
                yield row
            else:
                free.append(row.span)
        listed = Cover(listed.intervals + free)


def _narrowed(row: Row, finer: list[Row], rule: str) -> Row:
    """A lone point on the hour or at midnight is usually just one more of the rows around it."""
    are_points, together = finer[0].form == Form.POINT, rules.total(one.value or 0 for one in finer)
    if row.length > HOUR and rule == "sum":
        # A day's total can only have grown.
        is_latest = (row.delivery or 0) >= max(one.delivery or 0 for one in finer)
        is_short = is_latest and (row.value or 0) < together and not is_close(row.value or 0, together)
    elif row.length > HOUR:
        is_short = are_points and not row.has_spread
    else:
        is_their_total = rule == "sum" and len(finer) > 1 and is_close(row.value or 0, together)
        is_short = are_points or not (is_their_total or finer[0].start == row.start)
    if not is_short:
        return row
    return as_single(row) if are_points else row._replace(end=row.start + finer[0].length)


def _date(start: int, zone: str) -> int:
    """A day's bucket keeps its date wherever it was cut. Zones lie from 11 hours behind UTC to 13 ahead."""
    day = local_day(start, zone)
    return day if midnight(day, zone) == start else utc_day(start + 13 * HOUR)


def _starting_in(by_start: Sequence[Row], bucket: Row) -> list[Row]:
    first, last = (bisect_left(by_start, edge, key=_start) for edge in bucket.span)
    return list(by_start[first:last])


def _amount(rows: Sequence[Row], bucket: Row, facts: Facts) -> float:
    if facts.rule != "sum":
        return rules.average([row.value or 0 for row in rows])
    return rules.total(
        (row.value or 0) * ((min(row.end, bucket.end) - max(row.start, bucket.start)) / row.length)
        if row.length > 0
        else row.value or 0
        for row in rows
    )
