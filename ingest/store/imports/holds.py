"""Remembers which rows of earlier imports a later import also holds, so that an undo leaves those."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from ingest.models import HeldRange, Import, Route, Sample, Series
from ingest.store.write import Write

_TABLES = {Sample: HeldRange.Table.SAMPLE, Route: HeldRange.Table.ROUTE, Series: HeldRange.Table.SERIES}


def record(
    write: Write,
    import_id: int,
    model: type[Sample | Route | Series],
    ids: Iterable[int],
    file_key: int | None = None,
) -> None:
    """Note that the import holds these rows. They are kept as ranges, since a file repeats long runs."""
    HeldRange.objects.bulk_create(
        HeldRange(
            person=write.person,
            held_by_id=import_id,
            table=_TABLES[model],
            file_key=file_key,
            first_id=first,
            last_id=last,
        )
        for first, last in consecutive(ids)
    )


def consecutive(ids: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The first and last id of each run without a gap."""
    ordered = sorted(set(ids))
    if not ordered:
        return
    first = ordered[0]
    for previous, pk in pairwise(ordered):
        if pk > previous + 1:
            yield first, previous
            first = pk
    yield first, ordered[-1]


def hand_over(write: Write, model: type[Sample | Route | Series], ids: Collection[int]) -> set[int]:
    """Give each row to the newest import that also holds it and is not undone. Returns the rows given."""
    if not ids:
        return set()
    ordered = sorted(ids)
    ranges = HeldRange.objects.filter(
        person=write.person,
        table=_TABLES[model],
        first_id__lte=ordered[-1],
        last_id__gte=ordered[0],
        held_by__state__in=Import.NOT_UNDONE,
    )
    heirs: dict[int, int] = {}
    for import_id, first, last in ranges.order_by("held_by").values_list("held_by", "first_id", "last_id"):
        heirs |= dict.fromkeys(ordered[bisect_left(ordered, first) : bisect_right(ordered, last)], import_id)
    by_heir = defaultdict(list)
    for pk, import_id in heirs.items():
        by_heir[import_id].append(pk)
    for import_id, rows in by_heir.items():
        model._default_manager.filter(pk__in=rows).update(imported_by=import_id)
    return set(heirs)
