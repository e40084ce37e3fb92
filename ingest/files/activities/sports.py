"""The PulsHealth app's name for a sport that a workout's file has named."""

import re
import tomllib
from functools import cache

from django.conf import settings

OTHER = "other"
CYCLING = ("cycling", "hand_cycling")
ON_FOOT = ("running", "walking", "hiking")


def sport(*names: object) -> str:
    """The sport of the first name that is known."""
    for name in names:
        if known := _by_name().get(_plain(str(name))):
            return known
    return OTHER


def _plain(name: str) -> str:
    """The same for "Trail Run", "TrailRun" and "trail_run"."""
    return re.sub(r"[\W_]", "", name.lower())


@cache
def _by_name() -> dict[str, str]:
    of_apps = tomllib.loads((settings.FIXTURES_DIR / "senders/activities.toml").read_text("utf-8"))["names"]
    of_files = tomllib.loads((settings.FIXTURES_DIR / "sports-in-files.toml").read_text("utf-8"))
    by_name = {}
    for own_name, others in [*of_apps.items(), *of_files.items()]:
        for name in (own_name, *others):
            by_name[_plain(name)] = own_name
    return by_name
