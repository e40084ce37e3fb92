"""Finds Fitbit's files in a Takeout. Google has renamed its folders, so only the files' names matter."""

import re
from typing import ClassVar

from django.utils.translation import gettext

from ingest import numbers
from ingest.files.errors import BadExport
from ingest.files.fitbit.parser import READ, FitbitParser
from ingest.files.given import Given, members_in
from ingest.files.members import Member

# Fifteen years have about 6,000 such files, and 20 GB.
MAX_FILES = 20_000
MAX_GIGABYTES = 50
_DATED = re.compile(r"([a-z_0-9]{1,50})-(\d{4}-\d\d-\d\d|\d{1,6})\.json")


class FitbitTakeout:
    kind: ClassVar[str] = "fitbit"
    suffixes: ClassVar[tuple[str, ...]] = (".zip",)

    @staticmethod
    def recognises(given: Given) -> bool:
        if not given.container:
            return False
        return any(_subject(member) in READ for member in _members(given))

    def __init__(self, given: Given) -> None:
        self.files: dict[str, list[Member]] = {subject: [] for subject in READ}
        self.others: list[Member] = []
        for member in sorted(_members(given), key=lambda member: member.path.name):
            self.files.get(_subject(member), self.others).append(member)
        wanted = [member for members in self.files.values() for member in members]
        self.size = sum(member.size for member in wanted)
        if len(wanted) > MAX_FILES or self.size > MAX_GIGABYTES * 10**9:
            message = gettext("The export has over %(files)s files or %(gigabytes)s GB of Fitbit's readings.")
            raise BadExport(message % {"files": numbers.written(MAX_FILES), "gigabytes": MAX_GIGABYTES})

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> FitbitParser:
        return FitbitParser(self.files, self.others, self.size, zone)


def _members(given: Given) -> list[Member]:
    members = list(given.members)
    if given.container == "folder":
        # An unpacked Takeout has them in Fitbit/Global Export Data/.
        members += members_in(given.path, "*/*/*")
    by_path = {member.path: member for member in members if not member.path.name.startswith("._")}
    return list(by_path.values())


def _subject(member: Member) -> str:
    """What the file is about, such as "steps". Empty if it is not named like Fitbit's JSON files."""
    match = _DATED.fullmatch(member.path.name)
    return match[1] if match else ""
