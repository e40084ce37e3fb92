"""The failed-authentication limit: 10 failures at once, and one more every 6 seconds."""

import math
import time

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest

from accounts.models import FailureBudget
from database.bulk import execute

BURST = 10
SECONDS_PER_TRY = 6


def client_address(request: HttpRequest) -> str:
    # Trust only the last entry, which the proxy added. A client can forge the others.
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    address = forwarded if settings.TRUST_PROXY_HEADERS and forwarded else request.META.get("REMOTE_ADDR", "")
    return address[:64]


def wait_for(client: str) -> int:
    """Seconds until the client may try again; 0 if it may now."""
    found = execute("SELECT full_at FROM accounts_failurebudget WHERE client = %s", [client])
    owed = found[0][0] - time.time() if found else 0
    return max(0, math.ceil(owed - (BURST - 1) * SECONDS_PER_TRY))


@transaction.atomic
def spend(client: str) -> int:
    """Use up one try and return 0. If none is left, return the seconds to wait."""
    # The row is locked, so that simultaneous failures are counted one by one.
    budget, _ = FailureBudget.objects.select_for_update().get_or_create(
        client=client, defaults={"full_at": 0}
    )
    if wait := wait_for(client):
        return wait
    budget.full_at = max(budget.full_at, time.time()) + SECONDS_PER_TRY
    budget.save()
    return 0


@transaction.atomic
def refund(client: str) -> None:
    FailureBudget.objects.filter(client=client).update(full_at=F("full_at") - SECONDS_PER_TRY)


def forget_recovered() -> None:
    recovered = FailureBudget.objects.filter(full_at__lt=time.time())
    if recovered.exists():
        with transaction.atomic():
            recovered.delete()
