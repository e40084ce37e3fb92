"""The ways in which rows arrive. A module here that defines FEED is one, and needs no other listing."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from django.utils.translation import gettext

from ingest.feeds import apple_export, auto_export, by_hand, health_connect, phone, readings
from ingest.feeds.forms import Form
from ingest.feeds.policy import Feed

__all__ = ["Feed", "Form"]

PHONE, APPLE_EXPORT = phone.FEED, apple_export.FEED
AUTO_EXPORT, HEALTH_CONNECT = auto_export.FEED, health_connect.FEED
READINGS, BY_HAND = readings.FEED, by_hand.FEED


@cache
def numbered() -> dict[int, Feed]:
    """Every feed by its number, best first."""
    feeds: list[Feed] = []
    for listed in iter_modules(__path__, f"{__name__}."):
        if feed := getattr(import_module(listed.name), "FEED", None):
            feeds.append(feed)
    return {feed.number: feed for feed in sorted(feeds, key=lambda feed: feed.rank)}


def by_number(number: int) -> Feed:
    return numbered()[number]


def choices() -> list[tuple[int, str]]:
    return [(number, feed.label) for number, feed in numbered().items()]


def shown_name(name: str) -> str:
    """A feed's label, or a source that is named after its feed, translated. Other names stay as they are."""
    if any(name == feed.label for feed in numbered().values()):
        return gettext(name)
    return name


def of_sample(number: int | None, import_id: int | None) -> Feed:
    """The feed of a stored sample, from its columns `feed` and `imported_by`. See `in_sample`."""
    if number is not None:
        return numbered()[number]
    return PHONE if import_id is None else APPLE_EXPORT


def in_sample(feed: Feed) -> int | None:
    """The value of a sample's column `feed`. It is empty for the two feeds that bring nearly all rows."""
    return None if feed in (PHONE, APPLE_EXPORT) else feed.number
