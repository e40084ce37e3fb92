"""Stores what one of `sent.Sender` delivers. Its rows count as imported, so the phone never sees them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from uuid import uuid4

from django.utils import timezone

from accounts.people import adopt_zone
from ingest import catalog, sent
from ingest.batch import Contents, Counts, Envelope, NewRoute, NewSeries, Record, SentSample, Skipped
from ingest.instants import DAY, from_datetime
from ingest.models import Batch, Import, Kind
from ingest.models.fields import json_text
from ingest.sent import Form, Sender
from ingest.store import batches, replacing, samples, streams
from ingest.store.batches import Delivery
from ingest.store.conversion import convert_samples
from ingest.store.origins import ImportWriter, standing_import
from ingest.store.writing import Write, writing

# The `reason` in the batch log.
SENT, TEST = "sent", "test"
# One transaction has at most this many samples and points. It also has few days, since each day's bucket may
# replace a bucket for every minute.
SLICE, SLICE_DAYS = 10_000, 100


@dataclass
class Receipt:
    """What became of a delivery so far. All but `skipped` count samples."""

    accepted: int = 0
    # Stored earlier, and now removed in favour of accepted ones.
    replaced: int = 0
    duplicates: int = 0
    route_points: int = 0
    series_points: int = 0
    skipped: Skipped = field(default_factory=Skipped)


@dataclass
class Parcel:
    """A sender's body, translated."""

    sender: Sender
    records: Iterable[Record]
    receipt: Receipt
    # A hash of the body, if the same body again is to be taken for a replay.
    digest: bytes | None = None
    time_zone: str | None = None
    is_test: bool = False


def store_whole(person_id: int, parcel: Parcel, delivery: Delivery) -> None:
    incoming = [sample for record in parcel.records for sample in record]
    with writing(person_id) as write:
        put(write, parcel.sender, incoming, parcel.receipt)
        _log(write, parcel, uuid4().bytes, delivery)


def store_in_slices(person_id: int, parcel: Parcel, delivery: Delivery) -> None:
    """The delivery is logged last, so that after a failure the same body is stored again in full."""
    if parcel.is_test:
        with writing(person_id) as write:
            return _log(write, parcel, uuid4().bytes, delivery)
    with writing(person_id) as write:
        adopt_zone(write.person, parcel.time_zone)
        # With the import's id, so that a body is no replay once its rows have been undone.
        identity = (parcel.digest or uuid4().bytes) + standing_import(write, parcel.sender).pk.to_bytes(8)
    batch_id, receipt = blake2b(identity, digest_size=16).digest(), parcel.receipt
    logged = Batch.objects.filter(person=person_id, uuid=batch_id)
    if logged.exists():
        # An old retry must not undo newer totals.
        receipt.duplicates = sum(map(len, parcel.records))
        return None
    for incoming in _slices(parcel.records):
        with writing(person_id) as write:
            put(write, parcel.sender, incoming, receipt)
    with writing(person_id) as write:
        if not logged.exists():
            _log(write, parcel, batch_id, delivery)
    return None


def store_by_hand(person_id: int, record: Record, instead_of: Sequence[bytes] = ()) -> None:
    """Add a reading that was typed into the console, correct one, or with an empty record delete one."""
    with writing(person_id) as write:
        earlier = samples.find(write, instead_of)
        samples.remove(write, [row for row in earlier if sent.sender_of(row.uuid) == Sender.BY_HAND])
        put(write, Sender.BY_HAND, record, Receipt())


def put(write: Write, sender: Sender, incoming: Sequence[SentSample], receipt: Receipt) -> None:
    run = standing_import(write, sender)
    unconvertible = convert_samples(write, incoming)
    usable = [sample for sample in incoming if sample.traits not in unconvertible]
    for sample in incoming if unconvertible else ():
        if reason := unconvertible.get(sample.traits):
            receipt.skipped.add(catalog.display_name(sample.traits.type), reason)
    distinct = list({sample.uuid: sample for sample in usable}.values())

    plan = replacing.plan(write, run, distinct)
    samples.remove(write, plan.remove)
    result = ImportWriter(run, {sent.prefix(sender, Form.SAMPLE)}).add(write, plan.add)
    gone = {row.uuid for row in plan.remove if row.kind == Kind.WORKOUT} - {one.uuid for one in result.added}
    streams.remove(write, list(gone))
    twin_of = {sample.uuid: None if twin.is_deleted else twin.uuid for sample, twin in result.pairs}
    _add_streams(write, run, distinct, twin_of, receipt)
    receipt.accepted += len(result.added)
    receipt.replaced += len(plan.remove)
    receipt.duplicates += len(usable) - len(result.added)


def _add_streams(
    write: Write,
    run: Import,
    incoming: list[SentSample],
    twin_of: dict[bytes, bytes | None],
    receipt: Receipt,
) -> None:
    """A workout's twin gets the route if it has none. Heart rate is for the sender's own workouts."""
    routes = [
        NewRoute(workout, list(sample.route), True)
        for sample in incoming
        if sample.route and (workout := twin_of.get(sample.uuid, sample.uuid))
    ]
    series = [
        NewSeries(sample.uuid, catalog.HEART_RATE, None, list(sample.heart_rate))
        for sample in incoming
        if sample.heart_rate and sample.uuid not in twin_of
    ]
    receipt.route_points += streams.add_routes(write, routes, run.pk)
    receipt.series_points += streams.add_series(write, series)


def _slices(records: Iterable[Record]) -> Iterator[list[SentSample]]:
    incoming: list[SentSample] = []
    days, points = set(), 0
    for record in records:
        incoming += record
        for sample in record:
            days.add((sample.traits.type, sample.start // DAY))
            # An ECG is about the size of a hundred samples.
            points += len(sample.route) + len(sample.heart_rate) + (100 if sample.detail else 0)
        if len(incoming) + points >= SLICE or len(days) >= SLICE_DAYS:
            yield incoming
            incoming, days, points = [], set(), 0
    if incoming:
        yield incoming


def _log(write: Write, parcel: Parcel, batch_id: bytes, delivery: Delivery) -> None:
    receipt, reason, now = parcel.receipt, TEST if parcel.is_test else SENT, from_datetime(timezone.now())
    envelope = Envelope(batch_id, parcel.sender.label, "", reason, now, time_zone=parcel.time_zone)
    if not parcel.is_test:
        batches.update_person(write.person, envelope, Contents(), receipt.accepted + receipt.duplicates)
    counts = Counts(receipt.accepted, 0, receipt.duplicates, receipt.route_points, receipt.series_points)
    outcome = {"replaced": receipt.replaced, "skipped": json_text(receipt.skipped.lines())}
    batches.log(write, envelope, counts, delivery, sender=parcel.sender.value, **outcome)
