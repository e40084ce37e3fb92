"""A takeout's batches, whether it comes as the zip, its unpacked folder or a new zip of that folder."""

import re
from typing import ClassVar

from django.utils.translation import gettext

from ingest.files.errors import BadExport
from ingest.files.given import Given
from ingest.files.members import Member
from ingest.files.takeout.parser import TakeoutParser
from ingest.models import Import

# A Mac's zip also has "__MACOSX/._0000001.ndjson.gz", which this does not match.
_BATCH_NAME = re.compile(r"[0-9]{7}\.ndjson\.gz")
_README_START = b"All of one person's health data, as batches"


class Takeout:
    """Implements `slices.ImportFile` for a takeout."""

    kind: ClassVar[str] = Import.TAKEOUT
    suffixes: ClassVar[tuple[str, ...]] = (".zip",)

    @staticmethod
    def recognises(given: Given) -> bool:
        if not given.container:
            return False
        if _batches(given.members):
            return True
        # The takeout of a person without data has nothing else.
        for member in given.members:
            if member.path.name == "README.txt":
                with member.open() as stream:
                    return stream.read(len(_README_START)) == _README_START
        return False

    def __init__(self, given: Given) -> None:
        self.batches = _batches(given.members)
        if len({batch.path.parent for batch in self.batches}) > 1:
            raise BadExport(gettext("It holds several takeouts. Import one at a time."))
        for number, batch in enumerate(self.batches, 1):
            expected = f"{number:07}.ndjson.gz"
            if batch.path.name != expected:
                message = gettext("The takeout lacks %(name)s. Use the zip as it was downloaded.")
                raise BadExport(message % {"name": expected})

    @property
    def size(self) -> int:
        return sum(batch.size for batch in self.batches)

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> TakeoutParser:
        return TakeoutParser(self.batches)


def _batches(members: list[Member]) -> list[Member]:
    batches = [member for member in members if _BATCH_NAME.fullmatch(member.path.name)]
    return sorted(batches, key=lambda batch: batch.path.name)
