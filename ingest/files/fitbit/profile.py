"""What the Takeout's tables say about its JSON files: their time zone and their unit of weight."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from io import StringIO
from zoneinfo import ZoneInfo

from accounts.zones import zone_names
from ingest.errors import Skip
from ingest.files.fitbit.entries import content_of
from ingest.files.members import Member

# A real export has one profile, and a table of nights for each year at most.
_MAX_TABLES = 50
_MAX_NIGHTS = 50_000
# How far the last weighing may be from the profile's weight. Pounds and kilograms differ by 2.2.
_WEIGHT_RATIO = 1.3
_KILOGRAMS_IN = {"lb": 0.45359237, "kg": 1}


class Profile:
    def __init__(self, members: list[Member], zone: str) -> None:
        """`zone` stands in where the export names none."""
        self.zone = ZoneInfo(zone)
        self.kilograms = 0.0
        # By the local minute in which a night starts, its offset from UTC.
        self.offsets: dict[datetime, tzinfo] = {}
        for row in _rows(members, "Profile.csv"):
            if row.get("timezone") in zone_names():
                self.zone = ZoneInfo(row["timezone"])
            with suppress(KeyError, ValueError):
                self.kilograms = float(row["weight"])
        for row in _rows(members, "UserSleeps_"):
            if len(self.offsets) >= _MAX_NIGHTS:
                break
            with suppress(KeyError, ValueError, OverflowError):
                self._note_offset(row["sleep_start"], row["start_utc_offset"])

    def zone_of_night(self, start: datetime) -> tzinfo:
        """The offset at the night's start. The profile's zone is only the latest one."""
        return self.offsets.get(_minute(start)) or timezone(self.zone.utcoffset(start) or timedelta())

    def unit_of_weights(self, last_weight: float) -> str | None:
        """The unit in which the last weighing is near the profile's weight, which is in kilograms."""
        for unit, kilograms in _KILOGRAMS_IN.items():
            if self.kilograms / _WEIGHT_RATIO < last_weight * kilograms < self.kilograms * _WEIGHT_RATIO:
                return unit
        return None

    def _note_offset(self, written_start: str, written_offset: str) -> None:
        start = datetime.fromisoformat(written_start)
        offset = datetime.strptime(written_offset, "%z").tzinfo
        if offset and start.tzinfo:
            self.offsets[_minute(start.astimezone(offset))] = offset


def _minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0, tzinfo=None)


def _rows(members: list[Member], prefix: str) -> Iterator[dict[str, str]]:
    tables = [member for member in members if member.path.name.startswith(prefix)]
    for table in tables[:_MAX_TABLES]:
        with suppress(Skip, csv.Error):
            lines = csv.reader(StringIO(content_of(table).decode(errors="replace"), newline=""))
            header = next(lines, [])
            for line in filter(None, lines):
                yield dict(zip(header, line, strict=False))
