"""Issuing, finding and revoking tokens. Only a hash of each is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts import history
from accounts.models import Person, Token
from database.transactions import best_effort

PREFIX_LENGTH = 8
# Who acts if no login or command does. It is stored in English.
SERVER = gettext_noop("The server")
MAX_DAYS = 3650
LAST_SEEN_STEP = timedelta(minutes=1)


def new_secret() -> str:
    # Hex, so that no secret starts with a hyphen or needs quoting.
    return secrets.token_hex(32)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def issue(
    kind: str,
    person: Person | None,
    label: str = "",
    *,
    household: bool = False,
    records: bool = False,
    expires_days: int | None = None,
    secret: str = "",
    by: str = SERVER,
) -> tuple[Token, str]:
    """Return the new token and its secret. The secret cannot be recovered later."""
    secret = secret or new_secret()
    token = Token.objects.create(
        kind=kind,
        person=person,
        household=household,
        records=records,
        label=label,
        prefix=secret[:PREFIX_LENGTH],
        digest=digest(secret),
        expires_at=timezone.now() + timedelta(days=expires_days) if expires_days else None,
    )
    history.add(by, token, f"Issued a {kind} token{', with records and notes' * records}.")
    return token, secret


def find(secret: str) -> Token | None:
    found = Token.objects.select_related("person").filter(digest=digest(secret)).order_by()
    return next(iter(found), None)


@transaction.atomic
def revoke(tokens: QuerySet[Token], by: str = SERVER, why: str = "") -> int:
    found = list(tokens.filter(revoked_at=None).select_related("person"))
    for token in found:
        history.add(by, token, f"Revoked, since {why}." if why else "Revoked.")
    unrevoked = Token.objects.filter(pk__in=[token.pk for token in found], revoked_at=None)
    return unrevoked.update(revoked_at=timezone.now(), revoked_by=by)


def mark_seen(token: Token | None, *, wait: float = 0) -> None:
    now = timezone.now()
    if token and (token.last_seen is None or now - token.last_seen > LAST_SEEN_STEP):
        best_effort(lambda: Token.objects.filter(pk=token.pk).update(last_seen=now), wait=wait)
