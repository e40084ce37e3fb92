"""What the pairing page says while it waits for the phone."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404

from accounts.access import allowed_people
from accounts.models import Token
from ingest.models import Batch, RefusedBatch
from ingest.store.deliveries import TEST
from productapi.queries import sent


def pairing_status(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk, person__in=allowed_people(request.user))
    text, tone = _status(token)
    return JsonResponse({"connected": token.last_seen is not None, "text": text, "tone": tone})


def _status(token: Token) -> tuple[str, str]:
    if token.state != "live":
        return f"This token is {token.state}, so no phone can use it. Pair the phone again.", "bad"
    own = {"person": token.person, "token": token}
    stored = Batch.objects.filter(**own).order_by("-received_us").first()
    refused = RefusedBatch.objects.filter(**own).order_by("-received_us").first()
    if refused and not (stored and stored.received_us > refused.received_us):
        return f"The phone has connected, but what it sent was refused: {refused.reason}.", "bad"
    if stored and stored.reason == TEST:
        return "The app's test message has arrived. Waiting for its first real data…", "good"
    if stored and stored.sender:
        return _delivery(stored)
    if stored:
        return "The phone has connected, and its first data is stored. The rest arrives by itself.", "good"
    if token.last_seen:
        return "The phone has connected. Waiting for its first data…", ""
    return "Waiting for the phone to connect…", ""


def _delivery(stored: Batch) -> tuple[str, str]:
    skipped = sent.faults(stored)
    text = f"A delivery has arrived: {stored.accepted:,} stored, {stored.duplicates:,} already present"
    if not skipped:
        return f"{text}.", "good"
    reasons = "; ".join(f"{line['what']}: {line['reason']}" for line in skipped[:3])
    return f"{text}, {sum(line['count'] for line in skipped):,} skipped ({reasons}).", "warn"
