"""Sends one message through Apprise. It is imported only here and when needed, since it is large."""

import logging
import re
from typing import Any
from urllib.parse import parse_qs, parse_qsl, quote, unquote, urlencode, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext, gettext_noop

from pulshealth.alerts.messages import Message
from pulshealth.models import Channel

TIMEOUT_SECONDS = 30
_CAUSE = "Socket Exception: "
# A delivery stores its error, so these are translated only when they are shown.
_NOT_UNDERSTOOD = gettext_noop("Apprise does not understand this URL. Check its scheme and its parts.")
_NOT_ASCII = gettext_noop("A mail user name or password can have only ASCII letters, digits and signs.")
_TOO_SLOW = gettext_noop("The service did not answer in time.")
_REDIRECT = gettext_noop("The service answered with a redirect. Use the address that it leads to.")


class NotSent(Exception):
    """Its message is in English, and holds none of the URL's secrets."""


def parse(url: str) -> Any:
    """Apprise's plug-in for the URL. An http(s) address of no service that it knows gets JSON."""
    import apprise

    # After a redirect the POST would become a GET without the message, and count as sent.
    asset = apprise.AppriseAsset(http_redirects=False)
    service = apprise.Apprise.instantiate(url, asset) or apprise.Apprise.instantiate(_as_json(url), asset)
    if not service:
        raise NotSent(_NOT_UNDERSTOOD)
    # Apprise's own limits are 4 seconds.
    service.socket_read_timeout = max(service.socket_read_timeout, TIMEOUT_SECONDS)
    service.socket_connect_timeout = max(service.socket_connect_timeout, TIMEOUT_SECONDS)
    if _is_a(service, "NotifyEmail"):
        _check_mail(service, parse_qs(url.partition("?")[2].replace("+", "%2B")))
    return service


def send(channel: Channel, message: Message) -> None:
    """It is plain text, which Apprise escapes for a service that it knows to want HTML or Markdown."""
    import apprise

    url = channel.apprise_url
    service = parse(url)
    subject, *lines = (_as_text(service, line) for line in (message.subject, *message.lines))
    result = apprise.Apprise(service).notify(
        "\n".join([*lines, "", message.link, "", message.caution]),
        title=subject,
        body_format="text",
        timeout=service.socket_connect_timeout + service.socket_read_timeout,
        log_level=logging.DEBUG,
    )
    if not result:
        # Apprise gives the real cause, such as a refused password, only at the debug level.
        causes = " ".join(
            entry.message.removeprefix(_CAUSE)
            for entry in result.logs()
            if entry.level not in ("DEBUG", "INFO") or entry.message.startswith(_CAUSE)
        )
        advice = f" {_REDIRECT}" if re.search(r"error=30\d", causes) else ""
        raise NotSent(_without_secrets(causes, url)[:600] + advice or _TOO_SLOW)


def translated(error: str) -> str:
    """The text of a NotSent in the active language. What the service itself said stays as it is."""
    for sentence in (_NOT_UNDERSTOOD, _NOT_ASCII, _TOO_SLOW, _REDIRECT):
        error = error.replace(sentence, gettext(sentence))
    return error


def cause_for(error: str, is_admin: bool) -> str:
    """What to tell a login of a failure. Only an admin can act on the service's own answer."""
    if is_admin:
        return translated(error)
    return gettext("Check your address. If it is right, ask whoever runs this server to look at Alerts.")


def _as_json(url: str) -> str:
    """Apprise passes on only the parameters whose names start with a minus."""
    if not re.match(r"(?i)https?://[^/?#\[\]]+(?:[/?#]|$)", url):
        return url
    parts = urlsplit(url)
    query = urlencode([(f"-{name}", value) for name, value in parse_qsl(parts.query, True)], quote_via=quote)
    scheme = "jsons" if parts.scheme == "https" else "json"
    address = f"{scheme}://{parts.netloc}{parts.path}"
    # Apprise refuses a URL that ends in a question mark.
    return f"{address}?{query}" if query else address


def _check_mail(service: Any, query: dict[str, list[str]]) -> None:
    if not f"{service.user}{service.password}".isascii():
        raise NotSent(_NOT_ASCII)
    # Apprise takes all before an apostrophe for a name, and would write to neil@ in place of o'neil@.
    if _has_apostrophe(to := query.get("to", [""])[0]) and len(service.targets) <= 1:
        service.targets = [(False, to)]
    if _has_apostrophe(sender := query.get("from", [""])[0]):
        service.from_addr = [service.app_id, sender]


def _has_apostrophe(text: str) -> bool:
    """Whether it is one address, and has one."""
    try:
        validate_email(text)
    except ValidationError:
        return False
    return "'" in text


def _as_text(service: Any, text: str) -> str:
    """One line. Chat services act on mentions, and Discord draws Markdown even in plain text."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[:500]).split())
    if _is_a(service, "NotifyDiscord") and "format=markdown" not in service.url():
        line = re.sub(r"[\\*_~`|\[\]<>]|^[#-]", r"\\\g<0>", line)
    return (
        line
        if _is_a(service, "NotifyEmail")
        else re.sub(r"(?<!\w)@(?=\w|&)|@(?=everyone|here)", "@\u200b", line)
    )


def _is_a(service: Any, name: str) -> bool:
    return any(kind.__name__ == name for kind in type(service).__mro__)


def _without_secrets(text: str, url: str) -> str:
    """Any part of the URL may be a secret, except a host name with its port, and the names of parameters."""
    rest = re.sub(r"(?<=[?&])[^=&]*=", "", url.partition("://")[2])
    rest = re.sub(r"^([^/?]*@)?([\w-]+(\.[\w-]+)+|localhost)(:\d+)?(?=[/?]|$)", r"\1", rest)
    parts = {form for part in re.split(r"[/:@?&,#\s]", rest) for form in (part, unquote(part)) if form}
    for part in sorted(parts, key=len, reverse=True):
        # A short part is hidden only as a word, or it would garble every word that holds it.
        text = re.sub(re.escape(part) if len(part) > 5 else rf"(?<!\w){re.escape(part)}(?!\w)", "***", text)
    return text
