"""The bounded log of refused batches, where an admin sees why a phone is stuck."""

import logging

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from accounts.people import parse_uuid
from accounts.refusals import CutOff, Refusal
from accounts.throttle import client_address
from database.transactions import best_effort
from ingest.instants import from_datetime
from ingest.models import RefusedBatch
from ingest.sync.caller import Caller

log = logging.getLogger("pulshealth.batch")

# Rows per person, and as many for unknown callers, so that one phone's errors never push out another's.
KEPT = 100


def answer(request: HttpRequest, caller: Caller, refusal: Refusal) -> HttpResponse:
    # The reason may quote the batch, so it goes to the database and not to the log.
    log.warning("batch refused user=%s status=%d", caller.user, refusal.status)
    if refusal.status != 429 and not isinstance(refusal, CutOff):
        best_effort(lambda: _record(request, caller, refusal), wait=1)
    return refusal.response()


def _record(request: HttpRequest, caller: Caller, refusal: Refusal) -> None:
    token = caller.token or refusal.token
    person = token.person if token else caller.person()
    batch_id = parse_uuid(request.headers.get("X-Batch-ID", ""))
    RefusedBatch.objects.create(
        person=person,
        token=token,
        uuid=batch_id.bytes if batch_id else None,
        received_us=from_datetime(timezone.now()),
        address=client_address(request),
        sender=caller.sender,
        status=refusal.status,
        reason="the token is revoked" if token and token.revoked_at else refusal.message,
    )
    own = RefusedBatch.objects.filter(person=person)
    own.filter(id__in=own.order_by("-id").values("id")[KEPT:]).delete()
