import logging
import re
import time
from collections.abc import Callable
from urllib.parse import quote

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponseBase
from django.http.request import split_domain_port
from django.utils import translation

from accounts.hosts import is_our_host
from accounts.refusals import Refusal
from accounts.throttle import client_address

Handler = Callable[[HttpRequest], HttpResponseBase]
log = logging.getLogger("pulshealth.request")

# The theme's Alpine.js needs inline code and eval. The policy still keeps pages to this host.
CONTENT_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; object-src 'none'; base-uri 'self'; frame-ancestors 'none'"
)
# One year. Not for subdomains, which may be other services.
HTTPS_ONLY = "max-age=31536000"
_TOKEN_LIKE = re.compile(r"[0-9a-f]{64}")


def log_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.monotonic()
        response = get_response(request)
        # No query string: a one-use link has its key there.
        path = _TOKEN_LIKE.sub("-", quote(request.path))[:200]
        elapsed = (time.monotonic() - started) * 1000
        log.info(
            "%s %s %s %d %.0fms", client_address(request), request.method, path, response.status_code, elapsed
        )
        return response

    return middleware


def check_host(get_response: Handler) -> Handler:
    """Unknown names are refused, since a web page can point its own name at a home machine."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        try:
            host = split_domain_port(request.get_host())[0]
        except DisallowedHost:
            return Refusal(400, "the Host header is not a valid host name").response()
        if is_our_host(host):
            return get_response(request)
        advice = "set PULS_PUBLIC_URL to the address you use, or add the name to PULS_ALLOWED_HOSTS"
        return Refusal(400, f"this server does not answer to the name {host}: {advice}").response()

    return middleware


def guard_responses(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Cache-Control", "no-store")
        # Whatever the request's scheme, which an untrusted proxy hides. Browsers ignore it over plain http.
        if settings.PULS_PUBLIC_URL.startswith("https:"):
            response["Strict-Transport-Security"] = HTTPS_ONLY
        if response.get("Content-Type", "").startswith("text/html"):
            # Browsers apply form-action to the redirects after a form too.
            forms = "" if getattr(response, "leads_elsewhere", False) else "; form-action 'self'"
            response["Content-Security-Policy"] = CONTENT_POLICY + forms
            response["X-Frame-Options"] = "DENY"
        # Decided per request, since one server may be reached over https and over plain http on the LAN.
        for cookie in response.cookies.values():
            cookie["secure"] = request.is_secure()
        return response

    return middleware


def choose_language(get_response: Handler) -> Handler:
    """The console starts in the browser's language, and a login's own then replaces it.

    Programs get English, whatever they ask for, so Django's LocaleMiddleware does not fit.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        language = settings.LANGUAGE_CODE
        if request.path_info.startswith("/admin/"):
            language = translation.get_language_from_request(request)
        with translation.override(language):
            return get_response(request)

    return middleware
