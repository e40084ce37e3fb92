"""Finds the samples of the records that a sender says were deleted."""

from collections.abc import Sequence

from django.db.models import F
from django.db.models.functions import Left

from ingest.batch import Removal
from ingest.merge.rows import Row, grouped
from ingest.models import Sample
from ingest.models.fields import json_text
from ingest.store import samples
from ingest.store.write import Write


def rows_of(write: Write, removals: Sequence[Removal], import_id: int) -> list[Row]:
    found = samples.find(write, [uuid for removal in removals for uuid in removal.uuids])
    known = {row.uuid for row in found}
    # A record of several samples has its id first in their metadata. No index has that.
    wanted = [
        (identifier, json_text([removal.record_id])[:-1])
        for removal in removals
        if known.isdisjoint(removal.uuids)
        for identifier in removal.types
    ]
    for (identifier, length), alike in grouped(wanted, lambda one: (one[0], len(one[1]))).items():
        if sample_type := write.types.if_stored(identifier):
            own = Sample.objects.filter(type=sample_type).alias(
                owner=F("imported_by") + 0, head=Left("metadata_values", length)
            )
            uuids = own.filter(owner=import_id, head__in=[head for _, head in alike]).values_list(
                "uuid", flat=True
            )
            found += samples.find(write, list(map(bytes, uuids)))
    return found
