"""POST /v1/batches: a raw view over the WSGI input stream."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing

from django.conf import settings

from accounts.people import person_for
from database.waiting import FileLock, wait_until
from ingest.batch import Counts
from ingest.models.fields import uuid_text
from ingest.store.batches import Arrival, store_batch
from ingest.sync.caller import uuid_header
from ingest.sync.receiving import Upload, busy, upload_route, upload_slot
from ingest.wire import body
from ingest.wire.reader import read_batch

log = logging.getLogger("pulshealth.batch")

# Batches larger than this are handled one at a time on each host, to limit memory.
LARGE_BYTES = 5 * body.MIB
LARGE_WAIT_SECONDS = 30


@upload_route
def batches(upload: Upload) -> Counts:
    request, caller = upload.request, upload.caller
    user = caller.identify(request)
    arrival = Arrival(caller.token, uuid_header(request, "X-Wake-ID"), request.headers.get("X-Wake-Trigger"))
    with upload_slot(), ExitStack() as stack:
        envelope, contents = read_batch(_one_large_at_a_time(upload.blocks(), stack))
        person = caller.person() or person_for(user)
        counts = store_batch(person.pk, envelope, contents, arrival)
    log.info(
        "batch %s user=%s %s %s %dms",
        uuid_text(envelope.uuid),
        user,
        envelope.reason,
        counts,
        arrival.elapsed_ms(),
    )
    return counts


def _one_large_at_a_time(blocks: Iterable[bytes], stack: ExitStack) -> Iterator[bytes]:
    size = 0
    for block in blocks:
        if size <= LARGE_BYTES < size + len(block):
            lock = stack.enter_context(closing(FileLock(settings.PULS_DATA_DIR / "large-upload.lock")))
            if not wait_until(lock.take, time.monotonic() + LARGE_WAIT_SECONDS, pause=0.02):
                raise busy()
        size += len(block)
        yield block
