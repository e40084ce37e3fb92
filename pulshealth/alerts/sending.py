"""Sends one message through Apprise. It is imported only here and when needed, since it is large."""

import logging
import re
from typing import Any
from urllib.parse import unquote

from django.conf import settings

from pulshealth.models import Channel

TIMEOUT_SECONDS = 30
_CAUSE = "Socket Exception: "


class NotSent(Exception):
    """Its message holds none of the URL's secrets."""


def parse(url: str) -> Any:
    import apprise

    sender = apprise.Apprise()
    if not sender.add(url):
        raise NotSent("Apprise does not understand this URL. Check its scheme and its parts.")
    return sender


def send(channel: Channel, subject: str, body: str) -> None:
    """Both are plain text, which Apprise escapes for a service that wants HTML or Markdown."""
    url = channel.url or settings.PULS_ALERT_URL
    result = parse(url).notify(
        body, title=subject, body_format="text", timeout=TIMEOUT_SECONDS, log_level=logging.DEBUG
    )
    if not result:
        # Apprise gives the real cause, such as a refused password, only at the debug level.
        causes = [
            entry.message.removeprefix(_CAUSE)
            for entry in result.logs()
            if entry.level not in ("DEBUG", "INFO") or entry.message.startswith(_CAUSE)
        ]
        raise NotSent(_without_secrets(" ".join(causes), url)[:600] or "The service did not answer in time.")


def _without_secrets(text: str, url: str) -> str:
    """Any part of the URL may be a secret, except a host name with its port, and the names of parameters."""
    rest = re.sub(r"(?<=[?&])[^=&]*=", "", url.partition("://")[2])
    rest = re.sub(r"^([^/?]*@)?([\w-]+(\.[\w-]+)+|localhost)(:\d+)?(?=[/?]|$)", r"\1", rest)
    parts = {form for part in re.split(r"[/:@?&,#\s]", rest) for form in (part, unquote(part)) if form}
    for part in sorted(parts, key=len, reverse=True):
        # A short part is hidden only as a word, or it would garble every word that holds it.
        text = re.sub(re.escape(part) if len(part) > 5 else rf"(?<!\w){re.escape(part)}(?!\w)", "***", text)
    return text
