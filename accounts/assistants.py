"""Assistants that have logged in by OAuth.

django-mcpz keeps their clients, codes and short-lived tokens. Each connection is also one of our Tokens,
which says whom it reads and can be revoked. It has the digest of the code that the others descend from,
and expires when the newest of them does.
"""

from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_mcpz.oauth import cleanup
from django_mcpz.oauth.conf import oauth_settings
from django_mcpz.oauth.models import AccessToken, AuthorizationCode, Client, RefreshToken

from accounts import history, tokens
from accounts.access import allowed_people
from accounts.models import Person, Token

PREFIX = "oauth"
_REACHES_NOBODY = "its login has ended or manages none of its people"


@transaction.atomic
def connect(code: AuthorizationCode, people: Collection[Person], records: bool, intimate: bool) -> str:
    """Complete and save the code, and return its secret."""
    secret = tokens.new_secret()
    code.digest, code.expires_at = tokens.digest(secret), timezone.now() + oauth_settings.code_lifetime
    code.save()
    token = Token.objects.create(
        kind=Token.Kind.ASSISTANT,
        label=str(code.client)[:100],
        prefix=PREFIX,
        digest=code.digest,
        login=code.user,
        records=records,
        intimate=intimate,
        expires_at=code.expires_at,
    )
    token.people.set(people)
    what = "Connected an assistant"
    if records:
        what += ", with records and notes"
    if intimate:
        what += ", with intimate data."
    else:
        what += ", without intimate data."
    history.add(code.user.get_username(), token, what)
    return secret


def find_access_token(secret: str) -> AccessToken | None:
    """The access token with this secret, even if it has expired or been revoked."""
    return AccessToken.objects.filter(digest=tokens.digest(secret)).select_related("code").first()


def connection_of(access: AccessToken, resource: str) -> Token | None:
    """The connection, if it is live and the access token is valid for this resource."""
    if not access.is_valid or access.resource != resource or access.code is None:
        return None
    connection = _connections().filter(digest=access.code.digest).select_related("login").first()
    if connection and connection.state == "live":
        return connection
    return None


def code_digest_of(refresh_secret: str) -> str:
    """The digest of the code that a refresh token descends from. Empty for an unknown token."""
    refresh = RefreshToken.objects.filter(digest=tokens.digest(refresh_secret))
    return refresh.values_list("code__digest", flat=True).first() or ""


def lock(code_digest: str) -> Token | None:
    """The connection, locked until the transaction ends, so that its refreshes and its end take turns."""
    return _connections().select_for_update().filter(digest=code_digest).first()


def extend(connection: Token) -> None:
    """Let the connection last as long as a refresh token that was just issued."""
    expires_at = timezone.now() + oauth_settings.refresh_token_lifetime
    Token.objects.filter(pk=connection.pk).update(expires_at=expires_at)


def end_if_cut_off(connection: Token, why: str) -> None:
    """Revoke the connection if django-mcpz has revoked its refresh tokens."""
    if RefreshToken.objects.filter(code__digest=connection.digest, revoked_at__isnull=False).exists():
        tokens.revoke(Token.objects.filter(pk=connection.pk), why=why)


def people_of(token: Token) -> list[Person]:
    """Those who were chosen, and whom its login still manages."""
    return list(allowed_people(token.login).filter(assistants=token)) if token.login else []


def end_outdated(login: User, by: str) -> None:
    """After a change of a login, so that its connections stay ended if the change is undone."""
    for token in _live().filter(login=login).select_related("login"):
        if reachable := people_of(token):
            token.people.set(reachable)
        else:
            tokens.revoke(_live().filter(pk=token.pk), by, _REACHES_NOBODY)


def tidy() -> None:
    """Clear unused clients and expired tokens, and revoke the connections that have ended."""
    if Client.objects.exists():
        with transaction.atomic():
            cleanup.clear_expired()
            unused = Client.objects.filter(last_used_at=None, created_at__lt=timezone.now() - timedelta(1))
            unused.filter(authorizationcode=None).delete()
    unrevoked = _connections().filter(revoked_at=None)
    ended = unrevoked.exclude(digest__in=AuthorizationCode.objects.values("digest"))
    if ended.exists():
        tokens.revoke(ended, why="the assistant has disconnected, or was not used for 30 days")
    for connection in _live().select_related("login"):
        if not people_of(connection):
            tokens.revoke(Token.objects.filter(pk=connection.pk), why=_REACHES_NOBODY)


def _connections() -> QuerySet[Token]:
    return Token.objects.filter(kind=Token.Kind.ASSISTANT)


def _live() -> QuerySet[Token]:
    return Token.objects.live().filter(kind=Token.Kind.ASSISTANT)
