"""Aggregate buckets: each line replaces its bucket."""

from collections import defaultdict
from collections.abc import Sequence

from database.bulk import select_in, upsert
from ingest.batch import NewAggregate
from ingest.days.phone import DAILY_SERIES, possible_days
from ingest.models import Aggregate
from ingest.store.conversion import converter
from ingest.store.lookups import context_ids
from ingest.store.types import learn_from_aggregate
from ingest.store.writing import Write, count_rows
from ingest.units import usable

_COLUMNS = ("end_us", "value", "unit", "start_context_id", "end_context_id", "written", "person_id")
_KNOWN = """SELECT start_us FROM ingest_aggregate WHERE type_id = %s AND func = %s
    AND interval_value = %s AND interval_unit = %s AND device_filter = %s AND start_us"""


def put(write: Write, lines: Sequence[NewAggregate]) -> int:
    """Store the buckets, and return how many distinct ones there were."""
    write.types.load(line.type for line in lines)
    contexts = context_ids(write.person.pk, (c for a in lines for c in (a.start_context, a.end_context)))
    series: dict[tuple[int, str, int, str, str], dict[int, tuple[object, ...]]] = defaultdict(dict)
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
            write.person.pk,
        )

    for key, buckets in series.items():
        known = {start for (start,) in select_in(_KNOWN, key, list(buckets))}
        if new := list(buckets.keys() - known):
            count_rows(write.types.by_id[key[0]], "aggregate", new)
        write.changes.add(key[0], buckets)
        if key[1] in ("sum", "average") and key[2:] == DAILY_SERIES:
            write.days[key[0]].update(day for start in buckets for day in possible_days(start))
    rows = [(*key, start, *rest) for key, buckets in series.items() for start, rest in buckets.items()]
    upsert(Aggregate, Aggregate.IDENTITY, _COLUMNS, rows)
    return len(rows)
