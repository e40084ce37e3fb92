"""Stores one batch of the sync protocol, whole or not at all."""

import time
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.utils import timezone
from msgspec.structs import asdict

from accounts.models import Person, Token
from accounts.people import adopt_zone
from database.bulk import execute as select
from database.bulk import insert
from ingest.batch import Contents, Counts, Envelope
from ingest.instants import from_datetime
from ingest.models import Batch
from ingest.store import aggregates, deletions, identity, origins, rings, samples, streams, undeleting
from ingest.store.writing import Write, writing

# The header's type in the empty batch that the app sends to test its connection. It is no health type.
PROBE = "probe"


@dataclass
class Delivery:
    """Facts about the request that brought a batch, for the batch log."""

    token: Token | None = None
    wake_id: UUID | None = None
    wake_trigger: str | None = None
    started: float = field(default_factory=time.monotonic)

    def elapsed_ms(self) -> int:
        return round((time.monotonic() - self.started) * 1000)


def store_batch(person_id: int, envelope: Envelope, contents: Contents, delivery: Delivery) -> Counts:
    uuids = [sample.uuid for sample in contents.samples]
    with identity.looking_ahead(person_id, uuids), writing(person_id) as write:
        if select(
            "SELECT 1 FROM ingest_batch WHERE uuid = %s AND person_id = %s", [envelope.uuid, person_id]
        ):
            # An old retry must not undo newer aggregates or deletions.
            return Counts(duplicates=len(contents.samples))
        update_person(write.person, envelope, contents, len(contents.samples))
        counts = _apply(write, contents, delivery.token)
        if envelope.label != PROBE:
            labelled = write.types[envelope.label]
            labelled.batches += 1
            labelled.last_batch_us = from_datetime(timezone.now())
        log(write, envelope, counts, delivery)
    return counts


def _apply(write: Write, contents: Contents, token: Token | None) -> Counts:
    after_id = samples.last_id()
    contents, imported_rows = origins.split(contents)
    fresh = samples.add(write, contents.samples)
    origins.replace_imported(write, fresh)
    undeleting.give_back_to_phone(write, contents.samples, token, after_id)
    deletions.note_arrivals(write, fresh)
    counts = origins.add_from_takeout(write, imported_rows)
    counts.accepted += len(fresh)
    counts.duplicates += len(contents.samples) - len(fresh)
    counts.route_points += streams.add_routes(write, contents.routes)
    counts.series_points = streams.add_series(write, contents.series)
    counts.aggregate_samples = aggregates.put(write, contents.aggregates)
    counts.activity_summaries += rings.put(write, contents.ring_days)
    # Last, so that a batch that both adds and deletes a UUID ends without it.
    counts.deleted = deletions.delete(write, contents.deletions, token, after_id)
    return counts


def update_person(person: Person, envelope: Envelope, contents: Contents, uploaded: int) -> None:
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


def log(write: Write, envelope: Envelope, counts: Counts, delivery: Delivery, **more: Any) -> None:
    insert(
        Batch,
        person_id=write.person.pk,
        token_id=delivery.token.pk if delivery.token else None,
        received_us=from_datetime(timezone.now()),
        wake_id=delivery.wake_id.bytes if delivery.wake_id else None,
        wake_trigger=delivery.wake_trigger,
        duration_ms=delivery.elapsed_ms(),
        **envelope._asdict(),
        **asdict(counts),
        **more,
    )
