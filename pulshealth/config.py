"""Reads settings from the environment. A bad value stops start-up with one line that names it."""

import math
import os
import re
import secrets
import shlex
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from uuid import UUID

import environ
import pyrage
from django.core.exceptions import ImproperlyConfigured

from accounts.pairing import clean_base_url
from accounts.zones import zone_names

T = TypeVar("T")

_POSTGRES_SESSION = (
    # The phone never resends an acknowledged batch, whatever the cluster's default is.
    "-c synchronous_commit=on",
    "-c lock_timeout=20s",
    "-c jit=off",
)


def setting(name: str, parse: Callable[[str], T], default: T) -> T:
    """Read one environment variable. An empty value counts as unset."""
    text = environ.Env.ENVIRON.get(name, "").strip()
    try:
        return parse(text) if text else default
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} {error}") from None


def flag(text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0", "yes", "no", "on", "off"):
        raise ValueError(f"must be true or false, not {text!r}")
    return text.lower() in ("true", "1", "yes", "on")


def whole_number(minimum: int, highest: float = math.inf) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise ValueError(f"must be a whole number of at least {minimum}, not {text!r}")
        if int(text) > highest:
            raise ValueError(f"must be at most {highest}, not {text}")
        return int(text)

    return parse


def folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def host_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",") if name.strip()]
    if not all(re.fullmatch(r"[a-z0-9._-]+|\[[0-9a-f:]+\]", name) for name in names):
        raise ValueError(f"must be host names without scheme or port, separated by commas, not {text!r}")
    return names


def console_url(public_url: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        url = clean_base_url(text)
        if urlsplit(url).path != urlsplit(public_url).path:
            raise ValueError("must have the same path as PULS_PUBLIC_URL")
        return url

    return parse


def user_id(text: str) -> UUID:
    try:
        return UUID(text)
    except ValueError:
        raise ValueError(f"must be a UUID, not {text!r}") from None


def zone(text: str) -> str:
    if text not in zone_names():
        raise ValueError(f"must be an IANA time zone such as Europe/Paris, not {text!r}")
    return text


def shared_token(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        raise ValueError("must be printable ASCII, since it travels in an HTTP header")
    return text


def alert_url(text: str) -> str:
    # The value may hold a password, so the message does not repeat it.
    if not re.match(r"[A-Za-z0-9]+://", text):
        raise ValueError("must be an Apprise URL, such as ntfys://ntfy.sh/your-topic")
    return text


def age_recipients(text: str) -> list[str]:
    # The value may be a private key by mistake, so no message repeats it.
    keys = text.replace(",", " ").split()
    try:
        return [str(pyrage.x25519.Recipient.from_str(key)) for key in keys or [text]]
    except pyrage.RecipientError:
        raise ValueError(
            "must be public keys that start with age1, with commas between. `backup_key` makes one."
        ) from None


def command_line(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise ValueError("has a quotation mark that is not closed") from None


def bind(text: str) -> str:
    match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:.]+\]):(\d{1,5})", text)
    if not match or not 0 < int(match[1]) < 65536:
        raise ValueError(f"must be HOST:PORT such as 0.0.0.0:8080, not {text!r}")
    return text


def database(text: str) -> dict[str, Any]:
    # The value may hold a password, so no message repeats it.
    scheme = text.partition(":")[0]
    if scheme not in ("postgres", "postgresql", "sqlite"):
        raise ValueError("must start with postgres:// or sqlite://")
    try:
        parsed = environ.Env.db_url_config(text)
    except ValueError:
        raise ValueError("is not a valid URL; percent-encode special characters in the password") from None
    if parsed["NAME"] in ("", ":memory:"):
        raise ValueError("must name a database")
    if scheme == "sqlite":
        return sqlite_database(folder(parsed["NAME"]))
    options = {"connect_timeout": 5, "tcp_user_timeout": 30_000, **parsed.get("OPTIONS", {})}
    options["options"] = " ".join([options.get("options", ""), *_POSTGRES_SESSION]).strip()
    return {**parsed, "OPTIONS": options, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def sqlite_database(path: Path) -> dict[str, Any]:
    return {"ENGINE": "database.sqlite", "NAME": str(path), "CONN_MAX_AGE": None}


def secret_key(data_dir: Path) -> str:
    """Create the data folder and its key on first use."""
    path = data_dir / "secret_key"
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            data_dir.chmod(0o700)
            # Linking is atomic, so two first starts agree on one whole key.
            with tempfile.NamedTemporaryFile("w", dir=data_dir) as draft, suppress(FileExistsError):
                print(secrets.token_urlsafe(50), file=draft, flush=True)
                os.fsync(draft.fileno())
                path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"PULS_DATA_DIR {data_dir} cannot be used: {error.strerror}") from None
