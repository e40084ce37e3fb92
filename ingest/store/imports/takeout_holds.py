"""Remembers which rows are stored only because a takeout was imported, so that its undo can remove them.

Such a row cannot point to the import, since it must go on counting as the phone's or a sender's.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import QuerySet

from ingest.models import TakeoutHold
from ingest.store.imports.holds import consecutive

Table = TakeoutHold.Table


def any_exist(person_id: int) -> bool:
    return TakeoutHold.objects.filter(person=person_id).exists()


def record(person_id: int, import_id: int, table: Table, ids: Iterable[int]) -> None:
    TakeoutHold.objects.bulk_create(
        TakeoutHold(person_id=person_id, held_by_id=import_id, table=table, first_id=first, last_id=last)
        for first, last in consecutive(ids)
    )


def holders(person_id: int, table: Table, ids: Collection[int]) -> dict[int, set[int]]:
    """By row id, the imports that hold the row. Rows that none holds are left out."""
    ordered = sorted(ids)
    imports = defaultdict(set)
    for hold in _near(person_id, table, ordered):
        for pk in _inside(hold, ordered):
            imports[pk].add(hold.held_by_id)
    return dict(imports)


def hold_alike(person_id: int, sample_id: int, derived_ids: Collection[int]) -> None:
    """Let the samples that were made from this one go at the same undo as it does."""
    for import_id in holders(person_id, Table.SAMPLE, [sample_id]).get(sample_id, ()):
        record(person_id, import_id, Table.SAMPLE, derived_ids)


def release(person_id: int, table: Table, ids: Collection[int]) -> None:
    """Let these rows outlast any undo, because they have also come another way."""
    ordered = sorted(ids)
    for hold in _near(person_id, table, ordered):
        if released := _inside(hold, ordered):
            rest = set(range(hold.first_id, hold.last_id + 1)).difference(released)
            hold.delete()
            record(person_id, hold.held_by_id, table, rest)


def _near(person_id: int, table: Table, ordered: list[int]) -> QuerySet[TakeoutHold]:
    if not ordered:
        return TakeoutHold.objects.none()
    return TakeoutHold.objects.filter(
        person=person_id, table=table, last_id__gte=ordered[0], first_id__lte=ordered[-1]
    )


def _inside(hold: TakeoutHold, ordered: list[int]) -> list[int]:
    return ordered[bisect_left(ordered, hold.first_id) : bisect_right(ordered, hold.last_id)]
