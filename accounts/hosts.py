"""The host names that this server answers to."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http.request import split_domain_port, validate_host

from accounts.pairing import as_ip


def is_our_host(host: str) -> bool:
    """`host` is in lower case and has no port."""
    urls = settings.PULS_PUBLIC_URL, settings.PULS_CONSOLE_URL
    named = [split_domain_port(urlsplit(url).netloc)[0] for url in urls]
    if validate_host(host, [".localhost", ".local", *named, *settings.PULS_ALLOWED_HOSTS]):
        return True
    ip = as_ip(host)
    return ip is not None and not ip.is_global
