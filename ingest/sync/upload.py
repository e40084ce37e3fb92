"""POST /v1/batches: a raw view over the WSGI input stream."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from threading import BoundedSemaphore

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt

from accounts import tokens
from accounts.people import person_for
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for
from database import faults
from database.transactions import yield_to_writer
from database.waiting import FileLock, wait_until
from ingest.batch import Counts
from ingest.models.fields import uuid_text
from ingest.store.batches import Delivery, store_batch
from ingest.store.writing import PersonGone
from ingest.sync import refused
from ingest.sync.caller import Caller, json_response, uuid_header, wrong_method
from ingest.wire import body
from ingest.wire.reader import read_batch

log = logging.getLogger("pulshealth.batch")

# For each worker process, so that uploads leave some of its threads free for reads.
_uploads = BoundedSemaphore(12)
# Batches larger than this are handled one at a time on each host, to limit memory.
LARGE_BYTES = 5 * body.MIB
LARGE_WAIT_SECONDS = 30


@csrf_exempt
def batches(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return wrong_method("POST")
    caller = Caller()
    try:
        return json_response(_receive(request, caller))
    except EXPECTED_ERRORS as error:
        return refused.answer(request, caller, refusal_for(error))
    except PersonGone:
        return Refusal(503, "this user is being deleted", retry_after=60).response()


def _receive(request: HttpRequest, caller: Caller) -> Counts:
    user = caller.identify(request)
    delivery = Delivery(
        caller.token, uuid_header(request, "X-Wake-ID"), request.headers.get("X-Wake-Trigger")
    )
    with ExitStack() as stack:
        if not _uploads.acquire(blocking=False):
            raise _busy()
        stack.callback(_uploads.release)
        envelope, contents = read_batch(_throttled(_blocks(request), stack))
        person = caller.person() or person_for(user)
        counts = store_batch(person.pk, envelope, contents, delivery)
    faults.note_write_succeeded()
    tokens.mark_seen(caller.token, wait=2)
    log.info(
        "batch %s user=%s %s %s %dms",
        uuid_text(envelope.uuid),
        user,
        envelope.reason,
        counts,
        delivery.elapsed_ms(),
    )
    return counts


def _blocks(request: HttpRequest) -> Iterator[bytes]:
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip"):
        raise Refusal(400, "Content-Encoding must be gzip or identity")
    # Django's own stream is empty without a Content-Length, and proxies do re-chunk uploads.
    length = request.META.get("CONTENT_LENGTH")
    blocks = body.read_blocks(request.META["wsgi.input"], int(length) if length else None)
    return body.inflate(blocks) if encoding == "gzip" else blocks


def _throttled(blocks: Iterable[bytes], stack: ExitStack) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        if size <= LARGE_BYTES < size + len(block):
            lock = stack.enter_context(closing(FileLock(settings.PULS_DATA_DIR / "large-upload.lock")))
            if not wait_until(lock.take, time.monotonic() + LARGE_WAIT_SECONDS, pause=0.02):
                raise _busy()
        size += len(block)
        yield_to_writer()
        yield block


def _busy() -> Refusal:
    return Refusal(503, "too many uploads at once; try again", retry_after=2)
