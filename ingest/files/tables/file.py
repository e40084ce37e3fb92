"""A file of tables: a CSV, a workbook, or a zip or folder with makers' tables in it."""

import shutil
import zipfile
from collections import Counter
from functools import cached_property
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import ClassVar

import msgspec
from django.utils.translation import gettext

from accounts.zones import zone_names
from ingest.files.apple.archive import is_part_of_export
from ingest.files.errors import BadExport
from ingest.files.given import Given
from ingest.files.members import Member
from ingest.files.tables import dates, layouts, sheets
from ingest.files.tables.columns import DATE, SKIP, TIME, Choices, Plan
from ingest.files.tables.parser import TableParser

MAX_TABLES = 200
# In the zip that `save_with_choices` writes.
_CONFIRMED = "confirmed-tables.json"


class _Confirmed(msgspec.Struct):
    choices: Choices
    other_files: list[str]


class Tables:
    """Implements `slices.ImportFile`. Set `choices` before asking for its parser."""

    kind: ClassVar[str] = "table"
    suffixes: ClassVar[tuple[str, ...]] = (".csv", ".tsv", ".txt", ".xlsx", ".zip")

    @staticmethod
    def recognises(given: Given) -> bool:
        if _named(given, "xl/workbook.xml") or _named(given, _CONFIRMED):
            return True
        if not given.container:
            lines = sheets.head_of(given.members[0])[0].splitlines()
            delimited = [line for line in lines if any(mark in line for mark in ",;\t|")]
            # A maker's header alone is an export of a time without readings.
            return len(delimited) > 1 or bool(_wanted_sheets(given.members))
        # What is left of a damaged Apple export has XML and ECGs, and its own reader explains it.
        if any(is_part_of_export(member.path) for member in given.members):
            return False
        return bool(_wanted_sheets(_csv_files(given)[:MAX_TABLES]))

    def __init__(self, given: Given) -> None:
        self.choices = Choices()
        self._date_orders: dict[tuple[int, int], tuple[list[str], str]] = {}
        is_workbook, confirmed = _named(given, "xl/workbook.xml"), _named(given, _CONFIRMED)
        if is_workbook and given.container == "zip":
            whole = Member(
                PurePosixPath(given.path), given.path.stat().st_size, lambda: given.path.open("rb")
            )
            members = sheets.members_of_workbook(whole)
        else:
            members = _csv_files(given) if given.container else given.members
        if len(members) > MAX_TABLES or sum(member.size for member in members) > sheets.MAX_CSV_BYTES:
            message = gettext("The file is over the limit of %(count)s tables or %(size)s MB of text.")
            raise BadExport(message % {"count": MAX_TABLES, "size": sheets.MAX_CSV_BYTES // 10**6})
        self.sheets = _wanted_sheets(members, any_table=bool(is_workbook or confirmed))
        read = {sheet.member.path for sheet in self.sheets}
        self.other_files = [member.path.name for member in members if member.path not in read]
        if confirmed:
            self._load_choices(confirmed)
        self._check_sheets()

    def _check_sheets(self) -> None:
        if not self.sheets:
            raise BadExport(
                gettext(
                    "No table of readings was found. It needs a row of headers, and under it rows with a "
                    "date, including the year, and a number."
                )
            )
        refusals = {sheet.layout.refusal for sheet in self.sheets}
        if "summary" in refusals:
            raise BadExport(
                gettext(
                    "This server's downloads of workouts, rings, sleep, medicines and moods are summaries, "
                    "and cannot be read back. Import a takeout, which has them in full."
                )
            )
        if "daily" in refusals:
            raise BadExport(
                gettext(
                    "This is a download of daily totals and averages, which would count as further readings. "
                    "Import the download of samples, or a takeout."
                )
            )

    @property
    def size(self) -> int:
        return sum(sheet.member.size for sheet in self.sheets)

    @cached_property
    def header_key(self) -> str:
        """The same for all files with these headers."""
        headers = sorted([layouts.plain(name) for name in sheet.header if name] for sheet in self.sheets)
        return sha256(msgspec.json.encode(headers)).hexdigest()

    def plans(self) -> list[Plan]:
        return [Plan(sheet, self.choices) for sheet in self.sheets]

    def date_orders(self, plan: Plan) -> tuple[list[str], str]:
        """See `dates.possible_orders`. It reads the whole sheet, once.

        If the layout has an order and the dates allow it, that comes first and no date is in doubt.
        """
        if plan.date is None or plan.layout.as_stored:
            return list(dates.ORDERS), ""
        key = id(plan.sheet), plan.date
        if key not in self._date_orders:
            possible, example = dates.possible_orders(row[plan.date] for row in plan.sheet.rows())
            if plan.layout.date_order in possible:
                possible.sort(key=lambda order: order != plan.layout.date_order)
                example = ""
            self._date_orders[key] = possible, example
        return self._date_orders[key]

    def problems(self) -> list[str]:
        """What the user must say or correct before it can be imported."""
        plans, problems = self.plans(), self._unknown_choices()
        for plan in plans:
            problems += plan.problems()
            possible, example = self.date_orders(plan)
            chosen = self.choices.date_order
            if chosen and possible and chosen not in possible:
                problems.append(gettext("The file has dates that cannot be in the chosen order."))
            elif not chosen and not possible:
                problems.append(gettext("Some dates have the day first, and others the month."))
            elif not chosen and example and len(possible) > 1:
                message = gettext("The file does not say which part of “%(date)s” is the day.")
                problems.append(message % {"date": example})
        if not any(plan.readings or plan.layout.type for plan in plans):
            problems.append(gettext("No column is known to hold readings."))
        return list(dict.fromkeys(problems))

    def _unknown_choices(self) -> list[str]:
        problems = []
        headers = [name for sheet in self.sheets for name in sheet.header if name]
        for header, (name, _) in self.choices.columns.items():
            if header not in map(layouts.plain, headers):
                message = gettext("There is no column “%(header)s”. The columns are: %(headers)s.")
                problems.append(message % {"header": header, "headers": ", ".join(headers)})
            if name not in (SKIP, DATE, TIME) and not layouts.types_named(name):
                problems.append(gettext("“%(name)s” is no type of reading with a number.") % {"name": name})
        return problems

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> TableParser:
        if problems := self.problems():
            raise BadExport(" ".join(problems))
        ordered = []
        for plan in self.plans():
            ordered.append((plan, self.choices.date_order or self.date_orders(plan)[0][0]))
        reason = gettext("no known table of readings is in it")
        skipped = Counter((name, reason) for name in self.other_files)
        return TableParser(ordered, self.choices.zone or zone, skipped)

    def save_with_choices(self, path: Path) -> None:
        """Write a file that imports as this one does with its choices, so that a job needs nothing else."""
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(_CONFIRMED, msgspec.json.encode(_Confirmed(self.choices, self.other_files)))
            for number, sheet in enumerate(self.sheets):
                with sheet.member.open() as source, archive.open(f"{number}.csv", "w") as target:
                    shutil.copyfileobj(source, target)

    def _load_choices(self, member: Member) -> None:
        # `open_file` reports a ValueError as damage.
        with member.open() as stream:
            try:
                confirmed = msgspec.json.decode(stream.read(10**6), type=_Confirmed)
            except msgspec.DecodeError as error:
                raise ValueError(error) from None
        self.choices, self.other_files = confirmed.choices, confirmed.other_files[:MAX_TABLES]
        if self.choices.date_order not in ("", *dates.ORDERS) or self.choices.zone not in {"", *zone_names()}:
            raise ValueError(_CONFIRMED)


def _named(given: Given, name: str) -> Member | None:
    return next((member for member in given.members if str(member.path) == name), None)


def _csv_files(given: Given) -> list[Member]:
    files = [member for member in given.members if member.path.suffix.lower() == ".csv"]
    return [member for member in files if not member.path.name.startswith(".")]


def _wanted_sheets(members: list[Member], any_table: bool = False) -> list[sheets.Sheet]:
    """Of several files only makers' tables are taken, since an account's export holds much else."""
    only_makers = len(members) > 1 and not any_table
    found = [sheets.sheet_of(member, only_makers) for member in members]
    return [sheet for sheet in found if sheet]
