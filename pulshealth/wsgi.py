"""The WSGI application, told the path and the scheme that the client really used."""

import os
from collections.abc import Iterable
from typing import Any
from wsgiref.types import StartResponse

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pulshealth.settings")
_django = get_wsgi_application()


def application(environ: dict[str, Any], start_response: StartResponse) -> Iterable[bytes]:
    # Some proxies strip the path prefix and some pass it on.
    prefix = settings.FORCE_SCRIPT_NAME
    if prefix and f"{environ['PATH_INFO']}/".startswith(f"{prefix}/"):
        environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
    if _came_over_https(environ):
        environ["wsgi.url_scheme"] = "https"
    return _django(environ, start_response)


def _came_over_https(environ: dict[str, Any]) -> bool:
    if settings.TRUST_PROXY_HEADERS and "HTTP_X_FORWARDED_PROTO" in environ:
        return environ["HTTP_X_FORWARDED_PROTO"].rpartition(",")[2].strip() == "https"
    own, origin = f"https://{environ.get('HTTP_HOST', '')}", environ.get("HTTP_ORIGIN", "")
    public = [trusted for trusted in settings.CSRF_TRUSTED_ORIGINS if trusted.startswith("https:")]
    # A browser's Origin header reveals an https proxy that no setting mentions, or that rewrites Host.
    return own in public or origin in (own, *public)
