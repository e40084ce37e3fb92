"""The host names that this server answers to."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from accounts.pairing import as_ip


def is_our_host(host: str) -> bool:
    """`host` is in lower case and has no port."""
    public = split_domain_port(urlsplit(settings.PULS_PUBLIC_URL).netloc)[0]
    if validate_host(host, [".localhost", ".local", public, *settings.PULS_ALLOWED_HOSTS]):
        return True
    ip = as_ip(host)
    return ip is not None and not ip.is_global
