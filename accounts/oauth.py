"""The OAuth routes that an assistant calls: discovery, registration and tokens.

django-mcpz's own discovery takes every address from the request, so it cannot send people to a console
that has another one.
"""

import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port
from django.urls import path, re_path, reverse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from django_mcpz.oauth import views as library
from django_mcpz.oauth.conf import LOCAL_HOSTS, is_secure_url
from django_mcpz.oauth.discovery import canonical
from django_mcpz.oauth.models import Client, RefreshToken

from accounts import assistants, throttle, tokens
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for

MAX_BODY_BYTES = 16_384
MAX_UNUSED_CLIENTS = 500
# An assistant may refresh from several threads or machines at once, each with the same refresh token.
REUSE_WITHIN = timedelta(minutes=2)


def base_url(request: HttpRequest) -> str:
    """Empty where OAuth is not offered, since its codes and tokens would cross a network in the clear."""
    if settings.PULS_PUBLIC_URL.startswith("https:"):
        return canonical(settings.PULS_PUBLIC_URL).replace(":443/", "/").removesuffix(":443")
    if split_domain_port(request.get_host())[0].strip("[]") in LOCAL_HOSTS:
        return canonical(f"{request.scheme}://{request.get_host()}{settings.FORCE_SCRIPT_NAME or ''}")
    return ""


def resource(request: HttpRequest) -> str:
    return (base := base_url(request)) and f"{base}/mcp"


def without_last_slash(asked_resource: str | None) -> str | None:
    """The resource that a client named, as we write it. /mcp and /mcp/ are the same endpoint."""
    if asked_resource is None:
        return None
    return asked_resource.removesuffix("/")


def issuer(request: HttpRequest) -> str:
    return f"{base_url(request)}/oauth"


def challenge(request: HttpRequest) -> str:
    """For the WWW-Authenticate header of a 401."""
    return f'Bearer resource_metadata="{base_url(request)}/.well-known/oauth-protected-resource/mcp"'


