"""The entries of Fitbit's JSON files, and how one such file is read within a limit on memory."""

from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import Annotated, TypeVar

import msgspec
from django.utils.translation import gettext
from msgspec import Meta, Struct

from ingest.errors import Skip
from ingest.files.members import READ_ERRORS, Member
from ingest.instants import MINUTE, from_datetime

T = TypeVar("T")
# A day with a heart rate for every second has 9 MB and 260,000 commas.
MAX_MEGABYTES = 24
MAX_COMMAS = 500_000
_YEARS = range(2000, 2100)


class Entry(Struct, rename="camel", gc=False):
    pass


class Steps(Entry):
    date_time: str
    value: Annotated[int, Meta(ge=0, le=1_000_000)]


class Beats(Entry):
    bpm: Annotated[int, Meta(ge=0, le=1000)]


class HeartRate(Entry):
    date_time: str
    value: Beats


class Rate(Entry):
    value: Annotated[float, Meta(ge=0, le=1000)]


class RestingRate(Entry):
    date_time: str
    value: Rate


class Weight(Entry):
    weight: Annotated[float, Meta(gt=0, le=2000)]
    date: str
    time: str
    fat: Annotated[float, Meta(ge=0, le=100)] | None = None


class Level(Entry):
    date_time: datetime
    level: str
    seconds: Annotated[int, Meta(ge=0, le=86_400)]


class Levels(Entry):
    data: Annotated[list[Level], Meta(max_length=3000)] = []
    # Brief wakings, which lie on top of the stages in `data`.
    short_data: Annotated[list[Level], Meta(max_length=3000)] = []


class Sleep(Entry):
    log_id: int
    start_time: datetime
    # In milliseconds.
    duration: Annotated[int, Meta(gt=0, le=86_400_000)]
    levels: Levels | None = None


def content_of(member: Member) -> bytes:
    """Raises Skip if the file is too large or damaged."""
    limit = MAX_MEGABYTES * 10**6
    content = b""
    if member.size <= limit:
        try:
            with member.open() as stream:
                content = stream.read(limit + 1)
        except READ_ERRORS:
            raise Skip(gettext("a whole file is damaged, or protected by a password")) from None
    if max(member.size, len(content)) > limit or content.count(b",") > MAX_COMMAS:
        raise Skip(gettext("a whole file is far larger than those that Fitbit writes"))
    return content.removeprefix(b"\xef\xbb\xbf")


def read(member: Member, shape: type[T]) -> tuple[list[T], int]:
    """The file's entries, and how many more do not have this shape. Raises Skip if it cannot be read."""
    content = content_of(member)
    try:
        try:
            return msgspec.json.decode(content, type=list[shape], strict=False), 0  # type: ignore[valid-type]
        except msgspec.ValidationError:
            return _one_by_one(content, shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise Skip(gettext("a whole file is not a list in JSON")) from None


def _one_by_one(content: bytes, shape: type[T]) -> tuple[list[T], int]:
    decoder = msgspec.json.Decoder(shape, strict=False)
    usable, unusable = [], 0
    for written in msgspec.json.decode(content, type=list[msgspec.Raw]):
        try:
            usable.append(decoder.decode(written))
        except msgspec.ValidationError:
            unusable += 1
    return usable, unusable


def clock_time(written: str) -> datetime:
    """A time such as "03/14/25 13:00:00". The month always comes first."""
    try:
        return datetime.strptime(written, "%m/%d/%y %H:%M:%S")  # noqa: DTZ007
    except ValueError:
        raise _bad_time() from None


def instant(moment: datetime, zone: tzinfo) -> int:
    if moment.year not in _YEARS:
        raise _bad_time()
    return from_datetime(moment.replace(tzinfo=zone))


def utc_minute(written: str) -> int:
    """The start of the minute in which a time such as "03/14/25 13:00:05" lies."""
    minutes = written[12:14]
    if not minutes.isdecimal() or int(minutes) > 59:
        raise _bad_time()
    return _utc_hour(written[:12]) + int(minutes) * MINUTE


@lru_cache(maxsize=64)
def _utc_hour(written: str) -> int:
    return instant(clock_time(written + "00:00"), UTC)


def _bad_time() -> Skip:
    return Skip(gettext("the time cannot be read"))
