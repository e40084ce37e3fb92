"""Aggregate buckets: each line replaces its bucket."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from django.db.models import Q
from django.utils import timezone

from database.bulk import Row, select_in, upsert
from ingest.batch import NewAggregate
from ingest.catalog.units import usable
from ingest.days.phone import DAILY_SERIES, possible_days
from ingest.instants import DAY, from_datetime
from ingest.merge.rows import grouped
from ingest.models import Aggregate, Deletion
from ingest.store.conversion import converter
from ingest.store.deletions import overwritten
from ingest.store.lookups import context_ids
from ingest.store.types import learn_from_aggregate
from ingest.store.write import Write, count_rows, recount_rows

# The fields of a NewAggregate that say which bucket it is.
KEY = slice(6)
_COLUMNS = (
    "end_us",
    "value",
    "unit",
    "start_context_id",
    "end_context_id",
    "written",
    "partial",
    "person_id",
)
_KNOWN = """SELECT start_us, id, end_us, value, written, partial FROM ingest_aggregate WHERE type_id = %s
    AND func = %s AND interval_value = %s AND interval_unit = %s AND device_filter = %s AND start_us"""


def put(write: Write, lines: Sequence[NewAggregate]) -> int:
    """Store the buckets, and return how many distinct ones there were."""
    write.types.load(line.type for line in lines)
    contexts = context_ids(write.person.pk, (c for a in lines for c in (a.start_context, a.end_context)))
    series: dict[tuple[int, str, int, str, str], dict[int, tuple[Any, ...]]] = defaultdict(dict)
    learned = set()
    for a in lines:
        sample_type = write.types[a.type]
        if (a.type, a.func) not in learned or not sample_type.unit:
            learned.add((a.type, a.func))
            learn_from_aggregate(sample_type, a.func, a.unit)
    for a in lines:
        sample_type = write.types[a.type]
        value, unit = a.value, usable(a.unit)
        if a.func != "duration" and (convert := converter(sample_type, unit)):
            value, unit = convert(value), sample_type.unit
        sample_type.aggregate_writes += 1
        context_pair = contexts[a.start_context], contexts[a.end_context]
        buckets = series[sample_type.pk, a.func, a.interval_value, a.interval_unit, a.device_filter]
        buckets[a.start] = (
            a.end,
            value,
            unit,
            *context_pair,
            sample_type.aggregate_writes,
            a.partial or None,
            write.person.pk,
        )

    for key, buckets in series.items():
        known = select_in(_KNOWN, key, list(buckets))
        _keep_lowered(write, key[0], key[1], known, buckets)
        if new := list(buckets.keys() - {start for start, *_ in known}):
            count_rows(write.types.by_id[key[0]], "aggregate", new)
        write.changes.add(key[0], buckets)
        if key[1] in ("sum", "average") and key[2:] == DAILY_SERIES:
            write.days[key[0]].update(day for start in buckets for day in possible_days(start))
    rows: list[Row] = [
        (*key, start, *rest) for key, buckets in series.items() for start, rest in buckets.items()
    ]
    upsert(Aggregate, Aggregate.IDENTITY, _COLUMNS, rows)
    lacking = Deletion.objects.filter(Q(large=True, missing__gt=0) | Q(restored__gt=0))
    for type_id, own in grouped(rows, itemgetter(0)).items():
        if write.types.by_id[type_id].is_mixed:
            first, last = min(row[5] for row in own), max(row[6] for row in own)
            for deletion in lacking.filter(type=type_id, last_us__gte=first, first_us__lt=last):
                overwritten.doubt_aggregates(write, deletion)
    return len(rows)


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
        recount_rows(write.types.by_id[type_id], "aggregate", Aggregate.objects.filter(type=type_id))
        write.changes.add(type_id, starts)
        write.days[type_id].update(day for start in starts for day in possible_days(start))


def _keep_lowered(write: Write, type_id: int, func: str, known: list[Row], new: dict[int, Row]) -> None:
    """A total rises all day, and a mean moves both ways. Only other changes can be a deletion's."""
    lowered, recently = [], from_datetime(timezone.now()) - DAY
    for start, pk, end, value, written, partial in known:
        if value is None or (now := new[start][1]) == value:
            continue
        is_odd = end < recently or write.types.by_id[type_id].is_mixed
        if now is None or (now < value if func in ("sum", "duration") else is_odd):
            lowered.append((pk, start, end, {"value": value, "written": written, "partial": partial}))
    overwritten.keep(write, type_id, lowered)
