"""Stores one batch of the sync protocol, whole or not at all."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils import timezone
from msgspec.structs import asdict

from accounts.models import Person, Token
from accounts.people import adopt_zone
from database.bulk import execute, insert
from ingest.batch import Contents, Counts, Envelope
from ingest.instants import from_datetime
from ingest.models import Batch, Deletion
from ingest.store import aggregates, identity, rings, samples, streams
from ingest.store.deletions import marking, purging
from ingest.store.imports import resent, takeouts
from ingest.store.write import Write
from ingest.store.writing import writing

# The header's type in the empty batch that the app sends to test its connection. It is no health type.
PROBE = "probe"
_IS_LOGGED = "SELECT 1 FROM ingest_batch WHERE uuid = %s AND person_id = %s"


@dataclass
class Arrival:
    """Facts about the request that brought a batch, for the batch log."""

    token: Token | None = None
    wake_id: UUID | None = None
    wake_trigger: str | None = None
    started: float = field(default_factory=time.monotonic)

    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self.started) * 1000)


def store_batch(person_id: int, envelope: Envelope, contents: Contents, arrival: Arrival) -> Counts:
    has_typed = takeouts.disown_typed(contents.samples)
    uuids = [sample.uuid for sample in contents.samples]
    with identity.looking_ahead(person_id, uuids), writing(person_id) as write:
        if execute(_IS_LOGGED, [envelope.uuid, person_id]):
            # An old retry must not undo newer aggregates or deletions.
            return Counts(duplicates=len(contents.samples))
        update_person(write.person, envelope, contents, len(contents.samples))
        counts = _apply(write, contents, arrival.token)
        if envelope.label != PROBE:
            labelled = write.types[envelope.label]
            labelled.batches += 1
            labelled.last_batch_us = from_datetime(timezone.now())
        log(write, envelope, counts, arrival, partly_ignored=has_typed or contents.has_takeout_fields or None)
    return counts


def _apply(write: Write, contents: Contents, token: Token | None) -> Counts:
    after_id = samples.last_id() if contents.deletions else 0
    contents, imported_rows = takeouts.split(contents)
    fresh = samples.add(write, contents.samples)
    counts = takeouts.add_imported(write, imported_rows)
    counts.accepted += len(fresh)
    counts.duplicates += len(contents.samples) - len(fresh)
    counts.route_points += streams.add_routes(write, contents.routes)
    counts.series_points += streams.add_series(write, contents.series)
    # After the samples and streams, so that a batch that both adds and deletes a UUID ends without it.
    counts.deleted = delete(write, contents.deletions, token, after_id)
    counts.aggregate_samples = aggregates.put(write, contents.aggregates)
    counts.activity_summaries += rings.put(write, contents.ring_days)
    if not counts.duplicates:
        # All its samples are new, so no takeout holds any of them.
        contents = replace(contents, samples=[])
    resent.keep(write, contents)
    return counts


def delete(write: Write, uuids: Sequence[bytes], token: Token | None, after_id: int) -> int:
    """Mark these samples as deleted, and return how many there were."""
    if not uuids:
        return 0
    made = marking.delete(write, uuids, token, after_id)
    if made and not settings.PULS_DELETED_KEEP_DAYS:
        purging.expire(write, Deletion.objects.filter(pk__in=[deletion.pk for deletion in made]))
    return sum(deletion.samples for deletion in made)


def update_person(person: Person, envelope: Envelope, contents: Contents, uploaded: int) -> None:
    """Note the sync in the person's row, and take over the batch's zone and profile."""
    adopt_zone(person, envelope.time_zone)
    changes: dict[str, Any] = {
        "last_sync": timezone.now(),
        "batches": person.batches + 1,
        "uploaded_samples": person.uploaded_samples + uploaded,
    }
    if contents.profile:
        changes |= contents.profile._asdict() | {"imported_fields": {}}
    for name, value in changes.items():
        setattr(person, name, value)
    person.save(update_fields=list(changes))


def log(write: Write, envelope: Envelope, counts: Counts, arrival: Arrival, **more: Any) -> None:
    """Add a row to the batch log. `more` has further columns."""
    more.setdefault("received_us", from_datetime(timezone.now()))
    insert(
        Batch,
        person_id=write.person.pk,
        token_id=arrival.token.pk if arrival.token else None,
        wake_id=arrival.wake_id.bytes if arrival.wake_id else None,
        wake_trigger=arrival.wake_trigger,
        duration_ms=arrival.elapsed_ms(),
        **envelope._asdict(),
        **asdict(counts),
        **more,
    )
