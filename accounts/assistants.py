"""Assistants that have logged in by OAuth.

django-mcpz keeps their clients, codes and short-lived tokens. Each connection is also one of our Tokens,
which says whom it reads and can be revoked. It has the digest of the code that the others descend from.
"""

from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_mcpz.oauth import cleanup
from django_mcpz.oauth.conf import oauth_settings
from django_mcpz.oauth.models import AccessToken, AuthorizationCode, Client

from accounts import history, tokens
from accounts.access import allowed_people
from accounts.models import Person, Token

PREFIX = "oauth"


@transaction.atomic
def connect(code: AuthorizationCode, people: Collection[Person], records: bool) -> str:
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
    )
    token.people.set(people)
    history.add(
        code.user.get_username(), token, f"Connected an assistant{', with records and notes' * records}."
    )
    return secret


def by_access_token(secret: str, resource: str) -> Token | None:
    found = AccessToken.objects.filter(digest=tokens.digest(secret), resource=resource).select_related("code")
    return next((by_code(one.code.digest) for one in found if one.is_valid and one.code), None)


def by_code(digest: str) -> Token | None:
    """The connection, if it is live and still reaches somebody."""
    token = _live().filter(digest=digest).select_related("login").first()
    return token if token and people_of(token) else None


def people_of(token: Token) -> list[Person]:
    """Those who were chosen, and whom its login still manages."""
    return list(allowed_people(token.login).filter(assistants=token)) if token.login else []


def end_outdated(login: User, by: str) -> None:
    """After a change of a login, so that its connections stay ended if the change is undone."""
    for token in _live().filter(login=login).select_related("login"):
        if reachable := people_of(token):
            token.people.set(reachable)
        else:
            tokens.revoke(
                _live().filter(pk=token.pk), by, "its login has ended or manages none of its people"
            )


def tidy() -> None:
    """Clear unused clients and expired tokens, and mark the connections that have ended with those."""
    if Client.objects.exists():
        with transaction.atomic():
            cleanup.clear_expired()
            unused = Client.objects.filter(last_used_at=None, created_at__lt=timezone.now() - timedelta(1))
            unused.filter(authorizationcode=None).delete()
    ended = _live().exclude(digest__in=AuthorizationCode.objects.values("digest"))
    if ended.exists():
        tokens.revoke(ended, why="the assistant has disconnected, or was not used for 30 days")


def _live() -> QuerySet[Token]:
    return Token.objects.live().filter(kind=Token.Kind.ASSISTANT)
