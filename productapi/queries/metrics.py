"""Latest readings and daily values."""

import datetime
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import starmap
from typing import Annotated, Literal

from msgspec import UNSET, Meta, UnsetType

from accounts.models import Person
from database.bulk import execute, select_in
from ingest import catalog
from ingest.instants import HOUR
from ingest.merge import rules
from ingest.metadata import join_metadata
from ingest.models import DailyValue, Kind, SampleType
from ingest.verdicts import LAST_SHOWN
from productapi.queries import monitor_limits, samples, types
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.ranges import EVERYTHING, Days, Page, Span, now
from productapi.queries.shapes import Ms, Shape, Unit

_LATEST = f"""SELECT s.start_us, s.uuid, t.identifier, t.unit, s.value, k.keys, s.metadata_values
    FROM ingest_sampletype t JOIN ingest_sample s ON s.type_id = t.id AND s.start_us = t.shown_last
    LEFT JOIN ingest_metadatakeys k ON k.id = s.metadata_keys_id
    WHERE s.kind = {Kind.QUANTITY} AND s.verdict <= {LAST_SHOWN} AND t.person_id = %s AND t.digest"""
_DAILY = """SELECT date, value, origin FROM ingest_dailyvalue
    WHERE type_id = %s AND date BETWEEN %s AND %s ORDER BY date"""


class LatestMetric(Shape):
    identifier: str
    unit: Unit
    value: float | None
    timestamp: Ms
    out_of_range: OutOfRange | UnsetType = UNSET


class Day(Shape):
    date: datetime.date
    value: Annotated[float, Meta(description="The day's total of a cumulative type, or mean of another.")]
    origin: Annotated[
        Literal["phone", "samples"],
        Meta(description="The phone's own figure, or an estimate from the samples."),
    ]


class DailyMetric(Shape):
    identifier: str
    unit: Unit
    days: list[Day]


def latest(person: Person, identifiers: Sequence[str]) -> list[LatestMetric]:
    rows = select_in(_LATEST, [person.pk], types.digests(person, identifiers))
    found = {name: _latest(name, unit, start, *sample) for start, _, name, unit, *sample in sorted(rows)}
    # A wrong clock or a mistyped year must not hide every later reading.
    present = Span(end=now() + HOUR)
    for info in types.stored(person, [name for name in found if found[name].timestamp * 1000 >= present.end]):
        earlier = samples.newest_first(info.id, present).filter(kind=Kind.QUANTITY)
        for row in earlier.values_list("start_us", "value", "metadata_keys__keys", "metadata_values")[:1]:
            found[info.identifier] = _latest(info.identifier, info.unit, *row)
    return [found[name] for name in identifiers if name in found]


def _latest(
    identifier: str,
    unit: str | None,
    start_us: int,
    value: float | None,
    keys: str | None,
    values: str | None,
) -> LatestMetric:
    metric = LatestMetric(identifier, unit, value, start_us // 1000)
    if identifier == catalog.GLUCOSE:
        metric.out_of_range = monitor_limits.mark_in(join_metadata(keys, values)) or UNSET
    return metric


def daily(
    person: Person, identifiers: Sequence[str], days: Days, page: Page = EVERYTHING
) -> Iterator[DailyMetric]:
    """Of quantity types. The page counts days, across the types."""
    left, to_skip = page
    for type_info in types.stored(person, identifiers):
        rows = [] if type_info.daily in rules.CATEGORY else execute(_DAILY, [type_info.id, *days])
        if shown := rows[to_skip : to_skip + left]:
            yield DailyMetric(type_info.identifier, type_info.unit, list(starmap(Day, shown)))
        left, to_skip = left - len(shown), max(to_skip - len(rows), 0)
        if not left:
            return


def of_day(person: Person, among: Sequence[SampleType], day: date) -> dict[int, float]:
    """The day's value of each of these types that has one, by type id."""
    values = DailyValue.objects.filter(person=person, type__in=among, date=day)
    return dict(values.values_list("type", "value"))
