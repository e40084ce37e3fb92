"""A sender's bucket is not kept beside samples that add up to it, such as the one weigh-in of its hour.

This is to buckets what twins are to samples. Other buckets stay, and `days.buckets` weighs them.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter

from ingest import sent
from ingest.batch import NewSample
from ingest.days import rules
from ingest.days.buckets import IS_BUCKET
from ingest.instants import SECOND
from ingest.models import Sample, SampleType
from ingest.store import holds, samples, twins
from ingest.store.samples import StoredSample, overlapping
from ingest.store.writing import Write

_start = attrgetter("start_us")


def without_repeats(write: Write, new: Sequence[NewSample], import_id: int) -> list[NewSample]:
    """The new buckets that stored samples do not account for."""
    kept, held = [], []
    for identifier, group in twins.by_type(new).items():
        exact = _Samples(write.types[identifier], [(bucket.start, bucket.end) for bucket in group])
        for bucket in group:
            if inside := exact.accounting_for(bucket.start, bucket.end, bucket.value):
                held += inside
            else:
                kept.append(bucket)
    _hold(write, import_id, held)
    return kept


def remove_repeats(write: Write, fresh: Sequence[NewSample]) -> None:
    """Remove the stored buckets that samples account for, now that these have been added."""
    if not any(sample_type.has_buckets for sample_type in write.types.by_id.values()):
        return
    for identifier, group in twins.by_type(fresh).items():
        if not (sample_type := write.types[identifier]).has_buckets:
            continue
        near = overlapping(
            sample_type, ((one.start, one.start) for one in group), IS_BUCKET, sent.BUCKET_MARK
        )
        exact = _Samples(sample_type, [(bucket.start_us, bucket.end_us) for bucket in near])
        repeats = []
        held: dict[int, list[StoredSample]] = defaultdict(list)
        for bucket in near:
            if inside := exact.accounting_for(bucket.start_us, bucket.end_us, bucket.value):
                repeats.append(bucket)
                held[bucket.imported_by_id or 0] += inside
        samples.remove(write, repeats)
        for import_id, rows in held.items():
            _hold(write, import_id, rows)


def _hold(write: Write, import_id: int, rows: Sequence[StoredSample]) -> None:
    """So that undoing the import of these rows does not lose what the bucket said."""
    holds.record(
        write, import_id, Sample, [row.id for row in rows if row.imported_by_id not in (None, import_id)]
    )


class _Samples:
    def __init__(self, sample_type: SampleType, intervals: Sequence[rules.Interval]) -> None:
        self.adds_up = sample_type.daily == "sum"
        wanted = intervals if sample_type.kind == "quantity" else ()
        rows = overlapping(sample_type, wanted, f"NOT {IS_BUCKET}", sent.BUCKET_MARK)
        self.rows = [
            row for row in rows if row.value is not None and not row.uuid.startswith(sent.TYPED_HERE)
        ]

    def accounting_for(self, start: int, end: int, value: float | None) -> list[StoredSample]:
        """The samples of the interval if their total or mean is `value`, else none."""
        end = max(end, start + SECOND)
        inside = self.rows[
            bisect_left(self.rows, start, key=_start) : bisect_left(self.rows, end, key=_start)
        ]
        if not inside or value is None or (self.adds_up and any(row.end_us > end for row in inside)):
            return []
        theirs = (rules.total if self.adds_up else rules.average)([row.value or 0 for row in inside])
        # A total is compared closely, since a few more steps would be lost.
        return (
            inside if math.isclose(theirs, value, rel_tol=1e-6 if self.adds_up else twins.TOLERANCE) else []
        )
