"""Stores what a sender delivers. Its rows count as imported, so the phone never sees them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import islice
from uuid import uuid4

from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.people import adopt_zone
from database.bulk import execute, select_in, update_in
from ingest import catalog, feeds
from ingest.batch import Contents, Counts, Envelope, NewRoute, NewSeries, Record, Removal, SentSample, Skipped
from ingest.days import stored
from ingest.feeds import Feed, forms
from ingest.instants import DAY, from_datetime
from ingest.merge.rows import Row
from ingest.models import Batch, Import, Sample, TypedSample
from ingest.models.fields import json_text
from ingest.store import batches, replacing, samples, streams
from ingest.store.batches import Arrival
from ingest.store.conversion import usable_samples
from ingest.store.deletions import removals
from ingest.store.imports import holds, resent
from ingest.store.imports.files import import_for
from ingest.store.replacing import Earlier, Plan
from ingest.store.write import Write
from ingest.store.writing import settle, writing
from ingest.verdicts import Verdict

# The `reason` in the batch log.
SENT, TEST = "sent", "test"
# One transaction has at most this many samples and points, and this many days to recalculate.
SLICE, SLICE_DAYS = 10_000, 100
# It also ends once its notes and names have this many characters.
SLICE_TEXT = 4_000_000
REMOVAL_SLICE = 500
_METADATA = "SELECT id, metadata_values FROM ingest_sample WHERE id"
# "+ 0" keeps the planner from using the indexes of imported and deleted rows.
_KNOWN = f"""SELECT uuid, start_us, end_us, value, metadata_values FROM ingest_sample
    WHERE type_id = %s AND imported_by_id + 0 = %s AND deletion_id + 0 IS NULL
        AND verdict <> {Verdict.REVISED} AND start_us"""
_ROWS_UP_TO = f"SELECT COUNT(*) FROM (SELECT 1 FROM ingest_sample WHERE {stored.IN_RANGE} LIMIT %s) AS few"


@dataclass
class Receipt:
    """What became of a delivery so far. All but `skipped` count samples."""

    accepted: int = 0
    # Stored earlier, and now corrected or revised by accepted ones.
    replaced: int = 0
    # Stored already, or stored now as the hidden copy of another feed's sample.
    duplicates: int = 0
    deleted: int = 0
    route_points: int = 0
    series_points: int = 0
    skipped: Skipped = field(default_factory=Skipped)


@dataclass
class Parcel:
    """A sender's body, translated."""

    sender: Feed
    records: Iterable[Record]
    receipt: Receipt
    # A hash of the body, if the same body again must not undo what came after it.
    digest: bytes | None = None
    removals: Iterable[Removal] = ()
    time_zone: str | None = None
    is_test: bool = False
    # When it first arrived. Of two versions of a night, the later one counts.
    delivery: int = 0


def store_whole(
    person_id: int, parcel: Parcel, arrival: Arrival, complete: Callable[[Write, list[SentSample]], None]
) -> None:
    """Store a small parcel in one transaction. `complete` first adds what depends on the stored rows."""
    incoming = [sample for record in parcel.records for sample in record]
    with writing(person_id) as write:
        parcel.delivery = _next_delivery(write)
        complete(write, incoming)
        _put(write, parcel, incoming)
        _log(write, parcel, uuid4().bytes, arrival)


def store_in_slices(person_id: int, parcel: Parcel, arrival: Arrival) -> None:
    """Store a parcel of any size, in several transactions.

    The delivery is logged last, so that after a failure the same body is stored again in full.
    """
    with writing(person_id) as write:
        parcel.delivery = _next_delivery(write)
        if parcel.is_test:
            _log(write, parcel, uuid4().bytes, arrival)
            return
        adopt_zone(write.person, parcel.time_zone)
        # With the import's id, so that a body is new again once its rows have been undone.
        identity = (parcel.digest or uuid4().bytes) + import_for(write, parcel.sender).pk.to_bytes(8)
    batch_id = blake2b(identity, digest_size=16).digest()
    logged = Batch.objects.filter(person=person_id, uuid=batch_id)
    if first := logged.first():
        parcel.delivery = first.received_us
    # First, since a record that comes along with its deletion has been written again.
    remaining = iter(parcel.removals)
    while listed := list(islice(remaining, REMOVAL_SLICE)):
        with writing(person_id) as write:
            _delete(write, parcel, listed, arrival)
    for incoming in _slices(parcel.records):
        with writing(person_id) as write:
            _put(write, parcel, incoming)
    with writing(person_id) as write:
        if not logged.exists():
            _log(write, parcel, batch_id, arrival)