def _offered(view: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    @csrf_exempt
    @wraps(view)
    def checked(request: HttpRequest) -> HttpResponse:
        if not base_url(request):
            raise Http404
        try:
            if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_BODY_BYTES:
                raise Refusal(413, f"the body is larger than {MAX_BODY_BYTES} bytes")
            if any(nul in request.body for nul in (b"\0", b"%00", b"\\u0000")):
                raise Refusal(400, "the body holds NUL")
            return view(request)
        except EXPECTED_ERRORS as error:
            return refusal_for(error).response()

    return checked


@_offered
def resource_metadata(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        {
            "resource": resource(request),
            "authorization_servers": [issuer(request)],
            "bearer_methods_supported": ["header"],
            "resource_name": "PulsHealth",
        }
    )


@_offered
def server_metadata(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_describe_server(request))


@_offered
def openid_metadata(request: HttpRequest) -> HttpResponse:
    """The same description, with three fields that OpenID requires. No ID token is ever issued."""
    return JsonResponse(
        {
            **_describe_server(request),
            "jwks_uri": f"{issuer(request)}/jwks",
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": ["RS256"],
        }
    )


@_offered
def signing_keys(request: HttpRequest) -> HttpResponse:
    """An empty set of keys, since nothing is signed."""
    return JsonResponse({"keys": []})


def _describe_server(request: HttpRequest) -> dict[str, Any]:
    console = settings.PULS_CONSOLE_URL if settings.PULS_PUBLIC_URL.startswith("https:") else ""
    origin = (console or base_url(request)).removesuffix(settings.FORCE_SCRIPT_NAME or "")
    issuer_url = issuer(request)
    return {
        "issuer": issuer_url,
        "authorization_endpoint": origin + reverse("admin:authorize"),
        "token_endpoint": f"{issuer_url}/token",
        "registration_endpoint": f"{issuer_url}/register",
        "revocation_endpoint": f"{issuer_url}/revoke",
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "client_id_metadata_document_supported": True,
        "authorization_response_iss_parameter_supported": True,
    }


@_offered
@require_POST
def register(request: HttpRequest) -> HttpResponse:
    """Register a client. Anyone may, so each address has a budget of its own, and all of them one limit."""
    if wait := throttle.spend(f"register {throttle.client_address(request)}"[:64]):
        raise Refusal(429, "too many registrations from this address", retry_after=wait)
    if Client.objects.filter(last_used_at=None).count() >= MAX_UNUSED_CLIENTS:
        raise Refusal(429, "too many clients have registered and not connected", retry_after=3600)
    try:
        metadata = msgspec.json.decode(request.body, type=dict[str, Any])
    except (ValueError, RecursionError):
        return library.token_error("invalid_client_metadata", "Expected a JSON object.")
    _drop_unsafe_addresses(metadata)
    try:
        name, addresses = library.validate_registration(metadata)
    except library.RegistrationError as error:
        return library.token_error(error.error, error.description)
    client = Client.objects.create(
        client_id=secrets.token_urlsafe(24), kind=Client.Kind.REGISTERED, name=name, redirect_uris=addresses
    )
    registered = {
        "client_id": client.client_id,
        "client_id_issued_at": int(client.created_at.timestamp()),
        "client_name": name,
        "redirect_uris": addresses,
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    }
    return JsonResponse(registered, status=201)


def _drop_unsafe_addresses(metadata: dict[str, Any]) -> None:
    """Keep the redirect addresses that are https or on localhost. Cursor lists a cursor:// one too."""
    addresses = metadata.get("redirect_uris")
    if not isinstance(addresses, list):
        return
    safe = [address for address in addresses if isinstance(address, str) and is_secure_url(address)]
    # With none left, the list stays as it is, so that the refusal can name an address.
    if safe:
        metadata["redirect_uris"] = safe


@_offered
@require_POST
def token(request: HttpRequest) -> HttpResponse:
    """Exchange a code or a refresh token for new tokens."""
    form = request.POST.copy()
    if asked_resource := without_last_slash(form.get("resource")):
        form["resource"] = asked_resource
    request.POST = form  # type: ignore[assignment]
    refresh_secret = ""
    if form.get("grant_type") == "refresh_token":
        refresh_secret = form.get("refresh_token", "")
        code_digest = assistants.code_digest_of(refresh_secret)
    else:
        code_digest = tokens.digest(form.get("code", ""))
    with transaction.atomic():
        connection = assistants.lock(code_digest)
        if connection is None:
            return library.token(request)
        if connection.state != "live":
            return library.token_error("invalid_grant", "This connection has ended.")
        response = _refresh_again(request, refresh_secret) or library.token(request)
        if response.status_code == 200:
            assistants.extend(connection)
        else:
            why = "its code or refresh token was used again, and may have been stolen"
            assistants.end_if_cut_off(connection, why)
        return response


def _refresh_again(request: HttpRequest, secret: str) -> HttpResponse | None:
    """Answer for a refresh token that was first used a moment ago. django-mcpz takes any reuse for theft."""
    refresh = RefreshToken.objects.filter(
        digest=tokens.digest(secret),
        client__client_id=request.POST.get("client_id", ""),
        used_at__gte=timezone.now() - REUSE_WITHIN,
    ).first()
    if refresh is None or not refresh.is_valid:
        return None
    if not library.resource_matches(request.POST.get("resource"), refresh.resource):
        return library.token_error("invalid_target", "The resource is not that of this connection.")
    return library.issue_tokens(refresh.client, refresh)


@_offered
@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    """Revoke an access token, or by its refresh token the whole connection."""
    code_digest = assistants.code_digest_of(request.POST.get("token", ""))
    with transaction.atomic():
        connection = assistants.lock(code_digest)
        response = library.revoke(request)
        if connection:
            assistants.end_if_cut_off(connection, "the assistant has disconnected")
        return response


# RFC 8414 and 9728 put the server's own path after these.
urlpatterns = [
    re_path(r"^\.well-known/oauth-protected-resource(?:/.*)?$", resource_metadata),
    re_path(r"^\.well-known/oauth-authorization-server(?:/.*)?$", server_metadata),
    # Where a client looks last, for a proxy that passes on only what is under our path prefix.
    path("oauth/.well-known/openid-configuration", openid_metadata),
    path("oauth/jwks", signing_keys),
    path("oauth/register", register),
    path("oauth/token", token),
    path("oauth/revoke", revoke),
]
