"""Finds which deleted or restored samples the phone has replaced, so that they do not count twice.

HealthKit condenses a workout's short samples into long ones, and some apps write theirs again with new UUIDs.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from ingest.batch import NewSample, Traits
from ingest.days.rules import total
from ingest.instants import DAY, SECOND
from ingest.models import Kind, SampleType
from ingest.store import samples, twins
from ingest.store.keeping import KeptSample
from ingest.store.samples import StoredSample

_start = attrgetter("start_us")
# "+ 0" keeps the planner from using another index than that of type and time.
_LATER_AND_LONGER = f"""id + 0 > %s AND end_us - start_us BETWEEN %s AND {DAY}
    AND imported_by_id + 0 IS NULL AND restored IS NULL"""
# Of the other kinds, such as doses, two can have the same times and value and still differ.
_REWRITTEN = (Kind.QUANTITY, Kind.CATEGORY, Kind.WORKOUT)

Old = KeptSample | StoredSample


def replaced(sample_type: SampleType, old: Sequence[Old], after_id: int) -> set[bytes]:
    """The UUIDs of those that have been condensed, or have a synced twin whose id is above `after_id`."""
    found = _condensed(sample_type, [one for one in old if one.kind == Kind.QUANTITY])
    if samples.last_id() > after_id:
        by_source = defaultdict(list)
        for one in old:
            if one.uuid not in found and one.kind in _REWRITTEN:
                by_source[one.source_id].append(one)
        for own in by_source.values():
            found |= _rewritten(sample_type, own, after_id)
    return found


def _rewritten(sample_type: SampleType, old: Sequence[Old], after_id: int) -> set[bytes]:
    """They all have one source."""
    traits = {kind: Traits(sample_type.identifier, kind) for kind in _REWRITTEN}
    wanted = [NewSample(one.uuid, one.start_us, one.end_us, one.value, traits[Kind(one.kind)]) for one in old]

    def is_new(row: StoredSample) -> bool:
        is_synced = not row.restored and row.imported_by_id is None
        return row.id > after_id and is_synced and row.source_id == old[0].source_id

    pairs = twins.Candidates(sample_type, wanted, [twins.LIVE], is_new).pair(wanted)
    return {sample.uuid for sample, _ in pairs}


def _condensed(sample_type: SampleType, old: Sequence[Old]) -> set[bytes]:
    """Those inside a longer sample of their source that was synced after them, and accounts for them."""
    shortest = min((one.end_us - one.start_us for one in old), default=0) + SECOND
    if not old or sample_type.longest_us < shortest:
        return set()
    by_source = defaultdict(list)
    for one in sorted(old, key=_start):
        by_source[one.source_id].append(one)
    intervals = ((one.start_us, one.end_us) for one in old)
    found: set[bytes] = set()
    for row in samples.overlapping(
        sample_type, intervals, _LATER_AND_LONGER, min(o.id for o in old), shortest
    ):
        own = by_source[row.source_id]
        near = slice(
            bisect_left(own, row.start_us - SECOND, key=_start), bisect_right(own, row.end_us, key=_start)
        )
        parts = [one for one in own[near] if _is_inside(one, row)]
        if sample_type.daily != "sum" or _holds_their_sum(row, parts):
            found.update(one.uuid for one in parts)
            own[near] = [one for one in own[near] if one.uuid not in found]
    return found


def _holds_their_sum(row: StoredSample, parts: Sequence[Old]) -> bool:
    """It may be more, since `parts` can be only some of them."""
    return (row.value or 0) >= total(one.value or 0 for one in parts) * (1 - twins.TOLERANCE)


def _is_inside(one: Old, row: StoredSample) -> bool:
    is_shorter = one.end_us - one.start_us + SECOND <= row.end_us - row.start_us
    return one.id < row.id and is_shorter and one.end_us <= row.end_us + SECOND