def store_by_hand(
    person_id: int, record: Record, instead_of: Sequence[bytes] = (), login_id: int | None = None
) -> Receipt:
    """Add a reading that was typed into the console, correct one, or with an empty record delete one."""
    with writing(person_id) as write:
        earlier = [row for row in samples.find(write, instead_of) if row.feed is feeds.BY_HAND]
        # Before version 1.2, an import held a typed reading instead of storing its own copy.
        handed_over = holds.hand_over(write, Sample, [row.id for row in earlier])
        samples.remove(write, [row for row in earlier if row.id not in handed_over])
        # Typing somebody else's reading again does not make it one's own.
        uuids = [sample.uuid for sample in record]
        new = set(uuids) - {row.uuid for row in samples.find(write, uuids)}
        TypedSample.objects.filter(person=person_id, uuid__in=[*instead_of, *new]).delete()
        TypedSample.objects.bulk_create(
            TypedSample(person_id=person_id, uuid=uuid, login_id=login_id) for uuid in new
        )
        return put_by_hand(write, record)


def put_by_hand(write: Write, record: Record) -> Receipt:
    """Store samples that were entered in the console, within a write that has begun."""
    parcel = Parcel(feeds.BY_HAND, [record], Receipt(), delivery=_next_delivery(write))
    _put(write, parcel, record)
    return parcel.receipt


def _next_delivery(write: Write) -> int:
    """The time of a new delivery: now, unless the clock has been set back since the last one."""
    newest_first = Batch.objects.filter(person=write.person).order_by("-received_us")
    last = newest_first.values_list("received_us", flat=True).first() or 0
    return max(from_datetime(timezone.now()), last + 1)


def _delete(write: Write, parcel: Parcel, listed: Sequence[Removal], arrival: Arrival) -> None:
    """Delete the rows of these records, except those that a later delivery brought."""
    rows, unknown = removals.find(write, listed, import_for(write, parcel.sender).pk)
    if unknown:
        reason = gettext_noop("no such record is stored")
        parcel.receipt.skipped.add("deleted", reason, unknown, on_purpose=True)
    older = [row for row in rows if (row.delivery or 0) < parcel.delivery]
    removals.date_rows(older, parcel.delivery)
    uuids = [row.uuid for row in older]
    parcel.receipt.deleted += batches.delete(write, uuids, arrival.token, samples.last_id())


def _put(write: Write, parcel: Parcel, incoming: Sequence[SentSample]) -> None:
    """Store these samples of the parcel, and note in its receipt what became of them."""

    def skip(identifier: str, reason: str) -> None:
        parcel.receipt.skipped.add(catalog.display_name(identifier), reason)

    run = import_for(write, parcel.sender)
    usable = usable_samples(write, incoming, skip)
    plan = _plan(write, run, usable, parcel.delivery)
    _apply(write, run, plan, parcel.delivery)
    series = _add_streams(write, run, usable, parcel.receipt)
    if series or len(plan.add) < len(usable):
        resent.keep(write, Contents(samples=list(usable), series=series))
    settle(write)
    _count_outcomes(write, plan, len(usable), parcel.receipt)


def _plan(write: Write, run: Import, usable: Sequence[SentSample], delivery: int) -> Plan:
    """Read the rows that these samples may replace, and decide what to do."""
    incoming = {sample.uuid: sample for sample in usable}
    renamed = {}
    for sample in usable:
        for uuid in sample.former_uuids:
            if uuid not in incoming:
                renamed[uuid] = sample
    for sample in _unchanged_buckets(write, run, incoming.values()):
        del incoming[sample.uuid]
    return replacing.plan(incoming, renamed, _read_earlier(write, incoming | renamed), delivery)


def _unchanged_buckets(write: Write, run: Import, incoming: Iterable[SentSample]) -> list[SentSample]:
    """The buckets and points that are stored just so. Apps send them again all day, so this is one query."""
    by_type = defaultdict(list)
    for sample in incoming:
        if sample.traits.form not in forms.WITH_TRUE_TIMES and not sample.former_uuids:
            by_type[sample.traits.type].append(sample)
    # A night's unchanged rows must be confirmed, so they go through the plan.
    by_type.pop(catalog.SLEEP, None)
    unchanged = []
    for identifier, of_type in by_type.items():
        rows = set(_known_rows(write.types[identifier].pk, run, {sample.start for sample in of_type}))
        for sample in of_type:
            if (sample.uuid, sample.start, sample.end, sample.value, sample.metadata_values) in rows:
                unchanged.append(sample)
    return unchanged


def _known_rows(type_id: int, run: Import, starts: set[int]) -> list[tuple[object, ...]]:
    """The sender's rows with these starts, and perhaps others between them."""
    span = [min(starts), max(starts) + 1]
    too_many = 2 * len(starts)
    if execute(_ROWS_UP_TO, [type_id, *span, too_many])[0][0] < too_many:
        # Reading the whole time is quicker than looking up each start.
        return execute(f"{_KNOWN} >= %s AND start_us < %s", [type_id, run.pk, *span])
    return select_in(_KNOWN, [type_id, run.pk], list(starts))


