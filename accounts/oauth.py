"""The OAuth routes that an assistant calls: discovery, registration and tokens.

django-mcpz's own discovery takes every address from the request, so it cannot send people to a console
that has another one.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

import msgspec
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.http.request import split_domain_port
from django.urls import path, re_path, reverse
from django.views.decorators.csrf import csrf_exempt
from django_mcpz.oauth import views as library
from django_mcpz.oauth.conf import LOCAL_HOSTS
from django_mcpz.oauth.discovery import canonical
from django_mcpz.oauth.models import AuthorizationCode, Client, RefreshToken

from accounts import assistants, throttle, tokens
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for

MAX_BODY_BYTES = 16_384
MAX_UNUSED_CLIENTS = 500


def base_url(request: HttpRequest) -> str:
    """Empty where OAuth is not offered, since its codes and tokens would cross a network in the clear."""
    if settings.PULS_PUBLIC_URL.startswith("https:"):
        return canonical(settings.PULS_PUBLIC_URL).replace(":443/", "/").removesuffix(":443")
    if split_domain_port(request.get_host())[0].strip("[]") in LOCAL_HOSTS:
        return canonical(f"{request.scheme}://{request.get_host()}{settings.FORCE_SCRIPT_NAME or ''}")
    return ""


def resource(request: HttpRequest) -> str:
    return (base := base_url(request)) and f"{base}/mcp"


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
    console = settings.PULS_CONSOLE_URL if settings.PULS_PUBLIC_URL.startswith("https:") else ""
    origin = (console or base_url(request)).removesuffix(settings.FORCE_SCRIPT_NAME or "")
    own = issuer(request)
    return JsonResponse(
        {
            "issuer": own,
            "authorization_endpoint": origin + reverse("admin:authorize"),
            "token_endpoint": f"{own}/token",
            "registration_endpoint": f"{own}/register",
            "revocation_endpoint": f"{own}/revoke",
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
            "revocation_endpoint_auth_methods_supported": ["none"],
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )


@_offered
def register(request: HttpRequest) -> HttpResponse:
    """Anyone may, so each address has a budget of its own, and all of them one limit."""
    if wait := throttle.spend(f"register {throttle.client_address(request)}"[:64]):
        raise Refusal(429, "too many registrations from this address", retry_after=wait)
    if Client.objects.filter(last_used_at=None).count() >= MAX_UNUSED_CLIENTS:
        raise Refusal(429, "too many clients have registered and not connected", retry_after=3600)
    try:
        msgspec.json.decode(request.body)
    except (ValueError, RecursionError):
        return library.token_error("invalid_client_metadata", "Expected a JSON object.")
    return library.register(request)


@_offered
def token(request: HttpRequest) -> HttpResponse:
    code, refresh = (tokens.digest(request.POST.get(name, "")) for name in ("code", "refresh_token"))
    families: list[Any] = [
        *AuthorizationCode.objects.filter(digest=code).values_list("digest", flat=True),
        *RefreshToken.objects.filter(digest=refresh).values_list("code__digest", flat=True),
    ]
    if not all(map(assistants.by_code, families)):
        return library.token_error("invalid_grant", "This connection has ended.")
    return library.token(request)


# RFC 8414 and 9728 put the server's own path after these.
urlpatterns = [
    re_path(r"^\.well-known/oauth-protected-resource(?:/.*)?$", resource_metadata),
    re_path(r"^\.well-known/oauth-authorization-server(?:/.*)?$", server_metadata),
    # Where a client looks last, for a proxy that passes on only what is under our path prefix.
    path("oauth/.well-known/openid-configuration", server_metadata),
    path("oauth/register", register),
    path("oauth/token", token),
    path("oauth/revoke", _offered(library.revoke)),
]
