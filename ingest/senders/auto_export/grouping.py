"""What time a metric's points cover. A point has only a start, and the body names no grouping."""

from collections.abc import Hashable, Sequence
from datetime import datetime
from itertools import chain
from typing import NamedTuple

from django.utils.translation import gettext_noop

from ingest.errors import Skip
from ingest.feeds import Form
from ingest.instants import DAY, HOUR, MINUTE, SECOND, from_datetime, midnight
from ingest.senders import fields
from ingest.senders.auto_export.points import Point
from ingest.senders.pieces import Array, shaped

_LENGTHS = {"second": SECOND, "minute": MINUTE, "hour": HOUR, "day": DAY}
_TOO_LONG = ("week", "month", "year")
_REGROUP = gettext_noop("it is grouped by weeks or longer; set Time Grouping to minutes, hours or days")
# This many points on the hour, or at midnight, are no coincidence.
_CONVINCING = 3


class Grouping(NamedTuple):
    form: Form
    length: int = 0
    # No header says that the points are totals over all sources. They only have round times.
    is_inferred: bool = False

    def places(self, starts: Sequence[datetime], zone: str) -> list[tuple[int, int, Hashable]]:
        """Each point's start and end, and what names it if it is a bucket.

        A day keeps its written date, since its offset is that of wherever the phone was when it sent.
        So it is also the same day after the person's zone has changed.
        """
        length = self.length
        if length == DAY:
            days = [(start.toordinal(), str(start.date())) for start in starts]
            return [(midnight(day, zone), midnight(day + 1, zone), written) for day, written in days]
        return [(instant, instant + length, (instant, length)) for instant in map(from_datetime, starts)]


SINGLE_SAMPLES, DAYS = Grouping(Form.POINT), Grouping(Form.INTERVAL, DAY)


def of(points: Array, header: str, zone: str, *, once_a_day: bool, every_day: bool) -> Grouping:
    """The header is believed only if the dates fit it: it may name a grouping while summarising is off."""
    named = "".join(header.lower().split()).removesuffix("s")
    longest, count, merged, shortest_step = DAY, 0, False, None
    previous = None
    date: object
    for point in chain.from_iterable(shaped(points, Point)):
        if type(point) is Point:
            date, source = point.date, point.source
        elif type(point) is dict:
            date, source = point.get("date"), fields.text(point, "source")
        else:
            continue
        try:
            start = fields.moment_from(date, "date", zone)
        except Skip:
            continue
        if start == previous:
            return SINGLE_SAMPLES
        count += 1
        merged = merged or "|" in source
        if start.second or start.microsecond:
            longest = SECOND
        elif longest > MINUTE and start.minute:
            longest = MINUTE
        elif longest > HOUR and start.hour:
            longest = HOUR
        if previous and longest == DAY:
            step = abs(start.toordinal() - previous.toordinal())
            shortest_step = min(step, shortest_step or step)
        previous = start
    if longest == DAY and named not in _LENGTHS:
        is_sparse = every_day and count >= _CONVINCING and (shortest_step or 0) >= 7
        if named in _TOO_LONG or is_sparse:
            raise Skip(_REGROUP)
    if longest == DAY and once_a_day:
        return DAYS
    if named in _LENGTHS and _LENGTHS[named] <= longest:
        return Grouping(Form.INTERVAL, _LENGTHS[named])
    if longest == SECOND and not merged:
        return SINGLE_SAMPLES
    form = Form.INTERVAL if longest <= MINUTE or count >= _CONVINCING else Form.GUESSED
    return Grouping(form, longest, is_inferred=True)
