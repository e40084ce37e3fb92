"""The repair of clinical records, whose resources are stored as they came."""

from contextlib import suppress

from ingest import fhir
from ingest.care.records import replace_entries
from ingest.errors import Skip
from ingest.models import ClinicalRecord
from ingest.store.writing import writing

SLICE = 100


def read_records_again(person_id: int) -> None:
    """Read each stored resource again, for its flags, ranges and units."""
    records = ClinicalRecord.objects.filter(person=person_id).order_by("pk")
    ids = list(records.values_list("pk", flat=True))
    for first in range(0, len(ids), SLICE):
        rows = records.filter(pk__in=ids[first : first + SLICE]).values_list("pk", "body", "source")
        resources = {}
        for pk, body, source in rows:
            # What cannot be read today keeps the entries that it has.
            with suppress(Skip):
                resources[pk] = fhir.read(body, source)
        with writing(person_id) as write:
            replace_entries(write, resources)
