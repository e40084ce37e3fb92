"""Bearer authentication for the sync routes and the product API.

Database errors are not caught here. They must become a 503, because the app stops retrying after a 401.
"""

import hmac

from django.conf import settings
from django.http import HttpRequest

from accounts import assistants, throttle, tokens
from accounts.models import Token
from accounts.refusals import Refusal


def authenticate_device(request: HttpRequest) -> Token | None:
    """The caller's device token, or None for the shared PULS_TOKEN."""
    secret, client = _bearer(request), throttle.client_address(request)
    token = tokens.find(secret)
    # Before the limit, so that one revoked phone cannot stall the household behind one router.
    if _is_live(token, Token.Kind.DEVICE):
        return token
    _check_limit(client)
    if _is_shared(secret, settings.PULS_TOKEN):
        return None
    raise _failure(client, token)


def authenticate_reader(request: HttpRequest) -> Token | None:
    """The caller's read token, or None for the shared PULS_API_TOKEN."""
    secret, client = _bearer(request), throttle.client_address(request)
    _check_limit(client)
    if _is_shared(secret, settings.PULS_API_TOKEN):
        return None
    token = tokens.find(secret)
    if _is_live(token, Token.Kind.READ):
        return token
    raise _failure(client, token)


def authenticate_assistant(request: HttpRequest, resource: str) -> Token | None:
    """The caller's connection, if it has logged in for `resource`. Otherwise as `authenticate_reader`.

    OAuth starts with a request that has no token, and a client may refresh only once its access token is
    refused. Neither is a guess, so neither counts as a failure.
    """
    secret = _bearer(request)
    if not secret:
        raise Refusal(401, _why_refused(None))
    access = assistants.find_access_token(secret)
    if access is None:
        return authenticate_reader(request)
    # Past the limit a right guess must look like a wrong one.
    _check_limit(throttle.client_address(request))
    if connection := assistants.connection_of(access, resource):
        return connection
    raise Refusal(401, "this access token has expired or was revoked")


def _bearer(request: HttpRequest) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _is_live(token: Token | None, kind: str) -> bool:
    return token is not None and token.kind == kind and token.state == "live"


def _is_shared(secret: str, shared: str) -> bool:
    return bool(shared) and hmac.compare_digest(tokens.digest(secret), tokens.digest(shared))


def _check_limit(client: str) -> None:
    if wait := throttle.wait_for(client):
        raise _too_many(wait)


def _failure(client: str, token: Token | None) -> Refusal:
    if wait := throttle.spend(client):
        return _too_many(wait)
    return Refusal(401, _why_refused(token), token=token)


def _why_refused(token: Token | None) -> str:
    if token is None or token.state == "revoked" or token.kind == Token.Kind.ASSISTANT:
        return "missing, wrong or revoked bearer token"
    if token.state == "expired":
        return "this token has expired; issue a new one"
    if token.kind == Token.Kind.READ:
        return "this is a read token, which cannot sync; pair the phone instead"
    return "this is a device token, which cannot read the API; issue a read token"


def _too_many(wait: int) -> Refusal:
    return Refusal(429, "too many failed authentications from this address", retry_after=wait)
