"""What the pairing page says while it waits for the phone."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext

from accounts.access import allowed_people
from accounts.models import Token
from ingest import numbers
from ingest.models import Batch, RefusedBatch
from ingest.store.deliveries import TEST
from productapi.queries import sent
from pulshealth.console.manage.imports import translated_line


def pairing_status(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk, person__in=allowed_people(request.user))
    text, tone = _status(token)
    return JsonResponse({"connected": token.last_seen is not None, "text": text, "tone": tone})


def _status(token: Token) -> tuple[str, str]:
    if token.state != "live":
        return _why_unusable(token), "bad"
    own = {"person": token.person, "token": token}
    stored = Batch.objects.filter(**own).order_by("-received_us").first()
    refused = RefusedBatch.objects.filter(**own).order_by("-received_us").first()
    if refused and not (stored and stored.received_us > refused.received_us):
        text = gettext("The phone has connected, but what it sent was refused: %(reason)s.")
        return text % {"reason": refused.reason}, "bad"
    if stored and stored.reason == TEST:
        return gettext("The app's test message has arrived. Waiting for its first real data…"), "good"
    if stored and stored.sender:
        return _delivery(stored)
    if stored:
        return gettext(
            "The phone has connected, and its first data is stored. The rest arrives by itself."
        ), "good"
    if token.last_seen:
        return gettext("The phone has connected. Waiting for its first data…"), ""
    return gettext("Waiting for the phone to connect…"), ""


def _why_unusable(token: Token) -> str:
    if token.state == "expired":
        return gettext("This token is expired, so no phone can use it. Pair the phone again.")
    return gettext("This token is revoked, so no phone can use it. Pair the phone again.")


def _delivery(stored: Batch) -> tuple[str, str]:
    skipped = sent.faults(stored)
    facts = {"stored": numbers.written(stored.accepted), "present": numbers.written(stored.duplicates)}
    if not skipped:
        return gettext(
            "A delivery has arrived: %(stored)s stored, %(present)s already present."
        ) % facts, "good"
    facts["skipped"] = numbers.written(sum(line["count"] for line in skipped))
    first = [translated_line(line) for line in skipped[:3]]
    facts["reasons"] = "; ".join(f"{line['what']}: {line['reason']}" for line in first)
    text = gettext(
        "A delivery has arrived: %(stored)s stored, %(present)s already present, "
        "%(skipped)s skipped (%(reasons)s)."
    )
    return text % facts, "warn"
