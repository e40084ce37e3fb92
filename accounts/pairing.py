"""The pairing link and its QR code, and whether a phone can use the address in it."""

import io
import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode, urlsplit
from uuid import UUID

import segno
from django.conf import settings
from django.utils.text import format_lazy
from django.utils.translation import gettext, gettext_lazy

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

# The app refuses plain http anywhere else.
_HTTP_NETWORKS = [
    ip_network(network)
    for network in (
        "10.0.0.0/8",
        "172.16.0.0/12",
        "192.168.0.0/16",
        "169.254.0.0/16",
        "fe80::/10",
        "fc00::/7",
    )
]
_OWN_PATHS = {"admin", "v1", "static", "docs", "healthz", "mcp", "openapi.json"}
LAN_ADVICE = gettext_lazy(
    "To let phones on your network reach the server, start it with PULS_BIND=0.0.0.0:8080 "
    "(for example `PULS_BIND=0.0.0.0:8080 make run`), or set PULS_PUBLIC_URL to its https address."
)


class BadAddress(ValueError):
    """Its text follows a setting's name, when no translation has been loaded. `sentence` is for a form."""

    def __init__(self, text: str, sentence: "StrOrPromise") -> None:
        super().__init__(text)
        self.sentence = sentence


def clean_base_url(text: str) -> str:
    pattern = r"https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?(/[\w.~-]+)*/?"
    match = re.fullmatch(pattern, text, re.ASCII | re.IGNORECASE)
    if not match or (match[1].startswith("[") and not isinstance(as_ip(match[1]), IPv6Address)):
        raise BadAddress(
            "must be an address such as https://health.example.net or http://nas.local:8080/puls",
            gettext_lazy(
                "This must be an address such as https://health.example.net or http://nas.local:8080/puls."
            ),
        )
    if match[2] and not 1 <= int(match[2][1:]) <= 65535:
        raise BadAddress(
            "must have a port from 1 to 65535", gettext_lazy("This must have a port from 1 to 65535.")
        )
    url = urlsplit(text.rstrip("/"))
    if url.path.lstrip("/").partition("/")[0] in _OWN_PATHS:
        raise BadAddress(
            f"must be the server's base address, without {url.path}",
            format_lazy(
                gettext_lazy("This must be the server's base address, without {path}."), path=url.path
            ),
        )
    host = url.netloc.lower().removesuffix(":443" if url.scheme == "https" else ":80")
    return f"{url.scheme}://{host}{url.path}"


def pairing_link(base_url: str, secret: str, user: UUID) -> str:
    return "puls://pair?" + urlencode({"url": base_url, "token": secret, "user": user}, quote_via=quote)


def qr_svg(link: str) -> str:
    return segno.make_qr(link, error="m").svg_inline(
        omitsize=True, light="#fff", title=gettext("Pairing code")
    )


def qr_text(link: str) -> str:
    text = io.StringIO()
    segno.make_qr(link, error="l").terminal(out=text, compact=True)
    return text.getvalue()


def as_ip(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host.strip("[]"))
    except ValueError:
        return None


def is_this_machine(host: str) -> bool:
    ip = as_ip(host)
    return host.rpartition(".")[2] == "localhost" or bool(ip and (ip.is_loopback or ip.is_unspecified))


def listens_everywhere(host: str) -> bool:
    ip = as_ip(host)
    return ip is not None and ip.is_unspecified


def address_problem(base_url: str) -> str | None:
    """Why a phone cannot use this address, and what to do about it."""
    url = urlsplit(base_url)
    host = url.hostname or ""
    if is_this_machine(host):
        problem = gettext("A phone cannot use %(address)s: on the phone, that address is the phone itself.")
        return f"{problem % {'address': base_url}} {LAN_ADVICE}"
    ip = as_ip(host)
    if url.scheme == "https" or host.endswith(".local") or (ip and any(ip in net for net in _HTTP_NETWORKS)):
        return None
    return gettext(
        "The app refuses plain http to %(host)s. Use a private address such as 192.168.1.20 or a name "
        "ending in .local, or serve https (Tailscale Serve, Caddy) and set PULS_PUBLIC_URL to that address."
    ) % {"host": host}


def default_base_url(bind: str) -> str:
    """The best guess at the address phones use, for a server listening on `bind`."""
    if settings.PULS_PUBLIC_URL:
        return settings.PULS_PUBLIC_URL
    host, _, port = bind.rpartition(":")
    return f"http://{_lan_address() if listens_everywhere(host) else host}:{port}"


def _lan_address() -> str:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        try:
            # Connecting a UDP socket sends nothing; it only picks the outgoing interface.
            probe.connect(("192.0.2.1", 9))
        except OSError:
            return f"{socket.gethostname().partition('.')[0]}.local"
        return probe.getsockname()[0]
