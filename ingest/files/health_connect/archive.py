"""Finds Health Connect's database, in its zip or unpacked."""

from typing import ClassVar

from django.utils.translation import gettext

from ingest.files.errors import BadExport
from ingest.files.given import Given
from ingest.files.health_connect.database import Database
from ingest.files.health_connect.parser import HealthConnectParser
from ingest.files.members import Member

_SQLITE = b"SQLite format 3\0"


class HealthConnectExport:
    kind: ClassVar[str] = "health_connect"
    suffixes: ClassVar[tuple[str, ...]] = (".zip",)

    @staticmethod
    def recognises(given: Given) -> bool:
        return _database_in(given) is not None

    def __init__(self, given: Given) -> None:
        member = _database_in(given)
        if member is None:
            raise BadExport(gettext("The file holds no database of Health Connect."))
        self.member, self.size = member, member.size

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> HealthConnectParser:
        return HealthConnectParser(Database(self.member))


def _database_in(given: Given) -> Member | None:
    """The database that the export holds, or a lone one of any name."""
    candidates = given.members
    if len(candidates) > 1:
        candidates = [member for member in candidates if member.path.name == "health_connect_export.db"]
    if not candidates:
        return None
    with candidates[0].open() as stream:
        return candidates[0] if stream.read(len(_SQLITE)) == _SQLITE else None
