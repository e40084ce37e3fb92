"""The routes for other apps and for plain readings. docs/senders.md describes them."""

import logging
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import blake2b
from typing import Any

from django.conf import settings

from accounts.people import person_for
from accounts.refusals import Refusal, unavailable
from database.faults import TRANSIENT
from ingest import feeds
from ingest.care import sent_doses
from ingest.feeds import Feed
from ingest.senders import auto_export, document, fields, health_connect, readings
from ingest.senders.records import Records
from ingest.store.batches import Arrival
from ingest.store.deliveries import Parcel, Receipt, store_in_slices, store_whole
from ingest.sync.receiving import Upload, upload_route, upload_slot
from ingest.upgrades import repairs, translated
from ingest.wire.body import MIB

log = logging.getLogger("pulshealth.batch")

MAX_BODY_BYTES = 200 * MIB
# These senders may not try again, so they wait for their turn. They give up after a minute.
SLOT_WAIT_SECONDS = 45


@upload_route
def health_auto_export(upload: Upload) -> dict[str, Any]:
    aggregation = upload.request.headers.get("automation-aggregation", "")

    def translate(body: Any, records: Records, parcel: Parcel) -> None:
        if not auto_export.is_recognised(body):
            raise Refusal(400, 'this is not what Health Auto Export sends: {"data": {"metrics": [...]}}')
        parcel.records = auto_export.translate(body, records, aggregation)
        parcel.digest = (parcel.digest or b"") + aggregation.encode()

    def store(person_id: int, parcel: Parcel, arrival: Arrival) -> None:
        # An entry that has not moved yet would be replaced by a new row, and raise an alert as news.
        repairs.run_early(person_id, translated.move_entries)
        parcel.records = translated.with_stored_uuids(person_id, parcel.records)
        store_in_slices(person_id, parcel, arrival)

    return _receive(upload, feeds.AUTO_EXPORT, translate, store)


@upload_route
def from_health_connect(upload: Upload) -> dict[str, Any]:
    def translate(body: Any, records: Records, parcel: Parcel) -> None:
        if not health_connect.is_recognised(body):
            raise Refusal(400, 'this is not what HC Webhook sends: {"app_version": ..., "steps": [...]}')
        parcel.records = health_connect.translate(body, records)
        parcel.removals = health_connect.removals(body, records)
        parcel.is_test = body.get("test") is True
        parcel.time_zone = fields.text(body, "timezone")[:100] or None

    return _receive(upload, feeds.HEALTH_CONNECT, translate, store_in_slices)


@upload_route
def plain_readings(upload: Upload) -> dict[str, Any]:
    def translate(body: Any, records: Records, parcel: Parcel) -> None:
        parcel.records = readings.translate(body, records)

    return _receive(upload, feeds.READINGS, translate, partial(store_whole, complete=sent_doses.complete))


def _receive(
    upload: Upload,
    sender: Feed,
    translate: Callable[[Any, Records, Parcel], None],
    store: Callable[[int, Parcel, Arrival], None],
) -> dict[str, Any]:
    upload.caller.sender = sender.number
    user = upload.caller.identify(upload.request)
    arrival, receipt, digest = Arrival(upload.caller.token), Receipt(), blake2b()
    if (upload.length or 0) > MAX_BODY_BYTES:
        raise _too_large()
    try:
        with (
            upload_slot(SLOT_WAIT_SECONDS),
            document.opened(_blocks(upload, digest.update), settings.PULS_DATA_DIR) as body,
        ):
            person = upload.caller.person() or person_for(user)
            parcel = Parcel(sender, (), receipt, digest.digest())
            translate(body, Records(sender, person.zone, receipt.skipped), parcel)
            store(person.pk, parcel, arrival)
    except OSError:
        raise Refusal(503, "the server's disk is full or failing; try again", retry_after=60) from None
    except TRANSIENT as error:
        refusal = unavailable(error)
        refusal.message += f" ({receipt.accepted:,} samples were stored first)" if receipt.accepted else ""
        raise refusal from None
    counts = {name: getattr(receipt, name) for name in ("accepted", "replaced", "duplicates")}
    counts |= {"deleted": receipt.deleted} if receipt.deleted else {}
    counts["skipped"] = receipt.skipped.records
    log.info("delivery from %s user=%s %s %dms", sender.label, user, counts, arrival.elapsed_ms())
    return counts | {"reasons": receipt.skipped.lines()} | ({"test": True} if parcel.is_test else {})


def _blocks(upload: Upload, add_to_digest: Callable[[bytes], None]) -> Iterator[bytes]:
    size = 0
    for block in upload.blocks():
        if (size := size + len(block)) > MAX_BODY_BYTES:
            raise _too_large()
        add_to_digest(block)
        yield block


def _too_large() -> Refusal:
    advice = "switch on Batch Requests in the app, or send a shorter period"
    return Refusal(413, f"the body is larger than {MAX_BODY_BYTES // MIB} MiB; {advice}")
