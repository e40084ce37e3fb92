"""Finds the samples of the records that a sender says were deleted."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import F
from django.db.models.functions import Left

from database.bulk import update_in
from ingest.batch import Removal
from ingest.merge.rows import Row
from ingest.models import Sample
from ingest.models.fields import json_text
from ingest.store import samples
from ingest.store.write import Write
from ingest.verdicts import Verdict


class Found(NamedTuple):
    rows: list[Row]
    # How many of the records have no stored sample.
    unknown: int


def find(write: Write, removals: Sequence[Removal], import_id: int) -> Found:
    """The stored samples of these records. `import_id` is the import that holds the sender's rows."""
    uuids: list[bytes] = []
    for removal in removals:
        uuids += removal.uuids
    rows = samples.find(write, uuids)
    stored_uuids = {row.uuid for row in rows}
    unmatched = [removal for removal in removals if stored_uuids.isdisjoint(removal.uuids)]
    by_id = _by_record_id(write, unmatched, import_id)
    return Found(rows + by_id.rows, by_id.unknown)


def date_rows(rows: Sequence[Row], delivery: int) -> None:
    """Give the rows the delivery that deletes them, so that an earlier body does not bring them back."""
    latest = [row.id for row in rows if row.verdict != Verdict.REVISED]
    update_in(Sample, latest, delivery=delivery)
    # A night's earlier versions stay earlier, or a restore would show them all.
    revised = [row.id for row in rows if row.verdict == Verdict.REVISED]
    update_in(Sample, revised, delivery=delivery - 1)


def _by_record_id(write: Write, removals: Sequence[Removal], import_id: int) -> Found:
    """The samples of records that became several. Each has the record's id first in its metadata."""
    # No index has the metadata, so one query looks for all the ids of one type and length.
    heads_by_query = defaultdict(list)
    for removal in removals:
        head = _head(removal)
        for identifier in removal.types:
            heads_by_query[identifier, len(head)].append(head)

    rows = []
    types_by_head = defaultdict(set)
    for (identifier, length), heads in heads_by_query.items():
        sample_type = write.types.if_stored(identifier)
        if not sample_type:
            continue
        # "+ 0" keeps the planner from using the index of imported rows.
        of_type = Sample.objects.filter(type=sample_type).annotate(
            owner=F("imported_by") + 0, head=Left("metadata_values", length)
        )
        matches = of_type.filter(owner=import_id, head__in=heads).values_list("uuid", "head")
        rows += samples.find(write, [bytes(uuid) for uuid, _ in matches])
        for _, head in matches:
            types_by_head[head].add(identifier)

    unknown = [removal for removal in removals if types_by_head[_head(removal)].isdisjoint(removal.types)]
    return Found(rows, len(unknown))


def _head(removal: Removal) -> str:
    """What the metadata of the record's samples starts with."""
    return json_text([removal.record_id]).removesuffix("]")
