"""One workout as any of the formats describes it. Times are seconds since 1970, in UTC."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext
from msgspec import Struct

from ingest import numbers
from ingest.errors import Skip

# Of points, laps and pauses in one file. With one each second, that is 55 hours.
MAX_POINTS = 200_000
# 1995 and 2100. A watch without a clock counts from 1970 or from the end of 1989.
EARLIEST, LATEST = 788_918_400, 4_102_444_800

Span = tuple[float, float]


class Point(Struct, gc=False):
    time: float
    latitude: float | None = None
    longitude: float | None = None
    altitude: float | None = None
    speed: float | None = None
    # Metres so far.
    distance: float | None = None
    heart_rate: float | None = None
    power: float | None = None
    # Turns of the pedals, or steps of one foot, in a minute.
    cadence: float | None = None

    @property
    def has_place(self) -> bool:
        """Devices write 0, 0 while they have no position."""
        if self.latitude is None or self.longitude is None:
            return False
        is_on_earth = abs(self.latitude) <= 90 and abs(self.longitude) <= 180
        return is_on_earth and (self.latitude, self.longitude) != (0, 0)


@dataclass
class Recording:
    sport: str
    start: float
    end: float
    # Without pauses.
    seconds: float | None = None
    metres: float | None = None
    kilocalories: float | None = None
    # The device's own figures. It knows more than its points tell, which come at uneven times.
    mean_heart_rate: float | None = None
    highest_heart_rate: float | None = None
    mean_power: float | None = None
    mean_cadence: float | None = None
    climb: float | None = None
    pool_length: float | None = None
    is_indoors: bool = False
    title: str = ""
    maker: str = ""
    points: list[Point] = field(default_factory=list)
    laps: list[Span] = field(default_factory=list)
    pauses: list[Span] = field(default_factory=list)


class FileContents(NamedTuple):
    recordings: list[Recording]
    # Whether the file breaks off, so that the recordings hold only what came before.
    is_cut_short: bool = False


def number(written: Any) -> float | None:
    """None for anything but a number of a size that a device could have measured."""
    try:
        value = float(written)
    except (TypeError, ValueError, OverflowError):
        return None
    if math.isfinite(value) and abs(value) < 1e13:
        return value
    return None


def positive(written: Any) -> float | None:
    """Devices write 0 for a total that they have not measured."""
    value = number(written)
    if value is None or value <= 0:
        return None
    return value


def iso_time(written: Any) -> float | None:
    """A time without an offset is in UTC, as GPX, TCX and Garmin's export define it."""
    try:
        moment = datetime.fromisoformat(written)
    except (TypeError, ValueError):
        return None
    return plausible(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def plausible(time: float | None) -> float | None:
    if time is None or not EARLIEST <= time < LATEST:
        return None
    return time


def check_count(points: int) -> None:
    if points > MAX_POINTS:
        raise Skip(
            gettext("it has more than the limit of %(limit)s points") % {"limit": numbers.written(MAX_POINTS)}
        )


def planned() -> Skip:
    return Skip(gettext("it is a planned route or workout, and not a recording of one"))


def without_times() -> Skip:
    return Skip(gettext("it has no workout with a date and time"))


def cut_short() -> Skip:
    return Skip(gettext("it is damaged or cut short before its first workout"))
