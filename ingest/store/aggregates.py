"""Aggregate buckets: each line replaces its bucket."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils import timezone

from database.bulk import Row, select_in, upsert
from ingest.batch import NewAggregate
from ingest.catalog.units import usable
from ingest.days.phone import DAILY_SERIES, possible_days
from ingest.instants import DAY, from_datetime
from ingest.merge.rows import grouped
from ingest.models import Aggregate, Deletion
from ingest.store import counts
from ingest.store.conversion import converter
from ingest.store.deletions import overwritten
from ingest.store.lookups import context_ids
from ingest.store.types import learn_from_aggregate
from ingest.store.write import Write

# The fields of a NewAggregate that say which bucket it is.
KEY = slice(6)
_KNOWN = """SELECT start_us, id, end_us, value, written, partial FROM ingest_aggregate WHERE type_id = %s
    AND func = %s AND interval_value = %s AND interval_unit = %s AND device_filter = %s AND start_us"""


class _Series(NamedTuple):
    type_id: int
    func: str
    interval_value: int
    interval_unit: str
    device_filter: str


class _Bucket(NamedTuple):
    """The columns that a line replaces."""

    end_us: int
    value: float | None
    unit: str | None
    start_context_id: int | None
    end_context_id: int | None
    written: int
    partial: bool | None
    person_id: int


def put(write: Write, lines: Sequence[NewAggregate]) -> int:
    """Store the buckets, and return how many distinct ones there were."""
    write.types.load(line.type for line in lines)
    _learn_types(write, lines)
    rows: list[Row] = []
    for series, buckets in _by_series(write, lines).items():
        _note_changes(write, series, buckets)
        rows += [(*series, start, *bucket) for start, bucket in buckets.items()]
    upsert(Aggregate, Aggregate.IDENTITY, _Bucket._fields, rows)
    _doubt_after_deletions(write, lines)
    return len(rows)


def _learn_types(write: Write, lines: Sequence[NewAggregate]) -> None:
    learned = set()
    for line in lines:
        sample_type = write.types[line.type]
        if (line.type, line.func) not in learned or not sample_type.unit:
            learned.add((line.type, line.func))
            learn_from_aggregate(sample_type, line.func, line.unit)


def _by_series(write: Write, lines: Sequence[NewAggregate]) -> dict[_Series, dict[int, _Bucket]]:
    """Each series' buckets by their starts, in the type's unit. Of two lines for one, the last counts."""
    person_id = write.person.pk
    contexts = context_ids(
        person_id, (context for line in lines for context in (line.start_context, line.end_context))
    )
    by_series: dict[_Series, dict[int, _Bucket]] = defaultdict(dict)
    for line in lines:
        sample_type = write.types[line.type]
        value, unit = line.value, usable(line.unit)
        if line.func != "duration" and (convert := converter(sample_type, unit)):
            value, unit = convert(value), sample_type.unit
        sample_type.aggregate_writes += 1
        series = _Series(
            sample_type.pk, line.func, line.interval_value, line.interval_unit, line.device_filter
        )
        by_series[series][line.start] = _Bucket(
            line.end,
            value,
            unit,
            contexts[line.start_context],
            contexts[line.end_context],
            sample_type.aggregate_writes,
            line.partial or None,
            person_id,
        )
    return by_series


def _note_changes(write: Write, series: _Series, buckets: dict[int, _Bucket]) -> None:
    """Record what storing these buckets will change."""
    sample_type = write.types.by_id[series.type_id]
    known = select_in(_KNOWN, series, list(buckets))
    _keep_lowered(write, series, known, buckets)
    if new_starts := list(buckets.keys() - {start for start, *_ in known}):
        counts.AGGREGATES.set(sample_type, counts.AGGREGATES.get(sample_type).plus(new_starts))
    write.changes.add(series.type_id, buckets)
    is_daily = (series.interval_value, series.interval_unit, series.device_filter) == DAILY_SERIES
    if is_daily and series.func in ("sum", "average"):
        for start in buckets:
            write.days[series.type_id].update(possible_days(start))


def _doubt_after_deletions(write: Write, lines: Sequence[NewAggregate]) -> None:
    """The phone's new totals lack the samples of a large deletion, and those that were restored here."""
    lacking = Deletion.objects.filter(Q(large=True, missing__gt=0) | Q(restored__gt=0))
    for identifier, of_type in grouped(lines, lambda line: line.type).items():
        sample_type = write.types[identifier]
        if not sample_type.is_mixed:
            continue
        first, last = min(line.start for line in of_type), max(line.end for line in of_type)
        for deletion in lacking.filter(type=sample_type.pk, last_us__gte=first, first_us__lt=last):
            overwritten.doubt_aggregates(write, deletion)


def ids_of(write: Write, lines: Sequence[NewAggregate]) -> dict[tuple[Any, ...], int]:
    """By `KEY`, the ids of the stored buckets that these lines would replace."""
    write.types.load(line.type for line in lines)
    ids = {}
    for series, of_series in grouped(lines, lambda line: line[:5]).items():
        identifier, *rest = series
        starts = list({line.start for line in of_series})
        for start, pk, *_ in select_in(_KNOWN, [write.types[identifier].pk, *rest], starts):
            ids[(*series, start)] = pk
    return ids


def remove(write: Write, ids: Sequence[int]) -> None:
    going = Aggregate.objects.filter(person=write.person, pk__in=ids)
    rows = list(going.values_list("type", "start_us"))
    going.delete()
    write.types.load_ids(type_id for type_id, _ in rows)
    for type_id, of_type in grouped(rows, itemgetter(0)).items():
        starts = [start for _, start in of_type]
        counts.AGGREGATES.set(
            write.types.by_id[type_id], counts.Tally.of(Aggregate.objects.filter(type=type_id))
        )
        write.changes.add(type_id, starts)
        write.days[type_id].update(day for start in starts for day in possible_days(start))


def _keep_lowered(write: Write, series: _Series, known: list[Row], new: dict[int, _Bucket]) -> None:
    """Keep the old values of the buckets that a deletion may have changed, in case it is undone."""
    is_mixed = write.types.by_id[series.type_id].is_mixed
    a_day_ago = from_datetime(timezone.now()) - DAY
    lowered = []
    for start, pk, end, value, written, partial in known:
        new_value = new[start].value
        if value is None or new_value == value:
            continue
        if new_value is None:
            is_suspect = True
        elif series.func in ("sum", "duration"):
            is_suspect = new_value < value
        else:
            # Today's mean moves both ways without any deletion.
            is_suspect = end < a_day_ago or is_mixed
        if is_suspect:
            lowered.append((pk, start, end, {"value": value, "written": written, "partial": partial}))
    overwritten.keep(write, series.type_id, lowered)
