"""Adds the rows of an imported takeout that cannot point to their import, and removes them at its undo."""

from collections.abc import Callable, Hashable, Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from django.db.models import Q

from ingest import feeds
from ingest.batch import NewSample
from ingest.care import bests, doses, medicines, notes, plans, records
from ingest.merge.rows import grouped
from ingest.models import (
    Aggregate,
    ClinicalRecord,
    DoseAuthor,
    Import,
    LeftOutOfBests,
    Medicine,
    MedicinePlan,
    Note,
    RingDay,
    Route,
    Sample,
    Series,
    TakeoutHold,
)
from ingest.store import aggregates, identity, rings, samples, streams
from ingest.store.imports import takeout_holds
from ingest.store.imports.files import import_for
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write

# Rows in one slice of an undo. A stream may have thousands of points.
SLICE, STREAM_SLICE = 1_000, 10


class Handling(NamedTuple):
    """How the lines for one table are recognised, stored and removed."""

    model: Any
    key: Callable[[Any], Hashable]
    # By key, the ids of the rows that are stored for these lines.
    ids: Callable[[Write, Sequence[Any]], dict[Any, int]]
    put: Callable[[Write, Sequence[Any]], object]
    remove: Callable[[Write, Sequence[int]], None]
    # Whether a line changes the row that has its key: a total rises, and a route goes on in the next line.
    changes: bool = False
    # The rows that a phone has deleted. An undo leaves them, or the next import would bring them back.
    deleted: Q = Q()


def _sample_ids(write: Write, lines: Sequence[NewSample]) -> dict[bytes, int]:
    return identity.ids_of(write.person.pk, [sample.uuid for sample in lines])


def _put_samples(write: Write, lines: Sequence[NewSample]) -> None:
    """A sender's samples join its others, so that it can go on correcting them."""
    for feed, of_feed in grouped(lines, lambda sample: sample.traits.feed).items():
        import_id = None if feed is feeds.PHONE else import_for(write, feed).pk
        samples.add(write, of_feed, import_id)


_HANDLING = {
    Table.SAMPLE: Handling(
        Sample,
        attrgetter("uuid"),
        _sample_ids,
        _put_samples,
        samples.remove_by_id,
        deleted=Q(deletion__isnull=False, restored=None),
    ),
    Table.ROUTE: Handling(
        Route,
        attrgetter("workout"),
        streams.route_ids,
        streams.add_routes,
        streams.remove_routes,
        changes=True,
        deleted=Q(deletion__isnull=False),
    ),
    Table.SERIES: Handling(
        Series,
        attrgetter("workout", "type"),
        streams.series_ids,
        streams.add_series,
        streams.remove_series,
        changes=True,
        deleted=Q(deletion__isnull=False),
    ),
    Table.AGGREGATE: Handling(
        Aggregate,
        itemgetter(aggregates.KEY),
        aggregates.ids_of,
        aggregates.put,
        aggregates.remove,
        changes=True,
    ),
    Table.RING_DAY: Handling(
        RingDay, attrgetter("date"), rings.synced_ids, rings.put, rings.remove, changes=True
    ),
    Table.NOTE: Handling(Note, attrgetter("uuid"), notes.note_ids, notes.add_notes, notes.remove_notes),
    Table.MEDICINE: Handling(
        Medicine,
        attrgetter("key"),
        medicines.medicine_ids,
        medicines.put_medicines,
        medicines.remove_medicines,
        changes=True,
    ),
    Table.PLAN: Handling(
        MedicinePlan, attrgetter("uuid"), plans.plan_ids, plans.add_plans, plans.remove_plans
    ),
    Table.DOSE_AUTHOR: Handling(
        DoseAuthor, attrgetter("uuid"), doses.author_ids, doses.add_authors, doses.remove_authors
    ),
    Table.LEFT_OUT: Handling(LeftOutOfBests, tuple, bests.mark_ids, bests.add_marks, bests.remove_marks),
    Table.RECORD: Handling(
        ClinicalRecord,
        attrgetter("resource.digest"),
        records.typed_ids,
        records.add_typed,
        records.remove_typed,
    ),
}


def add(write: Write, run: Import, table: Table, lines: Sequence[Any]) -> dict[Hashable, bool]:
    """Store the lines whose rows are missing. Returns for each key whether its row is new.

    A row that came another way is never changed. One that only takeouts brought follows the newest of them.
    """
    if not lines:
        return {}
    handling, person_id = _HANDLING[table], write.person.pk
    before = handling.ids(write, lines)
    holders = takeout_holds.holders(person_id, table, before.values())
    changeable = set()
    if handling.changes and holders:
        newer = Import.objects.filter(person=person_id, exported_us__gt=run.exported_us)
        newer_ids = set(newer.values_list("pk", flat=True))
        changeable = {pk for pk, imports in holders.items() if imports.isdisjoint(newer_ids)}
    wanted = []
    for line in lines:
        pk = before.get(handling.key(line))
        if pk is None or pk in changeable:
            wanted.append(line)
    handling.put(write, wanted)

    after = handling.ids(write, lines)
    added = [pk for key, pk in after.items() if key not in before]
    shared = [pk for pk, imports in holders.items() if run.pk not in imports]
    takeout_holds.record(person_id, run.pk, table, added + shared)
    return {key: key not in before for key in after}


def remove_some(write: Write, run: Import) -> tuple[int, int] | None:
    """One slice of an undo. Returns how many rows went and how many stay, or None if none are left."""
    hold = TakeoutHold.objects.filter(person=write.person, held_by=run).order_by("-id").first()
    if hold is None:
        return None
    table = Table(hold.table)
    size = STREAM_SLICE if table in (Table.ROUTE, Table.SERIES) else SLICE
    ids = range(hold.first_id, hold.last_id + 1)[:size]
    if ids[-1] == hold.last_id:
        hold.delete()
    else:
        hold.first_id = ids[-1] + 1
        hold.save(update_fields=["first_id"])
    handling = _HANDLING[table]
    # Some may have been removed or replaced since.
    remaining = handling.model.objects.filter(pk__range=(ids[0], ids[-1])).exclude(handling.deleted)
    stored = [pk for pk, person_id in remaining.values_list("pk", "person") if person_id == write.person.pk]
    staying = takeout_holds.holders(write.person.pk, table, stored)
    going = [pk for pk in stored if pk not in staying]
    handling.remove(write, going)
    return len(going), len(staying)