def _read_earlier(write: Write, by_uuid: dict[bytes, SentSample]) -> list[Earlier]:
    """The stored rows that have these UUIDs."""
    rows = samples.find(write, list(by_uuid))
    if not rows:
        return []
    metadata: dict[int, str | None] = dict(select_in(_METADATA, [], [row.id for row in rows]))
    undoing = Import.objects.filter(person=write.person, state=Import.State.UNDOING)
    being_undone = set(undoing.values_list("pk", flat=True))
    write.types.load_ids(row.type_id for row in rows)
    return [
        Earlier(
            row,
            metadata[row.id],
            type=write.types.by_id[row.type_id].identifier,
            is_sum=write.types[by_uuid[row.uuid].traits.type].daily == "sum",
            has_same_detail=_has_same_detail(row, by_uuid[row.uuid]),
            is_being_undone=row.imported_by_id in being_undone,
        )
        for row in rows
    ]


def _has_same_detail(row: Row, sample: SentSample) -> bool:
    if not sample.detail:
        return True
    if row.kind != sample.traits.kind:
        return False
    columns = {name: value for name, value in sample.detail.items() if name != "scheduled_context"}
    return samples.DETAILS[row.kind].objects.filter(pk=row.id, **columns).exists()


def _apply(write: Write, run: Import, plan: Plan, delivery: int) -> None:
    samples.remove_for_replacing(write, plan.remove)

    update_in(Sample, [row.id for row in plan.confirm], delivery=delivery)
    for row in plan.confirm:
        write.judge_again(row.type_id, [row.start])

    distinct = {sample.traits for sample in plan.add}
    with_delivery = {traits: replace(traits, delivery=delivery) for traits in distinct}
    for sample in plan.add:
        sample.traits = with_delivery[sample.traits]
        if sample.uuid in plan.metadata:
            sample.metadata_values = plan.metadata[sample.uuid]
    samples.add(write, plan.add, run.pk)


def _add_streams(
    write: Write, run: Import, usable: Sequence[SentSample], receipt: Receipt
) -> list[NewSeries]:
    """Store the workouts' routes and heart rates. Returns the series that were sent."""
    routes, series = [], []
    for sample in usable:
        if sample.route:
            routes.append(NewRoute(sample.uuid, list(sample.route), imported=True))
        if sample.heart_rate:
            series.append(NewSeries(sample.uuid, catalog.HEART_RATE, None, list(sample.heart_rate)))
    receipt.route_points += streams.add_routes(write, routes, run.pk)
    receipt.series_points += streams.add_series(write, series)
    return series


def _count_outcomes(write: Write, plan: Plan, usable: int, receipt: Receipt) -> None:
    """Add to the receipt. The write must be settled, since a new row that is hidden is a duplicate."""
    of_added = Counter(write.verdicts.get(sample.uuid) for sample in plan.add)
    hidden = of_added[Verdict.COPY] + of_added[Verdict.DELETED_COPY] + of_added[Verdict.REVISED]
    accepted = len(plan.add) - hidden
    receipt.accepted += accepted
    receipt.duplicates += usable - accepted
    revised = list(write.verdicts.values()).count(Verdict.REVISED)
    receipt.replaced += len(plan.remove) + revised - of_added[Verdict.REVISED]


def _slices(records: Iterable[Record]) -> Iterator[list[SentSample]]:
    """The samples for one transaction at a time. A record is never split."""
    incoming: list[SentSample] = []
    days, points, characters = set(), 0, 0
    for record in records:
        incoming += record
        for sample in record:
            days.add((sample.traits.type, sample.start // DAY))
            points += len(sample.route) + len(sample.heart_rate)
            if sample.metadata_values:
                characters += len(sample.metadata_values)
            if sample.detail:
                # An ECG is about the size of a hundred samples.
                points += 100
                characters += sum(len(value) for value in sample.detail.values() if type(value) is str)
        if len(incoming) + points >= SLICE or len(days) >= SLICE_DAYS or characters >= SLICE_TEXT:
            yield incoming
            incoming, days, points, characters = [], set(), 0, 0
    if incoming:
        yield incoming


def _log(write: Write, parcel: Parcel, batch_id: bytes, arrival: Arrival) -> None:
    receipt, now = parcel.receipt, from_datetime(timezone.now())
    reason = TEST if parcel.is_test else SENT
    envelope = Envelope(batch_id, parcel.sender.label, "", reason, now, time_zone=parcel.time_zone)
    if not parcel.is_test:
        batches.update_person(write.person, envelope, Contents(), receipt.accepted + receipt.duplicates)
    counts = Counts(
        receipt.accepted, receipt.deleted, receipt.duplicates, receipt.route_points, receipt.series_points
    )
    outcome = {"replaced": receipt.replaced, "skipped": json_text(receipt.skipped.lines())}
    batches.log(
        write, envelope, counts, arrival, sender=parcel.sender.number, received_us=parcel.delivery, **outcome
    )
