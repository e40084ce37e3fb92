"""Stores what a sender delivers. Its rows count as imported, so the phone never sees them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from uuid import uuid4

from django.utils import timezone
from msgspec.json import decode

from accounts.people import adopt_zone
from database.bulk import select_in, update_in
from ingest import catalog, feeds
from ingest.batch import Contents, Counts, Envelope, NewRoute, NewSeries, Record, Removal, SentSample, Skipped
from ingest.feeds import Feed, Form, forms
from ingest.instants import DAY, from_datetime
from ingest.merge.rows import Row, grouped
from ingest.models import Batch, Import, Sample, TypedSample
from ingest.models.fields import json_text
from ingest.store import batches, samples, streams
from ingest.store.batches import Arrival
from ingest.store.conversion import convert_samples
from ingest.store.deletions import removals
from ingest.store.imports import holds, resent
from ingest.store.imports.exports import import_for
from ingest.store.write import Write
from ingest.store.writing import settle, writing
from ingest.verdicts import Verdict

# The `reason` in the batch log.
SENT, TEST = "sent", "test"
# One transaction has at most this many samples and points, and this many days to recalculate.
SLICE, SLICE_DAYS = 10_000, 100
REMOVAL_SLICE = 500
_EXTREMES = json_text([forms.LOWEST, forms.HIGHEST])
# "+ 0" keeps the planner from using the indexes of imported and deleted rows.
_KNOWN = f"""SELECT uuid, start_us, end_us, value, metadata_values FROM ingest_sample
    WHERE type_id = %s AND imported_by_id + 0 = %s AND deletion_id + 0 IS NULL
        AND verdict <> {Verdict.REVISED} AND start_us"""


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
    removals: Sequence[Removal] = ()
    time_zone: str | None = None
    is_test: bool = False
    # When it first arrived. Of two versions of a night, the later one counts.
    delivery: int = 0


def store_whole(person_id: int, parcel: Parcel, arrival: Arrival) -> None:
    incoming = [sample for record in parcel.records for sample in record]
    with writing(person_id) as write:
        parcel.delivery = _next_delivery(write)
        _put(write, parcel, incoming)
        _log(write, parcel, uuid4().bytes, arrival)


def store_in_slices(person_id: int, parcel: Parcel, arrival: Arrival) -> None:
    """The delivery is logged last, so that after a failure the same body is stored again in full."""
    with writing(person_id) as write:
        parcel.delivery = _next_delivery(write)
        if parcel.is_test:
            return _log(write, parcel, uuid4().bytes, arrival)
        adopt_zone(write.person, parcel.time_zone)
        # With the import's id, so that a body is new again once its rows have been undone.
        identity = (parcel.digest or uuid4().bytes) + import_for(write, parcel.sender).pk.to_bytes(8)
    batch_id = blake2b(identity, digest_size=16).digest()
    logged = Batch.objects.filter(person=person_id, uuid=batch_id)
    if first := logged.first():
        parcel.delivery = first.received_us
    # First, since a record that comes along with its deletion has been written again.
    for position in range(0, len(parcel.removals), REMOVAL_SLICE):
        with writing(person_id) as write:
            _delete(write, parcel, parcel.removals[position : position + REMOVAL_SLICE], arrival)
    for incoming in _slices(parcel.records):
        with writing(person_id) as write:
            _put(write, parcel, incoming)
    with writing(person_id) as write:
        if not logged.exists():
            _log(write, parcel, batch_id, arrival)
    return None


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
        new = {one.uuid for one in record} - {
            row.uuid for row in samples.find(write, [one.uuid for one in record])
        }
        TypedSample.objects.filter(person=person_id, uuid__in=[*instead_of, *new]).delete()
        TypedSample.objects.bulk_create(
            TypedSample(person_id=person_id, uuid=one, login_id=login_id) for one in new
        )
        parcel = Parcel(feeds.BY_HAND, [record], Receipt(), delivery=_next_delivery(write))
        _put(write, parcel, record)
    return parcel.receipt


def _next_delivery(write: Write) -> int:
    """Now, unless the clock has been set back since the last one."""
    earlier = Batch.objects.filter(person=write.person).order_by("-received_us")
    return max(
        from_datetime(timezone.now()), (earlier.values_list("received_us", flat=True).first() or 0) + 1
    )


def _delete(write: Write, parcel: Parcel, listed: Sequence[Removal], arrival: Arrival) -> None:
    found = removals.rows_of(write, listed, import_for(write, parcel.sender).pk)
    rows = [row for row in found if (row.delivery or 0) < parcel.delivery]
    # So that an earlier body which is sent again does not bring them back.
    update_in(Sample, [row.id for row in rows], delivery=parcel.delivery)
    parcel.receipt.deleted += batches.delete(
        write, [row.uuid for row in rows], arrival.token, samples.last_id()
    )
    if not found:
        parcel.receipt.skipped.add("deleted", "no such record is stored", len(listed), on_purpose=True)


def _put(write: Write, parcel: Parcel, incoming: Sequence[SentSample]) -> None:
    run, receipt = import_for(write, parcel.sender), parcel.receipt
    unconvertible = convert_samples(write, incoming)
    usable = [sample for sample in incoming if sample.traits not in unconvertible]
    for sample in incoming if unconvertible else ():
        if reason := unconvertible.get(sample.traits):
            receipt.skipped.add(catalog.display_name(sample.traits.type), reason)
    by_uuid = {sample.uuid: sample for sample in usable}
    renamed = {uuid: one for one in usable for uuid in one.former_uuids if uuid not in by_uuid}
    for sample in _known(write, run, by_uuid.values()):
        del by_uuid[sample.uuid]
    earlier = samples.find(write, list(by_uuid))
    former = [row for row in samples.find(write, list(renamed)) if _is_the_record(row, renamed[row.uuid])]

    # An old body that is sent again must not undo what came after it.
    older = [row for row in earlier + former if (row.delivery or 0) <= parcel.delivery]
    outdated = _changed(write, older, by_uuid)
    samples.remove_for_replacing(write, outdated)
    gone = {row.uuid for row in outdated}
    present = {renamed[row.uuid].uuid for row in former if row.uuid not in gone}
    present |= {row.uuid for row in earlier} - gone
    _confirm(write, [row for row in older if row.uuid not in gone], parcel.delivery)
    new = [sample for uuid, sample in by_uuid.items() if uuid not in present]
    stamped = {traits: replace(traits, delivery=parcel.delivery) for traits in {one.traits for one in new}}
    for sample in new:
        sample.traits = stamped[sample.traits]
    samples.add(write, new, run.pk)
    routes = [NewRoute(one.uuid, list(one.route), True) for one in usable if one.route]
    series = [
        NewSeries(one.uuid, catalog.HEART_RATE, None, list(one.heart_rate))
        for one in usable
        if one.heart_rate
    ]
    receipt.route_points += streams.add_routes(write, routes, run.pk)
    receipt.series_points += streams.add_series(write, series)
    if series or len(new) < len(usable):
        resent.keep(write, Contents(samples=list(usable), series=series))

    settle(write)
    verdicts = Counter(write.verdicts.get(sample.uuid) for sample in new)
    accepted = len(new) - verdicts[Verdict.COPY] - verdicts[Verdict.DELETED_COPY] - verdicts[Verdict.REVISED]
    receipt.accepted += accepted
    receipt.duplicates += len(usable) - accepted
    receipt.replaced += len(outdated) + list(write.verdicts.values()).count(Verdict.REVISED)
    receipt.replaced -= verdicts[Verdict.REVISED]


def _known(write: Write, run: Import, incoming: Iterable[SentSample]) -> list[SentSample]:
    """The buckets and points that are stored just so. Apps send them again all day, so this is one query."""
    marked = (
        one for one in incoming if one.traits.form not in forms.WITH_TRUE_TIMES and not one.former_uuids
    )
    found = []
    for identifier, group in grouped(marked, lambda one: one.traits.type).items():
        # A night's unchanged rows need `_confirm`.
        if identifier != catalog.SLEEP:
            starts = list({one.start for one in group})
            rows = set(select_in(_KNOWN, [write.types[identifier].pk, run.pk], starts))
            found += [s for s in group if (s.uuid, s.start, s.end, s.value, s.metadata_values) in rows]
    return found


def _is_the_record(row: Row, sample: SentSample) -> bool:
    """Two meals can have had one name. A reading at an instant may have been edited since."""
    return row.span == (sample.start, sample.end) and (row.value == sample.value or not row.length)


def _changed(write: Write, earlier: list[Row], new: dict[bytes, SentSample]) -> list[Row]:
    """A bucket's list of sources changes as devices join in, which alone is no change."""
    if not earlier:
        return []
    sql = "SELECT id, metadata_values FROM ingest_sample WHERE id"
    metadata: dict[int, str | None] = dict(select_in(sql, [], [row.id for row in earlier]))
    undoing = Import.objects.filter(person=write.person, state=Import.State.UNDOING)
    about_to_go = set(undoing.values_list("pk", flat=True))

    def is_same(row: Row, sample: SentSample) -> bool:
        if row.is_deleted or row.imported_by_id in about_to_go:
            return False
        if sample.maybe_partial:
            if write.types[sample.traits.type].daily == "sum" and (sample.value or 0) < (row.value or 0):
                return True
            sample.metadata_values = _wider_extremes(metadata[row.id], sample)
        return (
            (sample.undated or row.span == (sample.start, sample.end))
            and (row.value, metadata[row.id]) == (sample.value, sample.metadata_values)
            and (
                not sample.detail
                or samples.DETAILS[row.kind].objects.filter(pk=row.id, **sample.detail).exists()
            )
        )

    return [row for row in earlier if row.uuid not in new or not is_same(row, new[row.uuid])]


def _wider_extremes(stored: str | None, sample: SentSample) -> str | None:
    if not (stored and sample.metadata_values and sample.traits.metadata_keys == _EXTREMES):
        return sample.metadata_values
    both = [value for value in decode(stored) + decode(sample.metadata_values) if type(value) is float]
    return json_text([min(both), max(both)])


def _confirm(write: Write, unchanged: list[Row], delivery: int) -> None:
    """The unchanged stages of a night belong to its new version too."""
    sleep = write.types.by_name.get(catalog.SLEEP)
    rows = [
        row
        for row in unchanged
        if row.form == Form.SESSION or row.verdict == Verdict.REVISED or (sleep and row.type_id == sleep.pk)
    ]
    update_in(Sample, [row.id for row in rows], delivery=delivery)
    for row in rows:
        write.judge_again(row.type_id, [row.start])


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


def _log(write: Write, parcel: Parcel, batch_id: bytes, arrival: Arrival) -> None:
    receipt, reason, now = parcel.receipt, TEST if parcel.is_test else SENT, from_datetime(timezone.now())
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
